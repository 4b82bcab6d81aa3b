package dev.podpool.request.history;

import dev.podpool.kafka.Topic;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Reads a topic from a point in time, at its caller's pace. It blocks, and is for one thread at a time. */
public interface LogReader extends AutoCloseable {
    /** An event, and when it was written. */
    record Entry(Instant time, SpecificRecord event) {}

    /** Opens readers. */
    @FunctionalInterface
    interface Source {
        /**
         * @param since null to skip all that has happened
         * @param keys passes the keys of the records that are worth decoding
         */
        LogReader open(Topic topic, @Nullable Instant since, Predicate<String> keys);
    }

    /** Whether some of what had happened when this was opened is still unread. */
    boolean behind();

    /** The next entries. When not {@link #behind}, it waits a while for new ones and may return none. */
    List<Entry> next();

    @Override
    void close();
}
