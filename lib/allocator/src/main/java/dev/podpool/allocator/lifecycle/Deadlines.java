package dev.podpool.allocator.lifecycle;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** At most one deadline for each id, so that a tick finds what is due without a scan. */
final class Deadlines {
    private record Deadline(Instant at, String id) {}

    private final TreeSet<Deadline> ordered =
            new TreeSet<>(Comparator.comparing(Deadline::at).thenComparing(Deadline::id));
    private final Map<String, Deadline> byId = new HashMap<>();

    void set(String id, @Nullable Instant at) {
        Deadline old = byId.remove(id);
        if (old != null) {
            ordered.remove(old);
        }
        if (at != null) {
            var deadline = new Deadline(at, id);
            byId.put(id, deadline);
            ordered.add(deadline);
        }
    }

    List<String> due(Instant now) {
        return ordered.stream()
                .takeWhile(deadline -> !deadline.at().isAfter(now))
                .map(Deadline::id)
                .toList();
    }
}
