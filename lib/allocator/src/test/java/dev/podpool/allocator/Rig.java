package dev.podpool.allocator;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.LastTick;
import dev.podpool.events.Node;
import dev.podpool.events.NodeCounter;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.StoredRequest;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Events;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** The real allocator with a store in memory and a clock that the test moves. It sees only what would be published. */
final class Rig implements Archive {
    final Map<String, Node> nodes = new LinkedHashMap<>();
    final Map<String, RequestStatus> statuses = new LinkedHashMap<>();

    /** What the last event led to. */
    List<SpecificRecord> published = List.of();

    ConfigInForce inForce;
    Instant now = Instant.parse("2027-01-01T00:00:00Z");
    Allocator allocator;

    final Map<String, PoolMemory> pools = new LinkedHashMap<>();
    private LastTick lastTick = new LastTick(Instant.EPOCH);
    final Map<String, StoredRequest> stored = new LinkedHashMap<>();
    private NodeCounter counter = new NodeCounter(0L);

    Rig() {
        restart();
    }

    Rig(Object... config) {
        this();
        configure(SampleConfigs.config(config));
    }

    void restart() {
        restart(null, record -> {});
    }

    /** With the id of a run, the allocator doubts its warm nodes. */
    void restart(String run) {
        restart(run, record -> {});
    }

    /** {@code damage} may change the records on their way out of the store. */
    void restart(String run, Consumer<SpecificRecord> damage) {
        List<SpecificRecord> live = new ArrayList<>(List.of(counter, lastTick));
        live.addAll(pools.values());
        // The store keeps a node without its launch order.
        liveNodes()
                .forEach(node -> live.add(Node.newBuilder(node).setLaunch(null).build()));
        stored.values().stream().filter(request -> !isFinished(request)).forEach(live::add);
        if (inForce != null) {
            live.add(inForce);
        }
        Collections.shuffle(live, new Random(live.size()));
        allocator =
                new Allocator(live.stream().map(Rig::copy).peek(damage).toList(), this, () -> "testtest", 512 << 20);
        take(run == null ? allocator.resume(now) : allocator.resume(now, run));
    }

    Reply send(SpecificRecord event) {
        return take(allocator.decide(copy(event), now));
    }

    private Reply take(Decision decision) {
        published = decision.changed().stream().map(Rig::copy).toList();
        for (SpecificRecord record : published) {
            if (record instanceof Node node) {
                nodes.put(node.getId(), node);
            } else if (record instanceof RequestStatus status) {
                statuses.put(status.getId(), status);
            } else if (record instanceof StoredRequest request) {
                stored.put(request.getStatus().getId(), request);
            } else if (record instanceof NodeCounter last) {
                counter = last;
            } else if (record instanceof PoolMemory pool) {
                pools.put(pool.getPool(), pool);
            } else if (record instanceof LastTick tick) {
                lastTick = tick;
            } else {
                inForce = (ConfigInForce) record;
            }
        }
        return copy(decision.reply());
    }

    Reply configure(Config config) {
        return send(new ConfigChanged(inForce == null ? 0 : inForce.getVersion(), ConfigSource.APPLIED, config, null));
    }

    Reply request(String id, String... labels) {
        return request(id, request -> {}, labels);
    }

    Reply request(String id, Consumer<NodesRequested.Builder> more, String... labels) {
        var request = NodesRequested.newBuilder().setId(id).setLabels(List.of(labels));
        more.accept(request);
        return send(request.build());
    }

    void requestAs(String tenant, String id, String... labels) {
        request(id, request -> request.setTenant(tenant), labels);
    }

    void report(Node node, NodePhase phase, String reason) {
        send(seen(node, phase, reason));
    }

    static NodeStatus seen(Node node, NodePhase phase, String reason) {
        var credential = phase == NodePhase.READY && node.getCredentialOrder() != null
                ? new SealedCredential("sealed-" + node.getId(), null)
                : null;
        String pod = node.getLabel() + "-" + node.getId() + "-" + node.getAttempt();
        return NodeStatus.newBuilder()
                .setNodeId(node.getId())
                .setAttempt(node.getAttempt())
                .setPhase(phase)
                .setReason(reason)
                .setNamespace(node.getSite().getPool())
                .setPod(pod)
                .setHost("host")
                .setCredential(credential)
                .setSite(node.getSite())
                .setRun(node.getRun())
                .setDoubtedIn(node.getDoubtedIn())
                .build();
    }

    /** Plays a launcher that carries out every order, until none is left. */
    void launcherCatchesUp() {
        for (List<Node> due = ordered(); !due.isEmpty(); due = ordered()) {
            due.forEach(
                    node -> report(node, node.getState() == NodeState.DELETING ? NodePhase.GONE : NodePhase.READY, ""));
        }
    }

    List<Node> ordered() {
        return nodes.values().stream()
                .filter(node -> node.getState() == NodeState.LAUNCHING
                        || node.getState() == NodeState.DELETING
                        || node.getCredentialOrder() != null)
                .toList();
    }

    /** Releases a request, and lets the launcher catch up. */
    void finish(String id) {
        send(new RequestReleased(id, null, null));
        launcherCatchesUp();
    }

    void pass(int seconds) {
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            send(new Tick());
        }
    }

    RequestStatus status(String id) {
        return statuses.get(id);
    }

    RequestState state(String id) {
        return status(id).getState();
    }

    List<String> requestsIn(RequestState state) {
        return statuses.values().stream()
                .filter(status -> status.getState() == state)
                .map(RequestStatus::getId)
                .toList();
    }

    List<Node> nodesIn(NodeState state) {
        return nodes.values().stream().filter(node -> node.getState() == state).toList();
    }

    List<Node> liveNodes() {
        return nodes.values().stream()
                .filter(node -> node.getState() != NodeState.DELETED)
                .toList();
    }

    /** The node that was last given to a request. */
    Node nodeOf(String id) {
        return nodes.values().stream()
                .filter(node -> id.equals(node.getRequestId()))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    @Override
    public Optional<StoredRequest> finishedRequest(String id) {
        return Optional.ofNullable(stored.get(id)).filter(Rig::isFinished).map(Rig::copy);
    }

    @Override
    public Optional<Node> deletedNode(String id) {
        return Optional.ofNullable(nodes.get(id))
                .filter(node -> node.getState() == NodeState.DELETED)
                .map(Rig::copy);
    }

    private static boolean isFinished(StoredRequest request) {
        return RequestStates.isFinished(request.getStatus().getState());
    }

    @SuppressWarnings("unchecked")
    static <T extends SpecificRecord> T copy(T record) {
        return (T) Events.decode(Events.encode(record));
    }
}
