package dev.podpool.api;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the status page shows. Long metadata is left out of its rows.
 *
 * @param caller The name of the token's owner.
 * @param current False while this replica cannot reach Kafka or the allocator, so that the rest may be out of date.
 * @param filter The words that the lists are filtered by.
 * @param configVersion 0 until the first config is in force.
 * @param maxHoldSeconds The config's max-hold-age, or 0 if it has none.
 * @param requestCounts Unfinished requests by state, whatever the filter.
 * @param nodeCounts Nodes by state, whatever the filter.
 * @param queue Waiting requests by their place in line, each with what blocks it now, and then those that launch.
 * @param placesInLine By the id of a waiting request in the queue: 1 if it is next at the limit that it waits for.
 * @param nodes Those that need attention first, then the newest.
 * @param finished The requests that ended last, and one whose whole id is the filter.
 * @param finishedTotal How many that list would have with a higher limit.
 * @param doors The doors that have unfinished requests.
 * @param conditions How this replica's doors and tokens are doing. Empty for a tenant.
 * @param examination What the reconciler last found. Null for a tenant, and until there is one.
 */
public record Overview(
        Instant time,
        String caller,
        boolean admin,
        boolean current,
        String filter,
        long configVersion,
        int maxHoldSeconds,
        List<CapacityInfo> capacity,
        Map<String, Long> requestCounts,
        Map<String, Long> nodeCounts,
        Page<RequestInfo> queue,
        Map<String, Integer> placesInLine,
        Page<NodeInfo> nodes,
        List<RequestInfo> finished,
        int finishedTotal,
        List<DoorLoad> doors,
        List<FindingInfo> conditions,
        @Nullable Examination examination) {

    /**
     * The start of a list.
     *
     * @param total How many match the filter.
     */
    public record Page<T>(int total, List<T> first) {}

    /**
     * The requests that one door has made.
     *
     * @param waiting Those that wait or launch.
     */
    public record DoorLoad(String name, long waiting, long running) {}

    /**
     * What one check found.
     *
     * @param level ok, unchecked, warning or problem.
     * @param cure What to do about it, or empty.
     */
    public record FindingInfo(String level, String subject, String message, String cure) {}

    /**
     * The reconciler's trial of a config on the clusters.
     *
     * @param findings Worst first.
     */
    public record Examination(long configVersion, Instant time, List<FindingInfo> findings) {}
}
