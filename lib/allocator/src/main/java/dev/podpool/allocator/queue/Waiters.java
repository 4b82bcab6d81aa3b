package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The lanes that wait at one limit. Each tenant's lanes are kept sorted. Tenants are not, because a tenant's share
 * changes with every node that it gets or returns, at all limits at once: {@link #first} compares one seat per tenant.
 */
final class Waiters {
    /** One tenant's lanes, with the rank of the first copied out so that comparing seats follows no pointers. */
    private static final class Seat {
        final Account tenant;
        final TreeSet<Lane> lanes = new TreeSet<>(Comparator.comparing(Lane::head, Ticket.ORDER));
        int index;
        int priority;
        int relativePriority;
        long sequence;

        Seat(Account tenant) {
            this.tenant = tenant;
        }

        void refresh() {
            Ticket head = lanes.first().head();
            priority = head.priority();
            relativePriority = head.relativePriority();
            sequence = head.sequence();
        }

        Rank rank() {
            return new Rank(priority, tenant.shareWith(0), relativePriority, sequence);
        }
    }

    private final List<Seat> seats = new ArrayList<>();
    private final Map<Account, Seat> byTenant = new HashMap<>();

    /** A lane's head must not change until it is removed. */
    void add(Lane lane) {
        Seat seat = byTenant.computeIfAbsent(lane.tenant(), Seat::new);
        if (seat.lanes.isEmpty()) {
            seat.index = seats.size();
            seats.add(seat);
        }
        seat.lanes.add(lane);
        seat.refresh();
    }

    void remove(Lane lane) {
        Seat seat = Objects.requireNonNull(byTenant.get(lane.tenant()));
        seat.lanes.remove(lane);
        if (!seat.lanes.isEmpty()) {
            seat.refresh();
            return;
        }
        byTenant.remove(lane.tenant());
        Seat last = seats.remove(seats.size() - 1);
        if (seat.index < seats.size()) {
            last.index = seat.index;
            seats.set(seat.index, last);
        }
    }

    @Nullable
    Lane first() {
        if (seats.isEmpty()) {
            return null;
        }
        Seat best = seats.get(0);
        Rank bestRank = best.rank();
        for (Seat seat : seats) {
            if (seat.rank().isBefore(bestRank)) {
                best = seat;
                bestRank = seat.rank();
            }
        }
        return best.lanes.first();
    }

    List<Lane> all() {
        return seats.stream().flatMap(seat -> seat.lanes.stream()).toList();
    }
}
