package dev.podpool.allocator;

import dev.podpool.events.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane's first request can go now, or else what blocks it. Finding out changes nothing.
 *
 * @param pool null if it is blocked
 */
record Placement(@Nullable ServingPool pool, Map<Limit, Lane.Block> blocks) {
    static Placement of(Lane lane) {
        Map<Limit, Lane.Block> atPools = new LinkedHashMap<>(4);
        Map<Limit, Lane.Block> atTenant = new LinkedHashMap<>(4);
        for (ServingPool pool : warmestFirst(lane)) {
            // A lane that its tenant's limit blocks waits there alone, so that it holds up no other tenant.
            Lane.Block block = block(lane, pool, lane.tenant.limits, lane.labels());
            if (block != null) {
                atTenant.putIfAbsent(block.limit(), block);
                continue;
            }
            block = block(lane, pool, pool.limits, notWarm(pool, lane.labels()));
            if (block == null) {
                return new Placement(pool, Map.of());
            }
            atPools.putIfAbsent(block.limit(), block);
        }
        atPools.putAll(atTenant);
        return new Placement(null, atPools.size() == 1 ? Map.copyOf(atPools) : atPools);
    }

    /** The warm nodes of a pool that a request for these labels would take. */
    static List<Node> warmNodes(ServingPool pool, List<String> labels) {
        return labels.stream()
                .distinct()
                .flatMap(label -> pool.offer(label).idle().limit(Collections.frequency(labels, label)))
                .toList();
    }

    private static List<String> notWarm(ServingPool pool, List<String> sortedLabels) {
        List<String> cold = new ArrayList<>(sortedLabels.size());
        int earlier = 0;
        for (int i = 0; i < sortedLabels.size(); i++) {
            String label = sortedLabels.get(i);
            earlier = i > 0 && label.equals(sortedLabels.get(i - 1)) ? earlier + 1 : 0;
            if (earlier >= pool.offer(label).idleCount()) {
                cold.add(label);
            }
        }
        return cold;
    }

    /** A ready node in any pool beats a launch in the best one. Otherwise the pools keep their order of priority. */
    private static List<ServingPool> warmestFirst(Lane lane) {
        List<ServingPool> pools = lane.usablePools();
        if (pools.size() == 1) {
            return pools;
        }
        return pools.stream()
                .sorted(Comparator.comparingInt((ServingPool pool) ->
                                notWarm(pool, lane.labels()).size())
                        .thenComparing(pool -> !pool.offer(lane.labels().get(0)).hasReady()))
                .toList();
    }

    /** The limit that it already waits at goes first: a lane that hopped between two would hold its place at neither. */
    private static Lane.@Nullable Block block(Lane lane, ServingPool pool, List<Limit> limits, List<String> labels) {
        Lane.Block first = null;
        for (Limit limit : limits) {
            long need = pool.need(limit, labels);
            if (need > 0 && (need + keptForAnother(limit, lane) > limit.room() || anotherIsAhead(limit, lane))) {
                var block = new Lane.Block(limit, need, pool);
                if (lane.blocks.containsKey(limit)) {
                    return block;
                }
                first = first == null ? block : first;
            }
        }
        return first;
    }

    /** Nobody passes a better request at a limit, which is what keeps small requests from starving a large set. */
    private static boolean anotherIsAhead(Limit limit, Lane lane) {
        Lane first = limit.waiters.first();
        return first != null && first.rank().isBefore(lane.rank());
    }

    private static long keptForAnother(Limit limit, Lane lane) {
        return limit.keptFor != null && limit.keptFor.rank().isBefore(lane.rank()) ? limit.kept : 0;
    }
}
