package dev.podpool.api;

import org.jspecify.annotations.Nullable;

/**
 * Starts a lease afresh.
 *
 * @param leaseSeconds Its length from now on. Default: as before.
 */
public record Renewal(@Nullable Integer leaseSeconds) {}
