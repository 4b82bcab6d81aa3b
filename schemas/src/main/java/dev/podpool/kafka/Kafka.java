package dev.podpool.kafka;

import java.util.HashMap;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Where an installation's topics are, and the source of every Kafka client, so that TLS and SASL settings reach all.
 *
 * @param properties Kafka client properties, {@code bootstrap.servers} among them
 * @param prefix what the topic names start with
 */
public record Kafka(Map<String, String> properties, String prefix) {
    public static final String DEFAULT_PREFIX = "podpool.";

    /** In place of Kafka's 100 ms, which someone would wait for a node. */
    public static final int RETRY_MILLIS = 10;

    /** For a member of a group, whose heartbeat thread also wakes this often. */
    public static final int MEMBER_RETRY_MILLIS = 50;

    /** Metrics that nobody reads slow a client's start. */
    private static final Map<String, String> CLIENT_DEFAULTS = Map.of(
            CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false",
            CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");

    public Kafka {
        var merged = new HashMap<>(CLIENT_DEFAULTS);
        merged.putAll(properties);
        properties = Map.copyOf(merged);
    }

    /** If a standalone of this user runs there, this has its login. */
    public static Kafka at(String bootstrapServers) {
        return new Kafka(
                LocalLogin.addTo(
                        Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers), System.getenv()),
                DEFAULT_PREFIX);
    }

    public String servers() {
        return properties.getOrDefault(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "");
    }

    public String name(Topic topic) {
        return prefix + topic.suffix();
    }

    public Admin admin() {
        Map<String, Object> settings = new HashMap<>(properties);
        settings.putIfAbsent(CommonClientConfigs.RETRY_BACKOFF_MS_CONFIG, RETRY_MILLIS);
        return Admin.create(settings);
    }

    /** An idempotent producer that sends at once. Its {@code send} blocks for 5 s at most. */
    public KafkaProducer<String, SpecificRecord> producer() {
        return producer(Events.serde().serializer());
    }

    <V> KafkaProducer<String, V> producer(Serializer<V> values) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        settings.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, RETRY_MILLIS);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Topic.MAX_RECORD_BYTES);
        settings.put(ProducerConfig.METADATA_MAX_IDLE_CONFIG, Integer.MAX_VALUE);
        settings.putAll(properties);
        return new KafkaProducer<>(settings, new StringSerializer(), values);
    }

    /**
     * A consumer of committed records that stores no offsets. {@link Events#decode} can read its values, also those of a
     * later release, whose schemas it looks up as they come.
     */
    public KafkaConsumer<String, byte[]> consumer(Map<String, ?> defaults) {
        return consumer(defaults, new WriterSchemas(this));
    }

    KafkaConsumer<String, byte[]> consumer(Map<String, ?> defaults, Deserializer<byte[]> values) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.putAll(properties);
        settings.putIfAbsent(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, RETRY_MILLIS);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return new KafkaConsumer<>(settings, new StringDeserializer(), values);
    }

    /** Leaves out the properties, which may hold passwords. */
    @Override
    public String toString() {
        return servers() + " (" + prefix + "*)";
    }
}
