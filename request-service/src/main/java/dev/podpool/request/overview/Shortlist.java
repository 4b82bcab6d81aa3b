package dev.podpool.request.overview;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Keeps the first few of many items, without sorting the rest. */
final class Shortlist<T> {
    private final Comparator<T> order;
    private final int length;
    private final PriorityQueue<T> lastOnTop;
    private int total;

    Shortlist(Comparator<T> order, int length) {
        this.order = order;
        this.length = length;
        lastOnTop = new PriorityQueue<>(order.reversed());
    }

    void add(T item) {
        total++;
        if (lastOnTop.size() < length) {
            lastOnTop.add(item);
        } else if (length > 0 && order.compare(item, lastOnTop.element()) < 0) {
            lastOnTop.remove();
            lastOnTop.add(item);
        }
    }

    /** How many were added. */
    int total() {
        return total;
    }

    List<T> first() {
        return lastOnTop.stream().sorted(order).toList();
    }
}
