package dev.podpool.request.history;

import dev.podpool.kafka.Events;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads a topic of one partition with a consumer of its own. */
public final class KafkaLogReader implements LogReader {
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    /** A reader holds two fetches at most, and many readers may be open. */
    private static final int FETCH_BYTES = 256 << 10;

    private final Predicate<String> keys;
    private final KafkaConsumer<String, byte[]> consumer;
    private final TopicPartition partition;
    private final long end;
    private long position;

    public static Source of(Kafka kafka) {
        return (topic, since, keys) -> new KafkaLogReader(kafka, topic, since, keys);
    }

    private KafkaLogReader(Kafka kafka, Topic topic, @Nullable Instant since, Predicate<String> keys) {
        this.keys = keys;
        partition = new TopicPartition(kafka.name(topic), 0);
        consumer = kafka.consumer(Map.of(
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                (int) PATIENCE.toMillis(),
                ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                FETCH_BYTES,
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                100));
        try {
            consumer.assign(List.of(partition));
            end = consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
            OffsetAndTimestamp first = since == null
                    ? null
                    : consumer.offsetsForTimes(Map.of(partition, Math.max(0, since.toEpochMilli())))
                            .get(partition);
            position = first == null ? end : first.offset();
            consumer.seek(partition, position);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public boolean behind() {
        return position < end;
    }

    @Override
    public List<Entry> next() {
        var records = consumer.poll(behind() ? PATIENCE : Duration.ofSeconds(5));
        long reached = consumer.position(partition);
        if (behind() && reached == position) {
            throw new TimeoutException("Kafka has stopped sending " + partition.topic());
        }
        position = reached;
        return records.records(partition).stream()
                .filter(record -> keys.test(record.key()))
                .flatMap(record -> Events.decodeIfKnown(record.value())
                        .map(event -> new Entry(Instant.ofEpochMilli(record.timestamp()), event))
                        .stream())
                .toList();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
