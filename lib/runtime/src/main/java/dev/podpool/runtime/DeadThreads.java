package dev.podpool.runtime;

import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Makes the process unhealthy when any thread ends on a failure, since nobody then does that thread's job. */
final class DeadThreads {
    private static volatile boolean any;

    private DeadThreads() {}

    static void watch() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            any |= isFatal(thread, failure);
            LoggerFactory.getLogger(DeadThreads.class).error("The thread {} has failed", thread.getName(), failure);
        });
    }

    /** A pool replaces its thread, so an exception there loses one task. An {@link Error} may have broken anything. */
    static boolean isFatal(Thread thread, Throwable failure) {
        boolean pooled = thread instanceof ForkJoinWorkerThread
                || Stream.of(failure.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(ThreadPoolExecutor.class.getName()));
        return failure instanceof Error || !pooled;
    }

    static boolean any() {
        return any;
    }
}
