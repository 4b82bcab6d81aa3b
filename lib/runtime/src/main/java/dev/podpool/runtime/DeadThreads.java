package dev.podpool.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Makes the process unhealthy when any thread ends on a failure, or any {@link Loop} is broken or stuck. */
final class DeadThreads {
    private static final Set<Loop> LOOPS = ConcurrentHashMap.newKeySet();
    private static final Set<Thread> FAILED = ConcurrentHashMap.newKeySet();
    private static volatile boolean watching;
    private static volatile boolean any;

    private DeadThreads() {}

    /** Only a process that is all podpool's calls this. Until then, no failure counts. */
    static void watch() {
        watching = true;
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            note(thread, failure);
            LoggerFactory.getLogger(DeadThreads.class).error("The thread {} has failed", thread.getName(), failure);
        });
    }

    /** Reactor reports failures here that their thread survives, so a thread counts only once it has really ended. */
    static void note(Thread thread, Throwable failure) {
        if (failure instanceof Error) {
            any = true;
        } else if (isFatal(thread, failure)) {
            FAILED.add(thread);
        }
    }

    static void add(Loop loop) {
        LOOPS.add(loop);
    }

    static void remove(Loop loop) {
        LOOPS.remove(loop);
    }

    /** A pool replaces its thread, so an exception there loses one task. An {@link Error} may have broken anything. */
    static boolean isFatal(Thread thread, Throwable failure) {
        boolean pooled = thread instanceof ForkJoinWorkerThread
                || Stream.of(failure.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(ThreadPoolExecutor.class.getName()));
        return failure instanceof Error || !pooled;
    }

    static boolean any() {
        return any
                || !FAILED.stream().allMatch(Thread::isAlive)
                || (watching && !LOOPS.stream().allMatch(Loop::alive));
    }
}
