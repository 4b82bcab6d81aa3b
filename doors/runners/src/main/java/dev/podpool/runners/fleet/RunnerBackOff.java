package dev.podpool.runners.fleet;

import java.time.Duration;
import java.time.Instant;

/** Counts a label's runners that fail in a row. After a few, the label gets one trial at a time, further and further apart. */
final class RunnerBackOff {
    static final int TOLERATED = 2;
    static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
    static final Duration LONGEST_PAUSE = Duration.ofMinutes(2);

    private int failures;
    private Duration pause = FIRST_PAUSE;
    private Instant nextTrial = Instant.EPOCH;

    /** Only trials lengthen the pause, since the runners of a burst all fail for one reason. */
    void failed(boolean trial, Instant now) {
        failures++;
        if (trial) {
            pause = pause.multipliedBy(2).compareTo(LONGEST_PAUSE) < 0 ? pause.multipliedBy(2) : LONGEST_PAUSE;
        }
        nextTrial = now.plus(pause);
    }

    void reset() {
        failures = 0;
        pause = FIRST_PAUSE;
    }

    boolean active() {
        return failures > TOLERATED;
    }

    boolean trialDue(Instant now) {
        return !now.isBefore(nextTrial);
    }
}
