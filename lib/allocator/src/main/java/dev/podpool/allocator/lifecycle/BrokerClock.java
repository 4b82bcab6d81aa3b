package dev.podpool.allocator.lifecycle;

import dev.podpool.events.LastTick;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** The time as the broker stamped it on the allocator's input. It follows the ticks, also when they step back. */
public final class BrokerClock {
    private static final Duration TICK = Duration.ofSeconds(1);

    /** While a request is open, a tick comes each second. A longer gap is an outage, or a clock that was set. */
    private static final Duration JUMP = Duration.ofSeconds(3);

    private Instant now = Instant.EPOCH;
    private Instant lastTick = Instant.EPOCH;
    private Instant lastTickStored = Instant.EPOCH;

    /** Null if {@code seconds} is 0, which everywhere means never. */
    static @Nullable Instant after(Instant start, int seconds) {
        return seconds > 0 ? start.plusSeconds(seconds) : null;
    }

    public void restore(LastTick stored) {
        lastTick = stored.getAt();
        lastTickStored = lastTick;
    }

    /** An event that is no tick never turns the time back, since inputs come from several topics and brokers. */
    public void advanceTo(Instant time) {
        now = time.isAfter(now) ? time : now;
    }

    /** Returns by how much the time jumped since the last tick: forward, back, or not at all. */
    public Duration tick(Instant time) {
        Duration gap = Duration.between(lastTick, time);
        lastTick = time;
        if (now.isAfter(time.plus(JUMP))) {
            now = time;
        }
        if (gap.abs().compareTo(JUMP) <= 0) {
            return Duration.ZERO;
        }
        return gap.isNegative() ? gap : gap.minus(TICK);
    }

    /** Adds the time of the last tick if it is new, so that the next start can measure its outage. */
    public void takeChanged(List<SpecificRecord> records) {
        if (!lastTick.equals(lastTickStored)) {
            lastTickStored = lastTick;
            records.add(new LastTick(lastTick));
        }
    }

    Instant now() {
        return now;
    }
}
