package dev.podpool.allocator;

import dev.podpool.events.Scope;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The line of waiting requests. A lane waits at the limits that block it, and is looked at again only when one of
 * those changes, so a decision costs the same however many wait.
 */
final class Scheduler {
    private record Due(Rank rank, Lane lane) {}

    private final Ledger ledger;
    private final Map<Lane.Key, Lane> lanes = new HashMap<>();
    private final PriorityQueue<Due> due = new PriorityQueue<>(Comparator.comparing(Due::rank));

    Scheduler(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Puts a request in line, or says why no pool could ever serve it. */
    Optional<String> add(Ticket ticket) {
        var key = Lane.Key.of(ticket);
        Lane lane = lanes.get(key);
        if (lane == null) {
            Account tenant = ledger.tenant(key.tenant());
            Catalog.Candidates candidates = ledger.catalog.candidates(key, tenant);
            if (candidates.pools().isEmpty()) {
                return Optional.of(candidates.whyNone());
            }
            lane = new Lane(key, tenant, candidates.pools());
            lanes.put(key, lane);
        }
        boolean newHead = lane.tickets.isEmpty() || Ticket.ORDER.compare(ticket, lane.head()) < 0;
        if (newHead) {
            park(lane, Map.of());
        }
        lane.tickets.add(ticket);
        ticket.lane = lane;
        ledger.countWaiting(lane, 1);
        if (newHead) {
            lookAt(lane);
        } else {
            // A longer lane may need more warm nodes to give way.
            lane.blocks.keySet().stream().filter(limit -> !limit.idle.isEmpty()).forEach(ledger.stirred::add);
        }
        return Optional.empty();
    }

    /** Takes a request out of the line, if it is in it. */
    void remove(Ticket ticket) {
        Lane lane = ticket.lane;
        if (lane == null) {
            return;
        }
        boolean wasHead = lane.head().equals(ticket);
        if (wasHead) {
            park(lane, Map.of());
            giveUpRoom(lane, limit -> true);
        }
        lane.tickets.remove(ticket);
        ticket.lane = null;
        ledger.countWaiting(lane, -1);
        if (lane.tickets.isEmpty()) {
            lanes.remove(lane.key);
        } else if (wasHead) {
            lookAt(lane);
        }
    }

    /** For when the pools that a label may use have changed. */
    void reconsider(String label) {
        lanes.values().stream().filter(lane -> lane.labels().contains(label)).forEach(this::lookAt);
    }

    /**
     * Serves, best first, every request that can be served now.
     *
     * @param reserve must take the capacity before it returns
     * @return the limits looked at where warm nodes may be in the way
     */
    Set<Limit> serve(BiConsumer<Ticket, ServingPool> reserve) {
        Set<Limit> crowded = new LinkedHashSet<>();
        while (true) {
            for (Limit limit : ledger.stirred) {
                Lane first = limit.room() > 0 ? limit.waiters.first() : null;
                if (first != null) {
                    lookAt(first);
                }
                if (!limit.idle.isEmpty()) {
                    crowded.add(limit);
                }
            }
            ledger.stirred.clear();
            Due next = due.poll();
            if (next == null) {
                return crowded;
            }
            Lane lane = next.lane();
            if (lane.tickets.isEmpty() || !next.rank().equals(lane.dueAs)) {
                continue;
            }
            lane.dueAs = null;
            if (next.rank().equals(lane.rank())) {
                serveOrPark(lane, reserve);
                lane.blocks.keySet().stream()
                        .filter(limit -> !limit.idle.isEmpty())
                        .forEach(crowded::add);
            } else {
                // Its tenant was served meanwhile, so someone else may now be first where it waits.
                ledger.stirred.addAll(lane.blocks.keySet());
                lookAt(lane);
            }
        }
    }

    private void serveOrPark(Lane lane, BiConsumer<Ticket, ServingPool> reserve) {
        Placement placement = Placement.of(lane);
        ServingPool pool = placement.pool();
        if (pool != null) {
            Ticket ticket = lane.head();
            remove(ticket);
            reserve.accept(ticket, pool);
            return;
        }
        keepRoom(lane, placement.blocks());
        park(lane, placement.blocks());
        for (Lane.Block block : placement.blocks().values()) {
            Limit limit = block.limit();
            if (block.need() <= limit.room()) {
                // Only others stand in the way, and they may no longer want this limit.
                lookIfAhead(limit.waiters.first(), lane);
                lookIfAhead(limit.keptFor, lane);
            }
        }
    }

    private void lookIfAhead(@Nullable Lane other, Lane lane) {
        if (other != null && other.rank().isBefore(lane.rank())) {
            lookAt(other);
        }
    }

    /** Has each limit that a lane is leaving keep its room, unless the lane's own tenant is now what stops it. */
    private void keepRoom(Lane lane, Map<Limit, Lane.Block> next) {
        if (next.keySet().stream().allMatch(limit -> limit.account.scope == Scope.TENANT)) {
            giveUpRoom(lane, limit -> limit.account.scope != Scope.TENANT || next.containsKey(limit));
            return;
        }
        giveUpRoom(lane, next::containsKey);
        lane.blocks.forEach((left, block) -> {
            boolean best = left.keptFor == null || lane.rank().isBefore(left.keptFor.rank());
            if (best && !next.containsKey(left) && !left.isConcurrency()) {
                left.keptFor = lane;
                left.kept = block.need();
                lane.passed.add(left);
            }
        });
    }

    private void giveUpRoom(Lane lane, Predicate<Limit> where) {
        for (Limit limit : lane.passed) {
            if (lane.equals(limit.keptFor) && where.test(limit)) {
                limit.keptFor = null;
                limit.kept = 0;
                ledger.stirred.add(limit);
            }
        }
        lane.passed.removeIf(where);
    }

    private void park(Lane lane, Map<Limit, Lane.Block> blocks) {
        for (Limit left : lane.blocks.keySet()) {
            if (!blocks.containsKey(left)) {
                left.waiters.remove(lane);
                ledger.stirred.add(left);
            }
        }
        for (Limit joined : blocks.keySet()) {
            if (!lane.blocks.containsKey(joined)) {
                joined.waiters.add(lane);
            }
        }
        lane.blocks = blocks;
    }

    private void lookAt(Lane lane) {
        Rank rank = lane.rank();
        if (!rank.equals(lane.dueAs)) {
            lane.dueAs = rank;
            due.add(new Due(rank, lane));
        }
    }
}
