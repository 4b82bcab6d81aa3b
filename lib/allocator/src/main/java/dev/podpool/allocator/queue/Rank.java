package dev.podpool.allocator.queue;

/** The order among tenants: priority, then fair share, then whose turn it is. Lower is first. */
record Rank(int priority, double share, long turn) implements Comparable<Rank> {
    @Override
    public int compareTo(Rank other) {
        if (priority != other.priority) {
            return Integer.compare(priority, other.priority);
        }
        return share != other.share ? Double.compare(share, other.share) : Long.compare(turn, other.turn);
    }
}
