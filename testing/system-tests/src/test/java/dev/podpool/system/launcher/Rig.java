package dev.podpool.system.launcher;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.awaitility.Awaitility.await;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.launcher.LauncherService;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.core.ConditionTimeoutException;

/** An installation in which the test plays the allocator, so that it chooses what launchers are told, and when. */
final class Rig implements AutoCloseable {
    final String installation = UUID.randomUUID().toString().substring(0, 8);
    final Kubeconfig kubeconfig = new Kubeconfig();

    private final ServiceSettings settings;
    private final Kafka kafka;
    private final KafkaProducer<String, SpecificRecord> producer;
    private final Follower follower;
    private final List<NodeStatus> reports = new CopyOnWriteArrayList<>();
    private final List<LauncherService> launchers = new CopyOnWriteArrayList<>();
    private final AtomicInteger ids = new AtomicInteger();

    Rig(String broker) {
        settings = new ServiceSettings(Map.of(
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS",
                broker,
                "PODPOOL_TOPIC_PREFIX",
                installation + ".",
                "KUBECONFIG",
                kubeconfig.path.toString()));
        kafka = settings.kafka();
        TopicSetup.ensure(kafka);
        producer = kafka.producer();
        follower = Follower.fromStart(kafka, (topic, key, event) -> reports.add((NodeStatus) event), Topic.NODE_STATUS);
    }

    /** Starts a launcher with these names and values among its settings, and waits until it has caught up. */
    LauncherService start(String... environment) {
        return start(new SimpleMeterRegistry(), environment);
    }

    LauncherService start(MeterRegistry meters, String... environment) {
        ServiceSettings own = settings;
        for (int i = 0; i < environment.length; i += 2) {
            own = own.with(environment[i], environment[i + 1]);
        }
        LauncherService launcher = LauncherService.start(own, meters);
        launchers.add(launcher);
        eventually(launcher::ready);
        return launcher;
    }

    String nextId() {
        return "%010d".formatted(ids.incrementAndGet());
    }

    /** Publishes the node as it is. */
    Node order(Node node) {
        publish(Topic.NODES, node.getId(), node);
        return node;
    }

    Node order(Node node, NodeState state) {
        return order(Node.newBuilder(node)
                .setState(state)
                .setStateSince(Instant.now())
                .setLaunch(null)
                .setCredentialOrder(null)
                .build());
    }

    Node retry(Node node) {
        return order(Node.newBuilder(node)
                .setAttempt(node.getAttempt() + 1)
                .setStateSince(Instant.now())
                .build());
    }

    /** Launches the node and hands it out. */
    NodeStatus use(Node node) {
        NodeStatus ready = expect(order(node), NodePhase.READY);
        order(node, NodeState.IN_USE);
        return ready;
    }

    /** Deletes the node, and returns once it is reported gone. */
    void release(Node node) {
        expect(order(node, NodeState.DELETING), NodePhase.GONE);
    }

    void publish(Topic topic, String key, SpecificRecord event) {
        var sent = new CompletableFuture<>();
        var unused = producer.send(
                new ProducerRecord<>(kafka.name(topic), key, event), (where, failure) -> sent.complete(where));
        sent.orTimeout(1, MINUTES).join();
    }

    NodeStatus expect(Node node, NodePhase phase) {
        return expect(node, phase, "");
    }

    NodeStatus expect(Node node, NodePhase phase, String words) {
        Predicate<NodeStatus> wanted = status -> status.getPhase() == phase
                && status.getAttempt() == node.getAttempt()
                && status.getReason().contains(words);
        try {
            eventually(() -> reports(node).stream().anyMatch(wanted));
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Expected " + phase + " '" + words + "', but got " + reports(node), e);
        }
        return reports(node).stream().filter(wanted).findFirst().orElseThrow();
    }

    List<NodeStatus> reports(Node node) {
        return reports.stream()
                .filter(status -> status.getNodeId().equals(node.getId()))
                .toList();
    }

    /** What has been reported of the node, but for its reasons to wait. */
    List<NodePhase> outcomes(Node node) {
        follower.catchUp().join();
        return reports(node).stream()
                .map(NodeStatus::getPhase)
                .filter(phase -> phase != NodePhase.STARTING && phase != NodePhase.RECORDED)
                .toList();
    }

    static void eventually(Callable<Boolean> condition) {
        await().dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofSeconds(90))
                .until(condition);
    }

    /** Checks that something stays so, for longer than a launcher would take to change it. */
    static void steadily(Callable<Boolean> condition) {
        await().dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(250))
                .during(Duration.ofSeconds(2))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    @Override
    public void close() {
        launchers.forEach(LauncherService::close);
        follower.close();
        producer.close();
        kubeconfig.close();
    }
}
