package dev.podpool.launcher.control;

import java.time.Instant;
import java.time.InstantSource;

/** A clock that only measures durations. Setting the machine's time does not move it, and so ends no timeout. */
final class SteadyClock implements InstantSource {
    private final Instant origin = Instant.now();
    private final long originNanos = System.nanoTime();

    @Override
    public Instant instant() {
        return origin.plusNanos(System.nanoTime() - originNanos);
    }
}
