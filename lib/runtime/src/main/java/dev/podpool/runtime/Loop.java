package dev.podpool.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread that touches some state. Tasks run in the order given, and one that throws stops no other. */
public final class Loop implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

    /** No step waits this long for anything that can still come. */
    private static final Duration STUCK = Duration.ofMinutes(2);

    private final ScheduledThreadPoolExecutor thread;
    private volatile OptionalLong stepBegan = OptionalLong.empty();
    private volatile boolean broken;

    public Loop(String name) {
        thread = new ScheduledThreadPoolExecutor(
                1, task -> new Thread(task, name), new ThreadPoolExecutor.DiscardPolicy());
        thread.setRemoveOnCancelPolicy(true);
        DeadThreads.add(this);
    }

    @Override
    public void execute(Runnable task) {
        thread.execute(guarded(task));
    }

    public void after(Duration delay, Runnable task) {
        var unused = schedule(delay, task);
    }

    /** As {@link #after}, for a task that may have to be cancelled. */
    public Future<?> schedule(Duration delay, Runnable task) {
        return thread.schedule(guarded(task), delay.toMillis(), MILLISECONDS);
    }

    public void every(Duration period, Runnable task) {
        var unused = thread.scheduleWithFixedDelay(guarded(task), period.toMillis(), period.toMillis(), MILLISECONDS);
    }

    /** Runs one last task, drops those that come after it, and returns when it is done. */
    public synchronized void stop(Runnable last) {
        DeadThreads.remove(this);
        if (!thread.isShutdown()) {
            Runnable stop = () -> {
                thread.shutdownNow();
                Thread.interrupted();
                last.run();
            };
            CompletableFuture.runAsync(guarded(stop), thread).join();
        }
    }

    /** False once a step has ended in an {@link Error}, and while one is stuck. Only a restart cures either. */
    public boolean alive() {
        return !broken && stepBegan.stream().noneMatch(began -> System.nanoTime() - began > STUCK.toNanos());
    }

    /** An executor would swallow the exception. */
    private Runnable guarded(Runnable task) {
        return () -> {
            stepBegan = OptionalLong.of(System.nanoTime());
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                broken = broken || e instanceof Error;
                LOG.error("A step of the {} failed", Thread.currentThread().getName(), e);
            } finally {
                stepBegan = OptionalLong.empty();
            }
        };
    }
}
