package dev.podpool.api;

import org.jspecify.annotations.Nullable;

/**
 * Why a request is where it is.
 *
 * @param request Its status, with what blocks it at this moment as the reason.
 * @param placeInLine While it waits: 1 if it is next among those that want the same pools.
 */
public record Explanation(RequestInfo request, @Nullable Integer placeInLine) {}
