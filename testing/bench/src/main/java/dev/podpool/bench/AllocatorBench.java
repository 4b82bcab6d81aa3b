package dev.podpool.bench;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Template;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.request.streams.AllocatorService;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Scratch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Whole request lives through Kafka and the allocator, with a stand-in launcher that obeys at once, all in this JVM. */
final class AllocatorBench implements AutoCloseable {
    private static final int IN_FLIGHT = 2000;
    private static final int BACKLOG = 100_000;

    private final Scratch folder = new Scratch();
    private final EmbeddedBroker broker;
    private final Kafka kafka;
    private final AllocatorService allocator;
    private final Producer<String, SpecificRecord> producer;
    private final Follower follower;
    private final Semaphore ended = new Semaphore(0);
    private final Semaphore queued = new Semaphore(0);
    private long requests;

    private AllocatorBench(Map<String, String> brokerSettings) {
        broker = new EmbeddedBroker(folder.resolve("kafka"), 0, brokerSettings);
        kafka = Kafka.at(broker.address());
        producer = kafka.producer();
        var settings = new ServiceSettings(Map.of(
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS",
                broker.address(),
                "PODPOOL_STATE_DIR",
                folder.resolve("state").toString()));
        allocator = AllocatorService.start(settings, new SimpleMeterRegistry());
        follower = Follower.fromStart(kafka, this::on, Topic.NODES, Topic.REQUEST_STATUS);
        var provider = Provider.newBuilder()
                .setName("k8s")
                .setPools(List.of(pool("open", Map.of()), pool("full", Map.of("pods", 1.0))))
                .build();
        send(
                Topic.CONFIG_CHANGES,
                "config",
                new ConfigChanged(
                        0L,
                        ConfigSource.APPLIED,
                        Config.newBuilder().setProviders(List.of(provider)).build(),
                        null));
    }

    private static Pool pool(String name, Map<String, Double> limits) {
        var template = Template.newBuilder()
                .setLabel(name)
                .setPodSpec("{" + " ".repeat(400) + "}")
                .build();
        return Pool.newBuilder()
                .setName(name)
                .setLimits(limits)
                .setTemplates(List.of(template))
                .build();
    }

    static void run(int repeats, int lives) throws InterruptedException {
        try (var bench = new AllocatorBench(Map.of())) {
            bench.livesPerSecond(lives);
            System.out.println("| Waiting | Request lives a second | Heap after |\n|---|---|---|");
            bench.row(0, repeats, lives);
            for (int i = 0; i <= BACKLOG; i++) {
                bench.request("full", "tenant-" + i % 1000);
            }
            take(bench.queued, BACKLOG);
            bench.row(BACKLOG, repeats, lives);
        }
    }

    /** What it costs that the broker in standalone flushes each write. The two brokers take turns. */
    static void costOfFlushing(int repeats, int lives) throws InterruptedException {
        try (var flushing = new AllocatorBench(Map.of());
                var caching = new AllocatorBench(Map.of(EmbeddedBroker.FLUSH_AFTER_RECORDS, "" + Long.MAX_VALUE))) {
            List<AllocatorBench> both = List.of(flushing, caching);
            List<Samples> rates = List.of(new Samples(), new Samples());
            List<Samples> waits = List.of(new Samples(), new Samples());
            for (AllocatorBench bench : both) {
                bench.livesPerSecond(lives);
            }
            for (int turn = 0; turn < 2 * repeats; turn++) {
                rates.get(turn % 2).add(both.get(turn % 2).livesPerSecond(lives));
                waits.get(turn % 2).add(both.get(turn % 2).millisToAnAnswer());
            }
            System.out.println("| Broker | One command's answer, ms | Request lives a second |\n|---|---|---|");
            for (int i = 0; i < 2; i++) {
                System.out.printf(
                        "| %s | %s | %s |%n",
                        i == 0 ? "Flushes each write" : "Does not flush",
                        waits.get(i).withSpread(),
                        rates.get(i).withSpread());
            }
        }
    }

    /** The mean over requests that are sent one at a time, and answered with one commit each. */
    private double millisToAnAnswer() {
        int commands = 200;
        try (var client = new PodpoolClient(kafka)) {
            client.request(PodpoolClient.nodes("none").build()).join();
            long start = System.nanoTime();
            for (int i = 0; i < commands; i++) {
                client.request(PodpoolClient.nodes("none").build()).join();
            }
            return Samples.millisSince(start) / commands;
        }
    }

    private void row(int waiting, int repeats, int lives) throws InterruptedException {
        var rate = new Samples();
        List<String> heaps = new ArrayList<>();
        for (int i = 0; i < repeats; i++) {
            rate.add(livesPerSecond(lives));
            System.gc();
            heaps.add(String.valueOf(
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20));
        }
        System.out.printf("| %,d | %s | %s MB |%n", waiting, rate.withSpread(), String.join(", ", heaps));
    }

    private double livesPerSecond(int lives) throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < lives + IN_FLIGHT; i++) {
            if (i >= IN_FLIGHT) {
                take(ended, 1);
            }
            if (i < lives) {
                request("open", "default");
            }
        }
        return 1000 * lives / Samples.millisSince(start);
    }

    private static void take(Semaphore count, int permits) throws InterruptedException {
        if (!count.tryAcquire(permits, 2, TimeUnit.MINUTES)) {
            throw new IllegalStateException("requests were lost");
        }
    }

    private void request(String label, String tenant) {
        String id = label + "-" + requests++;
        send(
                Topic.REQUESTS,
                id,
                new NodesRequested(
                        id, List.of(label), tenant, 200, 0, null, 86_400, 0, null, "", Map.of(), null, null));
    }

    private void on(Topic topic, String key, @Nullable SpecificRecord event) {
        if (event instanceof Node node) {
            switch (node.getState()) {
                case LAUNCHING -> report(key, NodePhase.READY);
                case DELETING -> report(key, NodePhase.GONE);
                case DELETED -> ended.release();
                default -> {}
            }
        } else if (event instanceof RequestStatus status) {
            if (key.startsWith("open") && status.getState() == RequestState.FULFILLED) {
                send(Topic.REQUESTS, key, new RequestReleased(key, null, null));
            } else if (key.startsWith("full") && status.getState() == RequestState.WAITING) {
                queued.release();
            }
        }
    }

    private void report(String node, NodePhase phase) {
        send(
                Topic.NODE_STATUS,
                node,
                NodeStatus.newBuilder()
                        .setNodeId(node)
                        .setAttempt(1)
                        .setPhase(phase)
                        .setNamespace("ci")
                        .setPod("pod-" + node)
                        .setHost("host")
                        .build());
    }

    private void send(Topic topic, String key, SpecificRecord event) {
        var unused = producer.send(new ProducerRecord<>(kafka.name(topic), key, event));
    }

    @Override
    public void close() {
        follower.close();
        producer.close();
        allocator.close();
        broker.close();
        folder.close();
    }
}
