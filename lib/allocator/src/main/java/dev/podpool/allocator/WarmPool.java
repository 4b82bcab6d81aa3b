package dev.podpool.allocator;

import dev.podpool.events.Label;
import dev.podpool.events.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps {@code min-ready} idle nodes of each label, with capacity that no request wants. */
final class WarmPool {
    private final NodeBook nodes;

    WarmPool(NodeBook nodes) {
        this.nodes = nodes;
    }

    /** Deletes as many warm nodes as stand in the way of this limit's waiters, or exceed it. Returns whether any did. */
    boolean giveWay(Limit limit) {
        long shortfall = limit.kept - limit.room() - limit.leaving;
        for (Lane lane : limit.waiters.all()) {
            shortfall += Objects.requireNonNull(lane.blocks.get(limit)).need() * wantingRoom(lane, limit);
        }
        if (shortfall <= 0) {
            return false;
        }
        Set<String> wanted = wantedByFirst(limit);
        boolean any = false;
        for (Node node : new ArrayList<>(limit.idle.values())) {
            if (shortfall > 0 && !wanted.contains(node.getId())) {
                shortfall -= limit.takenBy(node);
                nodes.delete(node, "it gave way at " + limit);
                any = true;
            }
        }
        return any;
    }

    /** How many of a lane's requests could use room here, and are not about to get it at another limit. */
    private static long wantingRoom(Lane lane, Limit limit) {
        long count = lane.tickets.size();
        ServingPool pool = Objects.requireNonNull(lane.blocks.get(limit)).pool();
        for (Limit ofTenant : lane.tenant.limits) {
            long need = pool.need(ofTenant, lane.labels());
            count = need > 0 ? Math.min(count, ofTenant.room() / need) : count;
        }
        for (Lane.Block block : lane.blocks.values()) {
            Limit other = block.limit();
            if (!other.equals(limit) && other.leaving > 0) {
                count -= Math.max(0, other.leaving + other.room()) / block.need();
            }
        }
        return Math.max(0, count);
    }

    private static Set<String> wantedByFirst(Limit limit) {
        Lane first = limit.waiters.first();
        if (first == null) {
            return Set.of();
        }
        ServingPool pool = Objects.requireNonNull(first.blocks.get(limit)).pool();
        return Placement.warmNodes(pool, first.labels()).stream()
                .map(Node::getId)
                .collect(Collectors.toSet());
    }

    /** Launches what the labels whose nodes have changed lack of their {@code min-ready}. */
    void refill() {
        Ledger ledger = nodes.ledger;
        List<String> labels = List.copyOf(ledger.stirredLabels);
        for (String name : labels) {
            Label label = ledger.catalog.label(name);
            if (label != null && label.getMinReady() > 0) {
                refill(name, label.getMinReady());
            }
        }
        ledger.stirredLabels.clear();
    }

    private void refill(String label, int minReady) {
        List<Offer> offers = nodes.ledger.catalog.offersOf(label);
        int missing = minReady - offers.stream().mapToInt(Offer::idleCount).sum();
        for (Offer offer : offers) {
            for (; missing > 0 && hasSpareRoom(offer); missing--) {
                nodes.launch(offer, null);
            }
        }
    }

    private static boolean hasSpareRoom(Offer offer) {
        return !offer.backOff.isActive()
                && offer.pool.limits.stream().allMatch(limit -> {
                    long need = offer.need(limit.resource);
                    return need == 0 || (need + limit.kept <= limit.room() && limit.waiters.isEmpty());
                });
    }

    /** Deletes the warm nodes that a new config has no use for. */
    void dropUnwanted() {
        Catalog catalog = nodes.ledger.catalog;
        List<Node> idle = nodes.all().stream().filter(Ledger::isIdle).toList();
        idle.stream()
                .filter(node -> catalog.offerOf(node) == null)
                .forEach(node -> nodes.delete(node, "its label changed"));
        for (String name : idle.stream().map(Node::getLabel).distinct().toList()) {
            Label label = catalog.label(name);
            catalog.offersOf(name).stream()
                    .flatMap(Offer::idle)
                    .skip(label == null ? 0 : Math.max(0, label.getMinReady()))
                    .toList()
                    .forEach(node -> nodes.delete(node, "min-ready was lowered"));
        }
    }
}
