package dev.podpool.allocator.queue;

/** The order of service: priority, then the tenant's fair share, then relative priority, then age. Lower is first. */
record Rank(int priority, double share, int relativePriority, long sequence) implements Comparable<Rank> {
    boolean isBefore(Rank other) {
        return compareTo(other) < 0;
    }

    @Override
    public int compareTo(Rank other) {
        if (priority != other.priority) {
            return Integer.compare(priority, other.priority);
        }
        if (share != other.share) {
            return share < other.share ? -1 : 1;
        }
        if (relativePriority != other.relativePriority) {
            return Integer.compare(relativePriority, other.relativePriority);
        }
        return Long.compare(sequence, other.sequence);
    }
}
