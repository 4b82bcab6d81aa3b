package dev.podpool.allocator.queue;

import java.util.Comparator;

/** A waiting request's place in its lane. */
record Ticket(String id, Lane lane, int priority, int relativePriority, long sequence) {
    /** The order among the requests of one tenant. */
    static final Comparator<Ticket> ORDER = (a, b) -> a.rank(0).compareTo(b.rank(0));

    Rank rank(double share) {
        return new Rank(priority, share, relativePriority, sequence);
    }
}
