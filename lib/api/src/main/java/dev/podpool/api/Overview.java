package dev.podpool.api;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What the status page shows.
 *
 * @param caller The name of the token's owner.
 * @param current False while this replica cannot reach Kafka, so that the rest may be out of date.
 * @param configVersion 0 until the first config is in force.
 * @param requestCounts Unfinished requests by state, whatever the filter.
 * @param nodeCounts Nodes by state, whatever the filter.
 * @param queue Requests that wait or launch, by priority and age.
 * @param nodes Those that need attention first, then the newest.
 * @param finished The requests that ended last.
 */
public record Overview(
        Instant time,
        String caller,
        boolean current,
        long configVersion,
        List<CapacityInfo> capacity,
        Map<String, Long> requestCounts,
        Map<String, Long> nodeCounts,
        Page<RequestInfo> queue,
        Page<NodeInfo> nodes,
        List<RequestInfo> finished) {

    /**
     * The start of a list.
     *
     * @param total How many match the filter.
     */
    public record Page<T>(int total, List<T> first) {}
}
