package dev.podpool.request.streams;

import dev.podpool.events.Capacity;
import dev.podpool.kafka.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Chooses which capacities to publish. A request counts as waiting in every pool that could serve it, so with a thousand
 * pools each request would write a thousand records twice. Those that end as they began are left out, and a flood of
 * changes in the number waiting goes out with the next tick.
 */
final class CapacityUpdates {
    private static final int FLOOD = 20;

    private final Outbox outbox;
    private final Map<String, Capacity> published = new HashMap<>();
    private final Map<String, Capacity> heldBack = new HashMap<>();

    CapacityUpdates(Outbox outbox) {
        this.outbox = outbox;
    }

    void publish(List<Capacity> touched) {
        for (Capacity capacity : touched) {
            String key = Outbox.keyOf(capacity);
            Capacity before = published.get(key);
            heldBack.remove(key);
            if (before == null || !differsOnlyInWaiting(before, capacity)) {
                send(key, capacity);
            } else if (before.getWaiting() != capacity.getWaiting()) {
                heldBack.put(key, capacity);
            }
        }
        if (heldBack.size() <= FLOOD) {
            publishHeldBack();
        }
    }

    private static boolean differsOnlyInWaiting(Capacity before, Capacity after) {
        return after.getSchema().getFields().stream()
                .filter(field -> !field.name().equals("waiting"))
                .allMatch(field -> Objects.equals(before.get(field.pos()), after.get(field.pos())));
    }

    boolean holdsBack() {
        return !heldBack.isEmpty();
    }

    void publishHeldBack() {
        heldBack.forEach(this::send);
        heldBack.clear();
    }

    /** For a pool, provider or tenant that has left the config. */
    void remove(String key) {
        published.remove(key);
        heldBack.remove(key);
        outbox.send(Topic.CAPACITY, key, null);
    }

    private void send(String key, Capacity capacity) {
        // The allocator may go on changing the maps of the record that it gave.
        published.put(key, Capacity.newBuilder(capacity).build());
        outbox.sendEvent(Topic.CAPACITY, key, capacity);
    }
}
