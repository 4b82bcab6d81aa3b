package dev.podpool.api;

import org.jspecify.annotations.Nullable;

/**
 * Keeps a node and its volumes for debugging.
 *
 * @param owner Who to ask about it. Default: the caller's name.
 * @param seconds When the hold ends. Default: after max-hold-age, or never if that is not set.
 */
public record NewHold(
        @Nullable String owner,
        @Nullable String reason,
        @Nullable Integer seconds) {}
