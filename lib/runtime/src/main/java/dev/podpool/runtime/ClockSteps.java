package dev.podpool.runtime;

import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Notices when the machine's clock is set back. Kafka's clients time everything by that clock, and send no heartbeat
 * until it has caught up, so a service must make new ones.
 */
final class ClockSteps {
    /** A client that pauses for less than this keeps its session. */
    private static final Duration HARMLESS = Duration.ofSeconds(2);

    private final LongSupplier wallMillis;
    private final LongSupplier steadyNanos;
    private Duration lead;

    ClockSteps(LongSupplier wallMillis, LongSupplier steadyNanos) {
        this.wallMillis = wallMillis;
        this.steadyNanos = steadyNanos;
        lead = lead();
    }

    /** How far the clock has gone back since the last call, if that is far enough to matter. */
    Optional<Duration> steppedBack() {
        Duration before = lead;
        lead = lead();
        return Optional.of(before.minus(lead)).filter(step -> step.compareTo(HARMLESS) > 0);
    }

    /** A pause of this process between two readings must not look like a step, so the middle of three counts. */
    private Duration lead() {
        return Stream.generate(() -> Duration.ofMillis(wallMillis.getAsLong()).minusNanos(steadyNanos.getAsLong()))
                .limit(3)
                .sorted()
                .toList()
                .get(1);
    }
}
