package dev.podpool.runners.ci;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows a CI system's jobs for some labels. One thread calls {@link #next} again and again, also after it threw. */
public interface DemandFeed extends AutoCloseable {
    /** The number of jobs by label, and what runners have begun or finished, as of one moment. */
    record DemandNews(Map<String, Integer> jobs, List<JobReport> reports) {}

    Set<String> labels();

    /** Waits for news, and may return without any. */
    DemandNews next() throws InterruptedException;

    /** Any thread may call this to say that a runner has ended, so that a feed which polls looks again at once. */
    default void hurry() {}

    @Override
    default void close() {}
}
