package dev.podpool.request.streams;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/**
 * What the consumer has fetched and the allocator has not yet decided. Output is invisible until it is committed, so a
 * commit follows the last record of each fetch: at once when it is quiet, and once for hundreds of records in a burst.
 */
final class Batch {
    private final Map<String, Long> lastOffsets = new ConcurrentHashMap<>();
    private volatile long lastProgress = System.nanoTime();

    void fetched(ConsumerRecords<?, ?> records) {
        for (var partition : records.partitions()) {
            var fetched = records.records(partition);
            lastOffsets.put(partition.topic(), fetched.get(fetched.size() - 1).offset());
        }
    }

    /** For when the task starts anew: another replica may have decided what this one had fetched. */
    void forget() {
        lastOffsets.clear();
        lastProgress = System.nanoTime();
    }

    /** Notes that a record is decided, and returns whether it was the last. */
    boolean endsWith(RecordMetadata record) {
        lastOffsets.remove(record.topic(), record.offset());
        lastProgress = System.nanoTime();
        return lastOffsets.isEmpty();
    }

    /** How long ago the last record was decided, or the task started. */
    Duration idleTime() {
        return Duration.ofNanos(System.nanoTime() - lastProgress);
    }
}
