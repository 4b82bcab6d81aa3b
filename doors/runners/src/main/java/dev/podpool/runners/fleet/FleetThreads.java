package dev.podpool.runners.fleet;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The threads on which a fleet blocks. Each does one task, and an interrupt ends it. */
final class FleetThreads {
    /** A burst of jobs must not look like an attack to the CI server. */
    private static final int CALLS_AT_ONCE = 8;

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(5);

    interface BlockingTask {
        void run() throws InterruptedException;
    }

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final Semaphore calls = new Semaphore(CALLS_AT_ONCE, true);
    private final Duration firstPause;
    private volatile boolean broken;

    FleetThreads(Duration firstPause) {
        this.firstPause = firstPause;
    }

    Thread start(String name, BlockingTask task) {
        var thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    } catch (RuntimeException | Error e) {
                        broken = true;
                        throw e;
                    } finally {
                        threads.remove(Thread.currentThread());
                    }
                },
                name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
        return thread;
    }

    /** Makes a call to the CI server when it is its turn. */
    <T> T inTurn(Supplier<T> call) throws InterruptedException {
        calls.acquire();
        try {
            return call.get();
        } finally {
            calls.release();
        }
    }

    /** Repeats a task until it does not throw, with longer and longer pauses. */
    void insist(BlockingTask task, Consumer<String> onFailure) throws InterruptedException {
        for (long pause = firstPause.toMillis(); ; pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
            try {
                task.run();
                return;
            } catch (RuntimeException e) {
                if (!Thread.currentThread().isInterrupted()) {
                    onFailure.accept(String.valueOf(e.getMessage()));
                }
            }
            Thread.sleep(pause);
        }
    }

    /** False once a task has died, as nothing would take up its work. */
    boolean healthy() {
        return !broken;
    }

    int count() {
        return threads.size();
    }

    /** Waits a little, so that feeds can end their sessions. */
    void close() {
        threads.forEach(Thread::interrupt);
        long deadline = System.nanoTime() + TIME_TO_CLOSE.toNanos();
        try {
            for (Thread thread : threads) {
                thread.join(Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
