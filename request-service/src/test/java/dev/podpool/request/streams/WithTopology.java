package dev.podpool.request.streams;

import com.sun.net.httpserver.HttpServer;
import dev.podpool.client.Commands;
import dev.podpool.door.View;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The real topology and store without a broker, with a clock that the test moves and an empty schema registry. */
abstract class WithTopology {
    Instant now = Instant.parse("2027-01-01T00:00:00Z");
    HttpServer registry;
    TopologyTestDriver driver;

    /** Completing it sets off the comparison of the topics with the store. */
    final CompletableFuture<View> view = new CompletableFuture<>();

    private final Kafka kafka = Kafka.at("127.0.0.1:1");

    @BeforeEach
    void start(@TempDir Path state) throws IOException {
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.start();
        var inbox = new Inbox(
                new SchemaRegistry(
                        "http://me:a/b@c%21@127.0.0.1:" + registry.getAddress().getPort()),
                value -> {},
                new TopicSetup.TopicLimits(8 << 20));
        var properties = new Properties();
        properties.put("state.dir", state.toString());
        driver = new TopologyTestDriver(
                AllocatorService.topology(kafka, inbox, new Batch(), () -> view, new SimpleMeterRegistry()),
                properties);
    }

    @AfterEach
    void stop() {
        driver.close();
        registry.stop(0);
    }

    static NodesRequested request(String id) {
        return NodesRequested.newBuilder().setId(id).setLabels(List.of("a")).build();
    }

    void send(Topic topic, SpecificRecord event) {
        send(topic, event instanceof Tick ? "tick" : Commands.keyOf(event), Events.encode(event));
    }

    void send(Topic topic, String key, byte[] value) {
        send(topic, new TestRecord<>(key, value, now));
    }

    void send(Topic topic, TestRecord<String, byte[]> record) {
        driver.createInputTopic(kafka.name(topic), new StringSerializer(), new ByteArraySerializer())
                .pipeInput(record);
    }

    <T> Map<String, T> latest(Topic topic, Class<T> type) {
        Map<String, T> latest = new HashMap<>();
        driver.createOutputTopic(
                        kafka.name(topic),
                        new StringDeserializer(),
                        Events.serde().deserializer())
                .readKeyValuesToList()
                .forEach(record -> latest.put(record.key, type.cast(record.value)));
        return latest;
    }

    void report(String node, NodePhase phase) {
        send(
                Topic.NODE_STATUS,
                NodeStatus.newBuilder()
                        .setNodeId(node)
                        .setAttempt(1)
                        .setPhase(phase)
                        .setNamespace("ci")
                        .setPod("a-" + node)
                        .build());
    }
}
