package dev.podpool.allocator.lifecycle;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The time as the broker stamped it on the allocator's input. */
public final class BrokerClock {
    /** While a request is open, ticks come each second, so a longer gap means that Kafka or the allocator was down. */
    private static final Duration OUTAGE = Duration.ofSeconds(3);

    private Instant now = Instant.EPOCH;
    private Instant lastTick = Instant.EPOCH;
    private Instant resumedAt = Instant.EPOCH;

    /** Null if {@code seconds} is 0, which everywhere means never. */
    static @Nullable Instant after(Instant start, int seconds) {
        return seconds > 0 ? start.plusSeconds(seconds) : null;
    }

    /** Never goes back, though inputs come from several topics and so from several brokers. */
    public void advanceTo(Instant time) {
        now = time.isAfter(now) ? time : now;
    }

    public void tick() {
        if (now.isAfter(lastTick.plus(OUTAGE))) {
            resumedAt = now;
        }
        lastTick = now;
    }

    Instant now() {
        return now;
    }

    /** When the last outage ended. A restart counts as one. */
    Instant resumedAt() {
        return resumedAt;
    }
}
