package dev.podpool.launcher.control;

import dev.podpool.launcher.rules.NodeStep;
import dev.podpool.runtime.Loop;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Runs a task on the loop, at the time that it was last set to. */
final class Alarm {
    private final Loop loop;
    private final InstantSource clock;
    private Instant time = NodeStep.NEVER;
    private @Nullable Future<?> pending;

    Alarm(Loop loop, InstantSource clock) {
        this.clock = clock;
        this.loop = loop;
    }

    void set(Instant next, Runnable task) {
        if (next.equals(time)) {
            return;
        }
        if (pending != null) {
            pending.cancel(false);
        }
        time = next;
        Runnable ring = () -> {
            time = NodeStep.NEVER;
            task.run();
        };
        pending = next.equals(NodeStep.NEVER)
                ? null
                : loop.schedule(Duration.between(clock.instant(), next).plusMillis(1), ring);
    }
}
