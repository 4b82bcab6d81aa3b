package dev.podpool.request.http;

import dev.podpool.allocator.Allocator;
import dev.podpool.allocator.Archive;
import dev.podpool.allocator.Decision;
import dev.podpool.client.Credential;
import dev.podpool.client.RequestStates;
import dev.podpool.door.AllocatorChannel;
import dev.podpool.events.ConfigActivated;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.StoredRequest;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import dev.podpool.request.history.LogsInMemory;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;

/** The real allocator with no Kafka, and a launcher that carries out each order at once. */
final class AllocatorInMemory implements AllocatorChannel, Archive {
    private final Allocator allocator = new Allocator(List.of(), this, () -> "testtest", Long.MAX_VALUE);
    private final Map<String, StoredRequest> finished = new HashMap<>();
    private final Map<String, Node> deleted = new HashMap<>();
    private final Queue<NodeStatus> reports = new ArrayDeque<>();
    private final Follower.Listener view;
    private final LogsInMemory logs;

    AllocatorInMemory(Follower.Listener view, LogsInMemory logs) {
        this.view = view;
        this.logs = logs;
        allocator.resume(now());
    }

    static String tokenOf(String nodeId) {
        return "the-token-of-" + nodeId;
    }

    @Override
    public synchronized CompletableFuture<Reply> send(SpecificRecord command) {
        Reply reply = decide(command);
        while (!reports.isEmpty()) {
            decide(reports.remove());
        }
        return CompletableFuture.completedFuture(reply);
    }

    private Reply decide(SpecificRecord event) {
        Decision decision = allocator.decide(copy(event), now());
        decision.changed().forEach(record -> publish(copy(record)));
        allocator
                .takeCapacities()
                .forEach(capacity ->
                        view.on(Topic.CAPACITY, capacity.getScope() + "/" + capacity.getName(), copy(capacity)));
        return (Reply) copy(decision.reply());
    }

    private void publish(SpecificRecord record) {
        if (record instanceof RequestStatus status) {
            logs.append(Topic.HISTORY, status.getId(), now(), status);
            view.on(Topic.REQUEST_STATUS, status.getId(), status);
        } else if (record instanceof Node node) {
            logs.append(Topic.HISTORY, node.getId(), now(), node);
            view.on(Topic.NODES, node.getId(), node);
            carryOut(node);
        } else if (record instanceof ConfigInForce config) {
            logs.append(
                    Topic.HISTORY,
                    "config",
                    now(),
                    new ConfigActivated(config.getVersion(), config.getChangedBy(), config.getDrained()));
            view.on(Topic.CONFIG, "config", config);
        } else if (record instanceof StoredRequest request
                && RequestStates.isFinished(request.getStatus().getState())) {
            finished.put(request.getStatus().getId(), request);
        }
    }

    private void carryOut(Node node) {
        var report = NodeStatus.newBuilder()
                .setNodeId(node.getId())
                .setAttempt(node.getAttempt())
                .setNamespace("ci")
                .setPod("pod-" + node.getId());
        if (node.getCredentialOrder() != null) {
            var credential = new Credential("https://cluster.example", null, false, tokenOf(node.getId()));
            report.setCredential(new SealedCredential(
                    credential.sealTo(node.getCredentialOrder().getKey()), null));
        }
        if (node.getState() == NodeState.DELETED) {
            deleted.put(node.getId(), node);
        } else if (node.getState() == NodeState.DELETING) {
            reports.add(report.setPhase(NodePhase.GONE).build());
        } else if (node.getState() == NodeState.LAUNCHING || node.getCredentialOrder() != null) {
            reports.add(report.setPhase(NodePhase.READY).build());
        }
    }

    private static Instant now() {
        return Instant.ofEpochMilli(System.currentTimeMillis());
    }

    private static SpecificRecord copy(SpecificRecord record) {
        return Events.decode(Events.encode(record));
    }

    @Override
    public Optional<StoredRequest> finishedRequest(String id) {
        return Optional.ofNullable(finished.get(id));
    }

    @Override
    public Optional<Node> deletedNode(String id) {
        return Optional.ofNullable(deleted.get(id));
    }

    @Override
    public synchronized CompletableFuture<Void> catchUp() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public boolean running() {
        return true;
    }

    @Override
    public void close() {}
}
