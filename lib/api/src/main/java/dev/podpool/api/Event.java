package dev.podpool.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change from the history. One of request, node and config is set.
 *
 * @param by Who made it: a token's name, a JWT's subject, a door, "a Kafka producer", or "podpool".
 * @param request The request after the change.
 * @param node The node after the change.
 * @param config Only for an admin who asks for config changes.
 */
public record Event(
        Instant time,
        String by,
        @Nullable RequestInfo request,
        @Nullable NodeInfo node,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ConfigInfo config) {

    /**
     * The config in force.
     *
     * @param drained The providers that are drained.
     */
    public record ConfigInfo(long version, List<String> drained) {}
}
