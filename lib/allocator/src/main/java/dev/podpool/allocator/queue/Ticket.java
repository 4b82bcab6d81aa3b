package dev.podpool.allocator.queue;

import java.util.Comparator;

/**
 * A waiting request's place in its lane.
 *
 * @param sequence the order of arrival
 * @param turn the same, until the request is sent behind other tenants' because its own tenant was just served
 */
record Ticket(String id, Lane lane, int priority, int relativePriority, long sequence, long turn) {
    /** The order among the requests of one tenant. Relative priority counts nowhere else. */
    static final Comparator<Ticket> ORDER = Comparator.comparingInt(Ticket::priority)
            .thenComparingInt(Ticket::relativePriority)
            .thenComparingLong(Ticket::sequence);

    Rank rank(double share) {
        return new Rank(priority, share, turn);
    }

    Ticket withTurn(long later) {
        return new Ticket(id, lane, priority, relativePriority, sequence, later);
    }
}
