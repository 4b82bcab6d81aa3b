package dev.podpool.request.streams;

import dev.podpool.events.RawInput;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The inputs that wait for the schema registry. They are set aside in the store, so that other producers are served
 * meanwhile and a restart loses none. An input waits behind any earlier one with its key, which keeps their order.
 */
final class DeferredInputs {
    static final Duration PATIENCE = Duration.ofMinutes(10);

    private static final int MAX_BYTES = 16 << 20;
    private static final int OVERHEAD_BYTES = 1024;

    private final Store store;
    private final List<RawInput> waiting = new ArrayList<>();
    private final Set<String> keys = new HashSet<>();
    private long bytes;

    DeferredInputs(Store store) {
        this.store = store;
        store.deferred().forEach(this::remember);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    boolean hasKeyOf(RawInput input) {
        return !waiting.isEmpty() && keys.contains(placeOf(input));
    }

    /** Returns false, and keeps nothing, if too many wait. */
    boolean add(RawInput input) {
        if (bytes + sizeOf(input) > MAX_BYTES) {
            return false;
        }
        store.setDeferred(input, true);
        remember(input);
        return true;
    }

    /**
     * Offers each input again, oldest first.
     *
     * @param settled decides on or rejects an input and returns true, or returns false to let it wait on
     */
    void retry(Predicate<RawInput> settled) {
        List<RawInput> all = List.copyOf(waiting);
        waiting.clear();
        keys.clear();
        bytes = 0;
        for (RawInput input : all) {
            if (!hasKeyOf(input) && settled.test(input)) {
                store.setDeferred(input, false);
            } else {
                remember(input);
            }
        }
    }

    private void remember(RawInput input) {
        waiting.add(input);
        keys.add(placeOf(input));
        bytes += sizeOf(input);
    }

    private static String placeOf(RawInput input) {
        return input.getTopic() + "/" + input.getKey();
    }

    private static int sizeOf(RawInput input) {
        ByteBuffer value = input.getValue();
        return OVERHEAD_BYTES + Objects.toString(input.getKey()).length() + (value == null ? 0 : value.remaining());
    }
}
