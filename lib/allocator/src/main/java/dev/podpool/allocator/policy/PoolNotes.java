package dev.podpool.allocator.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one policy remembers, by pool and key. The values are replaced and never changed. */
final class PoolNotes<T> {
    record Note<T>(String pool, String key, T value) {}

    private final Map<String, Map<String, T>> byPool = new TreeMap<>();
    private final Consumer<String> onChange;

    /** {@code onChange} hears the name of each pool whose notes change. */
    PoolNotes(Consumer<String> onChange) {
        this.onChange = onChange;
    }

    void restore(String pool, Map<String, T> notes) {
        if (!notes.isEmpty()) {
            byPool.put(pool, new TreeMap<>(notes));
        }
    }

    Map<String, T> of(String pool) {
        return new TreeMap<>(byPool.getOrDefault(pool, Map.of()));
    }

    @Nullable
    T get(String pool, String key) {
        return byPool.getOrDefault(pool, Map.of()).get(key);
    }

    /** Null forgets the note. */
    void put(String pool, String key, @Nullable T value) {
        if (!Objects.equals(get(pool, key), value)) {
            Map<String, T> notes = of(pool);
            notes.compute(key, (same, old) -> value);
            byPool.compute(pool, (same, old) -> notes.isEmpty() ? null : notes);
            onChange.accept(pool);
        }
    }

    List<Note<T>> all() {
        List<Note<T>> all = new ArrayList<>();
        byPool.forEach((pool, notes) -> notes.forEach((key, value) -> all.add(new Note<>(pool, key, value))));
        return all;
    }
}
