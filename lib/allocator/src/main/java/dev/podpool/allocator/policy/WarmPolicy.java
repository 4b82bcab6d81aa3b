package dev.podpool.allocator.policy;

import dev.podpool.allocator.ledger.Catalog;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.ledger.ServingPool;
import dev.podpool.allocator.queue.Block;
import dev.podpool.allocator.queue.Lane;
import dev.podpool.allocator.queue.QueueView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Wants {@code min-ready} warm nodes of each label, in capacity that no request wants. It has no state. */
public record WarmPolicy(Catalog catalog, QueueView queue, Predicate<Offer> resting) {
    /** Bounds the work of one decision. The lanes behind these are seen as the first are served. */
    private static final int LANES_SEEN = 256;

    /** The offer from which to launch one more warm node of a label, if one is missing and fits. */
    public Optional<Offer> nextToWarm(String label) {
        return lacksWarmNodes(label)
                ? catalog.offersOf(label).stream().filter(this::hasSpareRoom).findFirst()
                : Optional.empty();
    }

    /** The limits at which more room could let a missing warm node of a label start. */
    public List<Limit> limitsInTheWayOf(String label) {
        return lacksWarmNodes(label)
                ? catalog.offersOf(label).stream()
                        .flatMap(this::limitsWithoutRoom)
                        .toList()
                : List.of();
    }

    private boolean lacksWarmNodes(String label) {
        int minReady = catalog.label(label).getMinReady();
        return minReady > 0
                && minReady
                        > catalog.offersOf(label).stream()
                                .mapToInt(offer ->
                                        offer.warmCount() - offer.outgoing().size())
                                .sum();
    }

    /** The ids of a label's warm nodes beyond its {@code min-ready}. */
    public List<String> surplus(String label) {
        return catalog.offersOf(label).stream()
                .flatMap(offer ->
                        offer.warmNodes().filter(id -> !offer.outgoing().contains(id)))
                .skip(Math.max(0, catalog.label(label).getMinReady()))
                .toList();
    }

    /** The ids of as many warm nodes as exceed a limit, or stand in the way of the requests that wait at it. */
    public List<String> inTheWay(Limit limit) {
        List<Lane> lanes = queue.waitingAt(limit, LANES_SEEN);
        long shortfall = queue.keptAt(limit) - limit.room() - limit.leaving();
        for (Lane lane : lanes) {
            shortfall += roomWanted(lane, limit);
        }
        List<String> ids = new ArrayList<>();
        Set<String> spared = shortfall > 0 && !lanes.isEmpty() ? wantedBy(lanes.get(0), limit) : Set.of();
        for (var warm = limit.warmNodes().entrySet().iterator(); shortfall > 0 && warm.hasNext(); ) {
            var node = warm.next();
            if (!spared.contains(node.getKey())) {
                shortfall -= node.getValue();
                ids.add(node.getKey());
            }
        }
        return ids;
    }

    /** What a lane's requests could use of a limit, leaving out those that are about to get room at another. */
    private static long roomWanted(Lane lane, Limit limit) {
        Block here = Objects.requireNonNull(lane.blocks().get(limit));
        long count = lane.size();
        for (Limit ofTenant : lane.tenant().limits()) {
            long need = here.pool().need(ofTenant, lane.labels());
            count = need > 0 ? Math.min(count, ofTenant.room() / need) : count;
        }
        for (Block block : lane.blocks().values()) {
            Limit other = block.limit();
            if (!other.equals(limit) && other.leaving() > 0 && !block.aside()) {
                count -= Math.max(0, other.leaving() + other.room()) / block.need();
            }
        }
        return Math.max(0, count) * here.need();
    }

    /** The warm nodes that the first request at a limit will take as part of its set. */
    private static Set<String> wantedBy(Lane first, Limit limit) {
        ServingPool pool = Objects.requireNonNull(first.blocks().get(limit)).pool();
        return first.labels().stream()
                .distinct()
                .flatMap(label -> pool.offer(label).warmNodes().limit(Collections.frequency(first.labels(), label)))
                .collect(Collectors.toSet());
    }

    /** Whether a warm node of this offer would take nothing that a request wants. */
    public boolean hasSpareRoom(Offer offer) {
        return !resting.test(offer) && limitsWithoutRoom(offer).findAny().isEmpty();
    }

    private Stream<Limit> limitsWithoutRoom(Offer offer) {
        return offer.pool().limits().stream()
                .filter(limit -> offer.need(limit) > 0 && !queue.hasSpare(limit, offer.need(limit)));
    }
}
