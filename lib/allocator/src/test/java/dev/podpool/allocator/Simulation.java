package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.cores;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.poolOf;
import static dev.podpool.allocator.SampleConfigs.provider;
import static dev.podpool.allocator.SampleConfigs.template;
import static dev.podpool.allocator.SampleConfigs.tenant;
import static dev.podpool.events.RequestState.FULFILLED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.RequestStates;
import dev.podpool.client.SealingKey;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Label;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Pool;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.Provider;
import dev.podpool.events.QuotaRefusal;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.events.Template;
import dev.podpool.events.Tick;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** Drives the real allocator through one random bad day, which the seed decides, and then lets everything finish. */
final class Simulation {
    private static final List<String> LABELS = List.of("a", "b", "c", "d");
    private static final List<String> TENANTS = List.of("red", "green", "blue");
    private static final String KEY = SealingKey.generate().publicKey();

    private final Random random;
    private final Consumer<SpecificRecord> onEvent;
    private final Consumer<SpecificRecord> onRestore;
    private final boolean withQuotas;

    /** On such a day all ask for the same thing under a steady config, so the order of service decides everything. */
    private final boolean crowded;

    private final Rig rig = new Rig();
    private final Guarantees guarantees = new Guarantees(rig);
    private final ServiceOrder order = new ServiceOrder(rig);

    /** It gets the same events and is never restarted. */
    private final Rig twin = new Rig();

    /** Everything sent so far. Any of it may arrive again, late. */
    private final List<SpecificRecord> sent = new ArrayList<>();

    private Config config = config();

    /** The consumers can plant a fault, by changing the events or stored records that the allocator gets. */
    Simulation(long seed, Consumer<SpecificRecord> onEvent, Consumer<SpecificRecord> onRestore) {
        random = new Random(seed);
        this.onEvent = onEvent;
        this.onRestore = onRestore;
        withQuotas = seed % 2 == 0;
        crowded = seed % 3 == 0;
    }

    void run(int steps) {
        for (int i = 0; i < steps; i++) {
            step(i);
        }
        reconfigure(1);
        // The grace of requests that the last config cannot serve runs out.
        IntStream.range(0, 31).forEach(i -> tick(2));
        drain();
        guarantees.nothingLeaks();
    }

    private void step(int number) {
        int dice = random.nextInt(100);
        if ((dice < 2 && !crowded) || (rig.inForce == null && dice < 20)) {
            reconfigure(random.nextInt(4) == 0 ? 0 : 1);
        } else if (dice < 4) {
            rig.restart(null, onRestore);
            assertThat(visible(rig)).as("a restart changed records").isEmpty();
        } else if (dice < 28) {
            send(request("r" + number));
        } else if (dice < 62) {
            any(rig.ordered(), this::carryOut);
        } else if (dice < (crowded ? 68 : 77)) {
            any(unfinished(), id -> send(new RequestReleased(id, null, null)));
        } else if (dice < 80) {
            any(unfinished(), id -> send(new PriorityRevised(id, 100 * random.nextInt(3), random.nextInt(3), null)));
        } else if (dice < 82) {
            any(
                    unfinished(),
                    id -> send(random.nextBoolean() ? new LeaseRenewed(id, null, null) : new StatusAsked(id)));
        } else if (dice < 87) {
            any(
                    rig.liveNodes(),
                    node -> send(pick(List.of(
                            Rig.seen(node, NodePhase.LOST, "evicted"),
                            Rig.seen(node, NodePhase.STRAY, ""),
                            new NodeHeld(node.getId(), "ops", "", 1 + random.nextInt(20), null, null),
                            new NodeDeletionRequested(node.getId(), null, null)))));
        } else if (dice < 93) {
            any(List.copyOf(sent), this::send);
        } else {
            tick(random.nextInt(6) == 0 ? pick(List.of(60, 60, 200, -90)) : 1);
        }
    }

    /** With no more faults, and every job ending, the line must empty. Only a learned quota may need ticks. */
    private void drain() {
        rig.nodesIn(NodeState.HELD).forEach(node -> send(new NodeDeletionRequested(node.getId(), null, null)));
        for (int round = 0; !unfinished().isEmpty() || !rig.ordered().isEmpty(); round++) {
            assertThat(round)
                    .as(
                            "rounds, with %s unfinished",
                            unfinished().stream().map(rig::status).toList())
                    .isLessThan(1000);
            rig.ordered()
                    .forEach(node -> send(Rig.seen(
                            node, node.getState() == NodeState.DELETING ? NodePhase.GONE : NodePhase.READY, "")));
            if (withQuotas) {
                tick(2);
            }
            rig.requestsIn(FULFILLED).forEach(id -> send(new RequestReleased(id, null, null)));
        }
    }

