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
    private static volatile boolean watching;
    private static volatile boolean any;

    private DeadThreads() {}

    /** Only a process that is all podpool's calls this. Until then, no failure counts. */
    static void watch() {
        watching = true;
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            any |= isFatal(thread, failure);
            LoggerFactory.getLogger(DeadThreads.class).error("The thread {} has failed", thread.getName(), failure);
        });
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
        return any || (watching && !LOOPS.stream().allMatch(Loop::alive));
    }
}
