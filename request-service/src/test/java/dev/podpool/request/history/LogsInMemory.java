package dev.podpool.request.history;

import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;

/** Topics in a list. */
public final class LogsInMemory implements LogReader.Source {
    @SuppressWarnings("ArrayRecordComponent")
    private record Stored(Topic topic, String key, Instant time, byte[] value) {}

    private final List<Stored> records = new ArrayList<>();

    public synchronized void append(Topic topic, String key, Instant time, SpecificRecord event) {
        records.add(new Stored(topic, key, time, Events.encode(event)));
        notifyAll();
    }

    /** As when the topic's retention has passed. */
    public synchronized void expire(Topic topic) {
        records.removeIf(stored -> stored.topic() == topic);
    }

    @Override
    public synchronized LogReader open(Topic topic, Instant since, Predicate<String> keys) {
        int end = records.size();
        return new LogReader() {
            private int position = since == null ? end : 0;

            @Override
            public boolean behind() {
                return position < end;
            }

            @Override
            public List<Entry> next() {
                List<Stored> fresh = from(position);
                position += fresh.size();
                return fresh.stream()
                        .filter(stored -> stored.topic() == topic
                                && keys.test(stored.key())
                                && (since == null || !stored.time().isBefore(since)))
                        .map(stored -> new Entry(stored.time(), Events.decode(stored.value())))
                        .toList();
            }

            @Override
            public void close() {}
        };
    }

    @SuppressWarnings("WaitNotInLoop") // A reader may return nothing.
    private synchronized List<Stored> from(int position) {
        try {
            if (position == records.size()) {
                wait(500);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return List.copyOf(records.subList(position, records.size()));
    }
}