    private void carryOut(Node node) {
        NodePhase phase = node.getState() == NodeState.DELETING
                ? random.nextInt(10) == 0 ? NodePhase.STUCK : NodePhase.GONE
                : random.nextInt(4) > 0
                        ? NodePhase.READY
                        : pick(List.of(NodePhase.STARTING, NodePhase.FAILED, NodePhase.HOPELESS, NodePhase.DISRUPTED));
        NodeStatus seen = Rig.seen(node, phase, "because " + phase);
        int dice = phase == NodePhase.STARTING ? random.nextInt(4) : -1;
        if (dice == 0) {
            seen.setHost(null);
        } else if (dice == 1) {
            seen.setResources(cores(pick(List.of(0.5, 1.0))));
        } else if (dice > 1 && withQuotas) {
            double hard = random.nextInt(5);
            seen.setQuota(new QuotaRefusal("quota", pick(List.of("pods", "cores")), 1.0, hard, hard));
        }
        send(seen);
    }

    private NodesRequested request(String id) {
        if (crowded) {
            return NodesRequested.newBuilder()
                    .setId(id)
                    .setLabels(List.of("a"))
                    .setTenant(pick(TENANTS))
                    .setRelativePriority(random.nextInt(3) - 1)
                    .build();
        }
        return NodesRequested.newBuilder()
                .setId(id)
                .setLabels(Stream.generate(() -> pick(LABELS))
                        .limit(pick(List.of(1, 1, 1, 2, 3)))
                        .toList())
                .setTenant(pick(TENANTS))
                .setPriority(pick(List.of(100, 200, 200)))
                .setRelativePriority(pick(List.of(0, 0, -1, 1)))
                .setProvider(random.nextInt(5) == 0 ? "provider-" + random.nextInt(3) : null)
                .setLeaseSeconds(pick(List.of(0, 5, 600)))
                .setMaxWaitSeconds(pick(List.of(0, 0, 0, 10)))
                .setCredentialKey(random.nextBoolean() ? KEY : null)
                .build();
    }

    /** A least limit of 0 drains some pools. */
    private void reconfigure(int leastLimit) {
        List<Object> parts = new ArrayList<>();
        for (int p = random.nextInt(2); p >= 0; p--) {
            Provider provider = provider(
                    "provider-" + p,
                    limits(leastLimit),
                    IntStream.rangeClosed(0, random.nextInt(3))
                            .mapToObj(this::randomPool)
                            .toArray(Pool[]::new));
            provider.setLaunchRetries(random.nextInt(3));
            provider.setMaxConcurrency(random.nextInt(4) == 0 ? Integer.valueOf(1 + random.nextInt(3)) : null);
            parts.add(provider);
        }
        TENANTS.stream().skip(1).forEach(name -> parts.add(tenant(name, 1.0 + random.nextInt(3), limits(1))));
        LABELS.forEach(name -> parts.add(new Label(name, pick(List.of(0, 0, 1, 3)), pick(List.of(0, 15)))));
        config = config(parts.toArray());
        long version = rig.inForce == null ? 0 : rig.inForce.getVersion();
        send(new ConfigChanged(version, ConfigSource.APPLIED, config, null));
    }

    private Pool randomPool(int number) {
        Template[] templates = LABELS.stream()
                .filter(label -> random.nextInt(6) > 0)
                .map(label -> template(
                        label,
                        switch (label) {
                            case "a" -> Map.of();
                            case "b" -> Map.of("gpu", 1.0);
                            default -> cores(pick(List.of(0.5, 0.5, 0.5, 2.0)));
                        }))
                .toArray(Template[]::new);
        Pool pool = poolOf("pool-" + number, limits(1), templates);
        pool.setPriority(random.nextInt(2));
        return pool;
    }

    private Map<String, Double> limits(int least) {
        if (crowded) {
            return Map.of("pods", 4.0 + random.nextInt(5));
        }
        Map<String, Double> limits = new HashMap<>();
        for (String resource : List.of("pods", "pods", "cores", "gpu")) {
            if (random.nextBoolean()) {
                limits.put(resource, (double) least + random.nextInt(5));
            }
        }
        return limits;
    }

    private void tick(int seconds) {
        rig.now = rig.now.plusSeconds(seconds);
        send(new Tick());
    }

    private void send(SpecificRecord event) {
        if (!(event instanceof Tick)) {
            sent.add(event);
        }
        SpecificRecord received = Rig.copy(event);
        onEvent.accept(received);
        twin.now = rig.now;
        Reply reply = rig.send(received);
        Reply twinsReply = twin.send(received);
        if (!reply.equals(twinsReply) || !visible(rig).equals(visible(twin))) {
            throw new AssertionError("a restart changed the decision on %s:%n%s %s%n%s %s"
                    .formatted(event, reply, visible(rig), twinsReply, visible(twin)));
        }
        guarantees.check(config, event);
        order.check(config, event);
    }

    private static Map<String, SpecificRecord> visible(Rig rig) {
        Map<String, SpecificRecord> records = new TreeMap<>();
        rig.published.stream()
                .filter(record -> record instanceof Node || record instanceof RequestStatus)
                .forEach(record -> records.put(record.get(0).toString(), record));
        return records;
    }

    private List<String> unfinished() {
        return rig.statuses.values().stream()
                .filter(status -> !RequestStates.isFinished(status.getState()))
                .map(RequestStatus::getId)
                .toList();
    }

    private <T> void any(List<T> items, Consumer<T> action) {
        if (!items.isEmpty()) {
            action.accept(pick(items));
        }
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}
