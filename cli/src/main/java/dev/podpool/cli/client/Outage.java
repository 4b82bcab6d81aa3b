package dev.podpool.cli.client;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Repeats calls while podpool, or the way from it to a pod, is down or busy. One thread uses it. */
public final class Outage {
    public static final Duration DEFAULT_PATIENCE = Duration.ofMinutes(5);

    private static final long LONGEST_PAUSE_MILLIS = 1_000;
    private static final int TOO_MANY = 429;

    private final Progress progress;
    private final Duration patience;
    private long since;
    private int failures;

    public Outage(Progress progress, Duration patience) {
        this.progress = progress;
        this.patience = patience;
    }

    /** The call must be safe to repeat. */
    public <T> T outlast(Supplier<T> call) {
        while (true) {
            try {
                T result = call.get();
                over();
                return result;
            } catch (ApiException e) {
                if (failures == 0) {
                    since = System.nanoTime();
                }
                if (!(e.passing() || e.status() == TOO_MANY) || System.nanoTime() - since >= patience.toNanos()) {
                    throw e;
                }
                progress.say(e.getMessage() + "; trying again");
                pause(failures++);
            }
        }
    }

    /** For a long call that has got somewhere: the next failure begins a new outage. */
    public void over() {
        failures = 0;
    }

    public static void pause(int failures) {
        LockSupport.parkNanos(Math.min(LONGEST_PAUSE_MILLIS, 10L << Math.min(failures, 10)) * 1_000_000);
    }
}
