package dev.podpool.api;

import org.jspecify.annotations.Nullable;

/**
 * Moves a waiting request in the line. What is left out stays as it is.
 *
 * @param priority Lower is first. Only an admin may ask for less than the tenant's min-priority, by default 200.
 * @param relativePriority Orders one tenant's requests of equal priority.
 */
public record NewPriority(
        @Nullable Integer priority, @Nullable Integer relativePriority) {}
