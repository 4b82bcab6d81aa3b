package dev.podpool.bench;

import dev.podpool.allocator.Allocator;
import dev.podpool.allocator.Archive;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import dev.podpool.events.Template;
import dev.podpool.kafka.Events;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;

/**
 * What a decision costs with few and with many requests waiting, across 1,000 full pools and 1,000 tenants. It covers
 * the rules and the encoding of what they return, and no Kafka.
 */
final class DecisionBench {
    private static final int POOLS = 1000;
    private static final int TENANTS = 1000;
    private static final int LIVES = 20_000;

    private final Random random = new Random(1);
    private final Allocator allocator = new Allocator(List.of(), new NoArchive(), () -> "bench", Long.MAX_VALUE);
    private final List<List<Node>> running = new ArrayList<>();
    private final Instant now = Instant.now();
    private long requests;
    private long decisions;
    private long statuses;

    private static final class NoArchive implements Archive {
        @Override
        public Optional<StoredRequest> finishedRequest(String id) {
            return Optional.empty();
        }

        @Override
        public Optional<Node> deletedNode(String id) {
            return Optional.empty();
        }
    }

    private DecisionBench(int waiting) {
        List<Pool> pools = new ArrayList<>();
        for (int i = 0; i < POOLS; i++) {
            running.add(new ArrayList<>());
            pools.add(Pool.newBuilder()
                    .setName(String.valueOf(i))
                    .setLimits(Map.of("pods", 2.0))
                    .setTemplates(List.of(Template.newBuilder()
                            .setLabel("label-" + i)
                            .setPodSpec("{}")
                            .setResources(Map.of("cores", 2.0, "ram", 2048.0))
                            .build()))
                    .build());
        }
        var provider = Provider.newBuilder().setName("k8s").setPools(pools).build();
        allocator.resume(now);
        decide(new ConfigChanged(
                0L,
                ConfigSource.APPLIED,
                Config.newBuilder().setProviders(List.of(provider)).build(),
                null));
        for (int i = 0; i < 2 * POOLS + waiting; i++) {
            request(i % POOLS);
        }
    }

    static void run(int repeats) {
        Map<Integer, Samples> micros = new TreeMap<>(Map.of(1000, new Samples(), 100_000, new Samples()));
        Map<Integer, String> rest = new HashMap<>();
        for (int round = 0; round <= repeats; round++) {
            for (var size : micros.entrySet()) {
                var bench = new DecisionBench(size.getKey());
                bench.live();
                double cost = bench.live();
                if (round > 0) {
                    size.getValue().add(cost);
                }
                System.gc();
                long heap =
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20;
                rest.put(size.getKey(), "%d MB | %.1f".formatted(heap, (double) bench.statuses / LIVES));
            }
        }
        System.out.println(
                "| Waiting | CPU microseconds a decision | Heap | Statuses per request |\n|---|---|---|---|");
        micros.forEach(
                (size, cost) -> System.out.printf("| %,d | %s | %s |%n", size, cost.withSpread(), rest.get(size)));
    }

    /** Each life is four decisions: one request ends, its pod goes, the next one's is ready, and one more arrives. */
    private double live() {
        decisions = 0;
        statuses = 0;
        Duration start = cpuTime();
        for (int i = 0; i < LIVES; i++) {
            int pool = random.nextInt(POOLS);
            Node node = running.get(pool).remove(0);
            decide(new RequestReleased(Objects.requireNonNull(node.getRequestId()), null, null));
            report(node, NodePhase.GONE);
            request(pool);
        }
        return cpuTime().minus(start).toNanos() / 1000.0 / decisions;
    }

    /** Of the whole process, so that it includes garbage collection. */
    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private void request(int pool) {
        decide(new NodesRequested(
                "r" + requests++,
                List.of("label-" + pool),
                "tenant-" + random.nextInt(TENANTS),
                200,
                0,
                null,
                86_400,
                0,
                null,
                "",
                Map.of(),
                null,
                null));
    }

    private void report(Node node, NodePhase phase) {
        // A builder would cost more than the decision that is being measured.
        var seen = new NodeStatus();
        seen.setNodeId(node.getId());
        seen.setAttempt(1);
        seen.setPhase(phase);
        seen.setReason("");
        seen.setNamespace("ci");
        decide(seen);
    }

    private void decide(SpecificRecord event) {
        decisions++;
        for (SpecificRecord record : allocator.decide(event, now).changed()) {
            var unused = Events.encode(record);
            statuses += record instanceof RequestStatus ? 1 : 0;
            if (record instanceof Node node && node.getState() == NodeState.LAUNCHING) {
                running.get(Integer.parseInt(node.getSite().getPool())).add(node);
                report(node, NodePhase.READY);
            }
        }
    }
}
