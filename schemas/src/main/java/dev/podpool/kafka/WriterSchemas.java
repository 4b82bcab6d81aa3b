package dev.podpool.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The schemas topic, through which a reader learns the schemas of a later release. A writer puts its schemas there
 * before it uses them. As a deserializer, this passes each value on unchanged once {@link Events} knows its schema.
 * One thread at a time may use it.
 */
public final class WriterSchemas implements Deserializer<byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(WriterSchemas.class);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Kafka kafka;
    private final TopicPartition partition;
    private final Map<String, String> published = new HashMap<>();
    private @Nullable Consumer<String, byte[]> consumer;

    /** It connects only when it meets a schema that it does not know. */
    public WriterSchemas(Kafka kafka) {
        this.kafka = kafka;
        partition = new TopicPartition(kafka.name(Topic.SCHEMAS), 0);
    }

    /** Returns when the topic has all the schemas of this release. */
    public static void publish(Kafka kafka) {
        try (var topic = new WriterSchemas(kafka)) {
            topic.readToEnd();
            Map<String, String> missing = EventTypes.ALL.stream()
                    .collect(Collectors.toMap(
                            schema -> keyOf(SchemaNormalization.parsingFingerprint64(schema)),
                            SchemaNormalization::toParsingForm));
            missing.entrySet().removeAll(topic.published.entrySet());
            if (!missing.isEmpty()) {
                topic.write(missing);
            }
        } catch (AuthorizationException e) {
            LOG.warn(
                    "To work beside another release, this needs Read and Write on the topic {}",
                    kafka.name(Topic.SCHEMAS));
        }
    }

    private void write(Map<String, String> schemas) {
        try (var producer = kafka.producer(new StringSerializer())) {
            List<Future<RecordMetadata>> sent = new ArrayList<>();
            schemas.forEach((key, json) -> sent.add(producer.send(new ProducerRecord<>(partition.topic(), key, json))));
            for (Future<RecordMetadata> record : sent) {
                record.get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public byte @Nullable [] deserialize(String topic, byte @Nullable [] value) {
        if (value != null) {
            lookUpFor(value);
        }
        return value;
    }

    /** Makes sure that {@link Events} knows the schema of this value, if the topic has it. */
    public void lookUpFor(byte[] value) {
        Events.unknownFingerprint(value).ifPresent(fingerprint -> {
            readToEnd();
            String json = published.get(keyOf(fingerprint));
            if (json != null) {
                try {
                    // It is learnt under its true fingerprint, so a wrong entry cannot pass for another schema.
                    Events.learn(new Schema.Parser().parse(json));
                } catch (AvroRuntimeException e) {
                    LOG.warn("{} in {} is not an Avro schema", keyOf(fingerprint), partition.topic());
                }
            }
        });
    }

    private void readToEnd() {
        if (consumer == null) {
            consumer = kafka.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10), new ByteArrayDeserializer());
            consumer.assign(List.of(partition));
        }
        long end = consumer.endOffsets(List.of(partition), PATIENCE).getOrDefault(partition, 0L);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (consumer.position(partition, PATIENCE) < end) {
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("Kafka has stopped sending " + partition.topic());
            }
            for (var record : consumer.poll(Duration.ofMillis(100))) {
                published.put(record.key(), record.value() == null ? null : new String(record.value(), UTF_8));
            }
        }
    }

    private static String keyOf(long fingerprint) {
        return HexFormat.of().toHexDigits(fingerprint);
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
