package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lanes in the order of service. Each tenant has one seat, which holds its lanes in the tenant's own order, and the
 * seats are sorted by {@link Rank}. A lane's head must not change while the lane is in a line.
 */
final class FairLine {
    private static final Comparator<Lane> BY_HEAD = Comparator.comparing(Lane::head, Ticket.ORDER);

    private record Seat(Rank rank, NavigableSet<Lane> lanes) {}

    private final ToDoubleFunction<Account> share;
    private final NavigableSet<Seat> seats = new TreeSet<>(Comparator.comparing(Seat::rank));
    private final Map<Account, Seat> byTenant = new HashMap<>();

    FairLine(ToDoubleFunction<Account> share) {
        this.share = share;
    }

    void add(Lane lane) {
        Seat seat = byTenant.get(lane.tenant());
        NavigableSet<Lane> lanes = seat == null ? new TreeSet<>(BY_HEAD) : seat.lanes();
        lanes.add(lane);
        seat(lane.tenant(), seat, lanes);
    }

    void remove(Lane lane) {
        Seat seat = byTenant.get(lane.tenant());
        if (seat != null && seat.lanes().remove(lane)) {
            seat(lane.tenant(), seat, seat.lanes());
        }
    }

    /** Moves a tenant's seat after its share has changed, and returns whether its rank is another. */
    boolean rerank(Account tenant) {
        Seat seat = byTenant.get(tenant);
        return seat != null && seat(tenant, seat, seat.lanes());
    }

    @Nullable
    Lane first() {
        return seats.isEmpty() ? null : seats.first().lanes().first();
    }

    /** A tenant's first lane, if another tenant is in this line too. */
    @Nullable
    Lane firstAmongOthers(Account tenant) {
        Seat seat = seats.size() > 1 ? byTenant.get(tenant) : null;
        return seat == null ? null : seat.lanes().first();
    }

    /** A lane of this line that goes before the given one, which need not be in the line. */
    @Nullable
    Lane aheadOf(Lane lane) {
        Lane first = first();
        if (first == null || isBefore(first, lane, share)) {
            return first;
        }
        // The best of the lane's own tenant and the best of the others can each be ahead of it.
        Seat other = first.tenant().equals(lane.tenant()) ? seats.higher(seats.first()) : byTenant.get(lane.tenant());
        return other != null && isBefore(other.lanes().first(), lane, share)
                ? other.lanes().first()
                : null;
    }

    static boolean isBefore(Lane one, Lane other, ToDoubleFunction<Account> share) {
        return one.tenant().equals(other.tenant())
                ? BY_HEAD.compare(one, other) < 0
                : rank(one, share).compareTo(rank(other, share)) < 0;
    }

    /** The lanes of each tenant, best tenant first. */
    Iterator<NavigableSet<Lane>> byTenant() {
        return seats.stream().map(Seat::lanes).iterator();
    }

    private static Rank rank(Lane lane, ToDoubleFunction<Account> share) {
        return lane.head().rank(share.applyAsDouble(lane.tenant()));
    }

    private boolean seat(Account tenant, @Nullable Seat old, NavigableSet<Lane> lanes) {
        Rank rank = lanes.isEmpty() ? null : rank(lanes.first(), share);
        if (old != null) {
            if (old.rank().equals(rank)) {
                return false;
            }
            seats.remove(old);
        }
        if (rank == null) {
            byTenant.remove(tenant);
        } else {
            var seat = new Seat(rank, lanes);
            byTenant.put(tenant, seat);
            seats.add(seat);
        }
        return true;
    }
}
