package dev.podpool.allocator;

import java.time.Duration;
import java.time.Instant;

/** Rests a label that keeps failing in a pool: for 5 s after the second failure, doubling up to 5 minutes. */
final class BackOff {
    private static final Duration FIRST = Duration.ofSeconds(5);
    private static final Duration LONGEST = Duration.ofMinutes(5);
    private static final Duration MEMORY = LONGEST.multipliedBy(3);

    private int failures;
    private Instant until = Instant.EPOCH;
    private boolean active;

    boolean isActive() {
        return active;
    }

    /** Returns whether this failure begins a rest. Those of one burst count once. */
    boolean failed(Instant now) {
        if (active) {
            return false;
        }
        failures = now.isAfter(until.plus(MEMORY)) ? 1 : failures + 1;
        active = failures > 1;
        Duration rest = active ? FIRST.multipliedBy(1L << Math.min(failures - 2, 10)) : Duration.ZERO;
        until = now.plus(rest.compareTo(LONGEST) < 0 ? rest : LONGEST);
        return active;
    }

    void succeeded() {
        failures = 0;
    }

    /** Returns whether the rest is over. */
    boolean end(Instant now) {
        active = now.isBefore(until);
        return !active;
    }
}
