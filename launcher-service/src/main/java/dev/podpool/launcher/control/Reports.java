package dev.podpool.launcher.control;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeStatus;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Tells the allocator what was seen. */
public final class Reports implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reports.class);

    private final KafkaProducer<String, SpecificRecord> producer;
    private final String topic;
    private final MeterRegistry meters;

    public Reports(Kafka kafka, MeterRegistry meters) {
        this.meters = meters;
        topic = kafka.name(Topic.NODE_STATUS);
        // With one request in flight, reports gather into batches in a burst, and a lone one still leaves at once.
        var properties = new HashMap<>(kafka.properties());
        properties.putIfAbsent(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, "1");
        producer = new Kafka(properties, kafka.prefix()).producer();
        // A series that is born at 1 shows no increase.
        for (NodePhase phase : NodePhase.values()) {
            meters.counter("podpool.launcher.reports", "phase", phase.name().toLowerCase(Locale.ROOT));
        }
    }

    /** Fetches the topic's metadata, which the first report would otherwise wait for. */
    public void connect() {
        producer.partitionsFor(topic);
    }

    /** Tells the allocator what the nodes topic says of a node, in case one of the two has lost writes. */
    void sendRecord(Node node) {
        NodeStatus status = NodeStatus.newBuilder()
                .setNodeId(node.getId())
                .setAttempt(node.getAttempt())
                .setPhase(NodePhase.RECORDED)
                .setRecordedAs(node.getState())
                .setRun(node.getRun())
                .setSite(node.getSite())
                .setNamespace(node.getNamespace())
                .setPod(node.getPod())
                .build();
        send(status, node, () -> {});
    }

    void send(NodeStatus status, @Nullable Node node, Runnable failed) {
        Level level =
                switch (status.getPhase()) {
                    case STARTING, READY, GONE, RECORDED -> Level.DEBUG;
                    case FAILED, HOPELESS, DISRUPTED, LOST, STUCK, STRAY, TAKEN -> Level.WARN;
                };
        String phase = status.getPhase().name().toLowerCase(Locale.ROOT);
        var line = LOG.atLevel(level).addKeyValue("node", status.getNodeId());
        if (node != null && node.getRequestId() != null) {
            line = line.addKeyValue("request", node.getRequestId());
        }
        line.log("Attempt {} is {}: {}", status.getAttempt(), phase, status.getReason());
        meters.counter("podpool.launcher.reports", "phase", phase).increment();
        var unused = producer.send(new ProducerRecord<>(topic, status.getNodeId(), status), (sent, failure) -> {
            if (failure != null) {
                LOG.debug("Kafka did not take the status of node {}", status.getNodeId(), failure);
                failed.run();
            }
        });
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(1));
    }
}
