package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.ledger.ServingPool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane's first request can go now, or else what blocks it. Finding out changes nothing.
 *
 * @param pool null if the request is blocked
 */
record Placement(@Nullable ServingPool pool, Map<Limit, Block> blocks) {
    static Placement of(Lane lane, LimitLines lines, Predicate<Offer> resting) {
        Map<Limit, Block> atPools = new LinkedHashMap<>(4);
        Map<Limit, Block> atTenant = new LinkedHashMap<>(4);
        for (ServingPool pool : inOrderOfChoice(lane, resting)) {
            // A lane that its tenant's limit blocks waits there alone, so that it holds up no other tenant.
            Block block = block(lane, lines, pool, lane.tenant().limits(), lane.labels());
            if (block != null) {
                atTenant.merge(block.limit(), block, Placement::inLine);
                continue;
            }
            block = block(lane, lines, pool, pool.limits(), notWarm(pool, lane.labels()));
            if (block == null) {
                return new Placement(pool, Map.of());
            }
            atPools.merge(block.limit(), block, Placement::inLine);
        }
        atPools.putAll(atTenant);
        return new Placement(null, atPools.size() == 1 ? Map.copyOf(atPools) : Collections.unmodifiableMap(atPools));
    }

    static boolean poolHasRoom(Lane lane, LimitLines lines, ServingPool pool) {
        return block(lane, lines, pool, pool.limits(), notWarm(pool, lane.labels())) == null;
    }

    /** Of two blocks at a limit that pools share, prefers one that has the lane wait in line. */
    private static Block inLine(Block one, Block other) {
        return one.aside() && !other.aside() ? other : one;
    }

    private static List<String> notWarm(ServingPool pool, List<String> sortedLabels) {
        List<String> cold = new ArrayList<>(sortedLabels.size());
        int earlier = 0;
        for (int i = 0; i < sortedLabels.size(); i++) {
            String label = sortedLabels.get(i);
            earlier = i > 0 && label.equals(sortedLabels.get(i - 1)) ? earlier + 1 : 0;
            if (earlier >= pool.offer(label).warmCount()) {
                cold.add(label);
            }
        }
        return cold;
    }

    /**
     * Pools where a label rests are left out, unless that leaves none. A ready node in any pool beats a launch in the
     * best one. Otherwise the pools keep their order of priority.
     */
    private static List<ServingPool> inOrderOfChoice(Lane lane, Predicate<Offer> resting) {
        if (lane.pools().size() == 1) {
            return lane.pools();
        }
        List<ServingPool> healthy = lane.pools().stream()
                .filter(pool -> lane.labels().stream().map(pool::offer).noneMatch(resting))
                .toList();
        return (healthy.isEmpty() ? lane.pools() : healthy)
                .stream()
                        .sorted(Comparator.comparingInt((ServingPool pool) ->
                                        notWarm(pool, lane.labels()).size())
                                .thenComparing(pool ->
                                        !pool.offer(lane.labels().get(0)).hasReady()))
                        .toList();
    }

    /** A lane stays at the limit where it already waits. If it hopped between two, it would hold its place at neither. */
    private static @Nullable Block block(
            Lane lane, LimitLines lines, ServingPool pool, List<Limit> limits, List<String> labels) {
        Block found = null;
        for (Limit limit : limits) {
            long need = pool.need(limit, labels);
            if (need == 0) {
                continue;
            }
            long whole = pool.need(limit, lane.labels());
            if (whole > limit.attainable() && need > limit.room()) {
                return new Block(limit, whole, pool, true);
            }
            long kept = lines.keeperAheadOf(lane, limit) == null ? 0 : lines.keptAt(limit);
            // Nobody passes a better request at a limit, which keeps small requests from starving a large set.
            boolean blocks = need + kept > limit.room() || lines.at(limit).aheadOf(lane) != null;
            if (blocks
                    && (found == null
                            || (lane.blocks().containsKey(limit)
                                    && !lane.blocks().containsKey(found.limit())))) {
                found = new Block(limit, need, pool, false);
            }
        }
        return found;
    }
}
