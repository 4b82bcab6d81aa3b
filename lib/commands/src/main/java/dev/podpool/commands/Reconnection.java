package dev.podpool.commands;

import dev.podpool.commands.CommandException.Kind;
import java.io.IOException;
import java.time.Duration;

/** Decides whether, and when, to connect again after a break. */
final class Reconnection {
    /** New rights take a moment to spread, and the launcher needs one to say why a pod is gone. */
    private static final Duration DENIAL_PATIENCE = Duration.ofSeconds(10);

    /** An API server that has just restarted denies everything until it has read all roles. */
    private static final Duration DENIAL_PATIENCE_AFTER_OUTAGE = Duration.ofSeconds(60);

    private static final long LONGEST_PAUSE_MILLIS = 1_000;

    private final PodLocator pod;
    private final Duration patience;
    private long brokenSince;
    private long lastOutage;
    private boolean outage;
    private int failures;

    Reconnection(PodLocator pod, Duration patience) {
        this.pod = pod;
        this.patience = patience;
    }

    void succeeded() {
        failures = 0;
        outage = false;
    }

    /** Returns when it is time for the next try, or throws a {@link CommandException} if there is to be none. */
    void failed(IOException cause) throws InterruptedException {
        long now = System.nanoTime();
        if (failures == 0) {
            brokenSince = now;
            lastOutage = now;
        }
        pod.check();
        if (cause instanceof ExecChannel.Denied denied) {
            Duration allowed = outage ? DENIAL_PATIENCE_AFTER_OUTAGE : DENIAL_PATIENCE;
            if ((denied.status() == 400 && !outage) || now - lastOutage > allowed.toNanos()) {
                throw new CommandException(Kind.REFUSED, "cannot enter the pod: " + cause.getMessage());
            }
        } else {
            outage = true;
            lastOutage = now;
        }
        if (Duration.ofNanos(now - brokenSince).compareTo(patience) > 0) {
            throw new CommandException(Kind.UNREACHABLE, "cannot reach the pod: " + cause.getMessage());
        }
        Thread.sleep(Math.min(LONGEST_PAUSE_MILLIS, 20L << Math.min(failures++, 10)));
    }
}
