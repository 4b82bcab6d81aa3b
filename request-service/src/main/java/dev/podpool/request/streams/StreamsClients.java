package dev.podpool.request.streams;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.jspecify.annotations.Nullable;

/** Streams' usual clients, with a main consumer that tells what it has fetched and when it is given the task. */
final class StreamsClients implements KafkaClientSupplier {
    private final Batch batch;
    private final Runnable onTakeOver;
    private volatile @Nullable Poll polling;

    private record Poll(Consumer<?, ?> consumer, long dueNanos) {}

    StreamsClients(Batch batch, Runnable onTakeOver) {
        this.batch = batch;
        this.onTakeOver = onTakeOver;
    }

    /** After the machine's clock has gone back, a poll lasts until it has caught up, and Streams cannot stop before. */
    void endOverduePoll() {
        Poll poll = polling;
        if (poll != null && System.nanoTime() - poll.dueNanos() > 0) {
            poll.consumer().wakeup();
        }
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
            private boolean owner;

            @Override
            public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
                ConsumerRecords<byte[], byte[]> records;
                polling = new Poll(this, System.nanoTime() + timeout.toNanos());
                try {
                    records = super.poll(timeout);
                } catch (WakeupException overdue) {
                    records = ConsumerRecords.empty();
                } finally {
                    polling = null;
                }
                batch.fetched(records);
                boolean wasOwner = owner;
                owner = !assignment().isEmpty();
                if (owner && !wasOwner) {
                    onTakeOver.run();
                }
                return records;
            }
        };
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
        return getRestoreConsumer(config);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        return Admin.create(config);
    }
}
