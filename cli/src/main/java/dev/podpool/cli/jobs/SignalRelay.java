package dev.podpool.cli.jobs;

import dev.podpool.cli.client.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** While it is open, Ctrl-C, SIGTERM and SIGHUP go to a command, and this process stays to see the command end. */
public final class SignalRelay implements AutoCloseable {
    /** How long after the grace period this process leaves without having seen the end. */
    private static final int PARTING_SECONDS = 20;

    private final List<Runnable> undoings = new ArrayList<>();
    private final AtomicInteger signals = new AtomicInteger();
    private final RemoteCommand command;
    private final int graceSeconds;
    private final Progress progress;
    private volatile boolean closed;

    public SignalRelay(RemoteCommand command, int graceSeconds, Progress progress) {
        this.command = command;
        this.graceSeconds = graceSeconds;
        this.progress = progress;
        for (String name : List.of("INT", "TERM", "HUP")) {
            undoings.add(ProcessSignals.handle(name, number -> relay(name, number)));
        }
    }

    private void relay(String name, int number) {
        boolean first = signals.getAndIncrement() == 0;
        CompletableFuture.delayedExecutor((long) (first ? graceSeconds : 0) + PARTING_SECONDS, TimeUnit.SECONDS)
                .execute(() -> leave(number));
        if (first) {
            progress.say("sending SIG" + name + " to the command, and SIGKILL in " + graceSeconds + " s");
            command.signal(name, graceSeconds);
        } else if (name.equals("INT")) {
            // A second Ctrl-C is impatience. A second SIGTERM is usually a parent that passes the first one on.
            command.signal("KILL", null);
        }
    }

    @SuppressWarnings("SystemExitOutsideMain") // This is what the signal would have done.
    private void leave(int number) {
        if (!closed) {
            progress.warn("the command was not seen to end");
            System.exit(128 + number);
        }
    }

    public boolean cancelled() {
        return signals.get() > 0;
    }

    @Override
    public void close() {
        closed = true;
        undoings.forEach(Runnable::run);
    }
}
