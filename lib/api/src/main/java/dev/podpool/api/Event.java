package dev.podpool.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One change from the history. Either request or node is set.
 *
 * @param request The request after the change.
 * @param node The node after the change.
 */
public record Event(
        Instant time,
        @Nullable RequestInfo request,
        @Nullable NodeInfo node) {}
