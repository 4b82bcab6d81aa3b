package dev.podpool.testbed;

import dev.podpool.client.RequestStates;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Checks the guarantees from outside, for one namespace with one {@code max-pods}. It only watches the API server and
 * the history topic, and knows nothing of how podpool decides.
 */
public final class Auditor implements AutoCloseable {
    private final KubernetesClient cluster;
    private final String namespace;
    private final int maxPods;
    private final Follower history;
    private final SharedIndexInformer<Pod> pods;
    private final List<String> violations = new ArrayList<>();
    private final Map<String, RequestStatus> requests = new HashMap<>();
    private final Map<String, Node> liveNodes = new HashMap<>();
    private final Map<String, String> handedTo = new HashMap<>();
    private final Set<String> deletedNodes = new HashSet<>();
    private final Set<String> lateNodes = new HashSet<>();
    private final Set<String> sabotagedPods = new HashSet<>();

    /** The node of each pod that exists, by the pod's UID. */
    private final Map<String, String> podNodes = new HashMap<>();

    /** The nodes that had a pod at each moment when there were too many. */
    private final List<List<String>> excesses = new ArrayList<>();

    /** The same for each pod that has appeared since one was last seen to go, however many there were. */
    private final List<List<String>> unsettled = new ArrayList<>();

    private int mostPods;

    public Auditor(Kafka kafka, KubernetesClient cluster, String namespace, int maxPods) {
        this.cluster = cluster;
        this.namespace = namespace;
        this.maxPods = maxPods;
        history = Follower.fromStart(kafka, (topic, key, event) -> read(event), Topic.HISTORY);
        pods = cluster.pods().inNamespace(namespace).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pod pod) {
                appeared(pod);
            }

            @Override
            public void onUpdate(Pod before, Pod pod) {}

            @Override
            public void onDelete(Pod pod, boolean finalStateUnknown) {
                went(pod, finalStateUnknown);
            }
        });
    }

    private synchronized void appeared(Pod pod) {
        podNodes.put(pod.getMetadata().getUid(), pod.getMetadata().getLabels().getOrDefault("nodepool_node_id", ""));
        unsettled.add(new ArrayList<>(podNodes.values()));
    }

    /** After an outage, an informer tells of the pods in its new list before those that went in the meantime. */
    private synchronized void went(Pod pod, boolean inTheMeantime) {
        String node = podNodes.remove(pod.getMetadata().getUid());
        if (inTheMeantime) {
            unsettled.forEach(nodes -> nodes.remove(node));
        } else {
            settle();
        }
    }

    private void settle() {
        for (List<String> nodes : unsettled) {
            mostPods = Math.max(mostPods, nodes.size());
            if (nodes.size() > maxPods) {
                excesses.add(nodes);
            }
        }
        unsettled.clear();
    }

    private synchronized void read(@Nullable SpecificRecord event) {
        if (event instanceof Node node && node.getSite().getPool().equals(namespace)) {
            read(node);
        } else if (event instanceof RequestStatus status) {
            read(status);
        }
    }

    private void read(Node node) {
        if (node.getState() == NodeState.DELETED) {
            liveNodes.remove(node.getId());
            deletedNodes.add(node.getId());
        } else if (deletedNodes.contains(node.getId())) {
            liveNodes.put(node.getId(), node);
            lateNodes.add(node.getId());
            expect(
                    node.getState() == NodeState.DELETING,
                    "deleted node %s came back as %s",
                    node.getId(),
                    node.getState());
        } else if (liveNodes.put(node.getId(), node) == null) {
            expect(liveNodes.size() <= maxPods, "node %s made %d reservations", node.getId(), liveNodes.size());
        }
    }

    private void read(RequestStatus status) {
        RequestStatus before = requests.put(status.getId(), status);
        expect(
                status.getRevision() == (before == null ? 1 : before.getRevision() + 1),
                "%s skipped or repeated a status",
                status.getId());
        expect(
                before == null || !RequestStates.isFinished(before.getState()),
                "%s changed after its end",
                status.getId());
        expect(
                status.getState() != RequestState.FAILED || !status.getReason().isBlank(),
                "%s failed without a reason",
                status.getId());
        expect(
                status.getState() != RequestState.FULFILLED
                        || status.getNodes().size() == status.getLabels().size(),
                "%s got only some of its nodes",
                status.getId());
        for (GrantedNode node : status.getNodes()) {
            String holder = handedTo.computeIfAbsent(node.getId(), id -> status.getId());
            expect(holder.equals(status.getId()), "node %s went to %s and to %s", node.getId(), holder, status.getId());
            expect(
                    node.getLost() == null || sabotagedPods.contains(node.getPod()),
                    "node %s was lost in use: %s",
                    node.getId(),
                    node.getLost());
        }
    }

    /** Tells it of a pod that is about to be deleted behind podpool's back. */
    public synchronized void excuse(String pod) {
        sabotagedPods.add(pod);
    }

    /** To be called by a job just before it releases its nodes: their pods must still be there. */
    public void jobEnds(RequestStatus status) {
        for (GrantedNode node : status.getNodes()) {
            Pod pod = cluster.pods()
                    .inNamespace(namespace)
                    .withName(node.getPod())
                    .get();
            synchronized (this) {
                boolean alive = pod != null && pod.getMetadata().getDeletionTimestamp() == null;
                expect(alive || sabotagedPods.contains(node.getPod()), "pod %s went while in use", node.getPod());
            }
        }
    }

    public synchronized int mostPods() {
        settle();
        return mostPods;
    }

    /** The nodes whose pod was created after they were deleted, which is the one way that a limit may be passed. */
    public synchronized int latePods() {
        return lateNodes.size();
    }

    public synchronized Map<RequestState, Long> outcomes() {
        return requests.values().stream()
                .collect(Collectors.groupingBy(RequestStatus::getState, TreeMap::new, Collectors.counting()));
    }

    /** Waits for everything to end, once all is released, and returns each way in which a guarantee was broken. */
    public List<String> verdict(Collection<String> requestIds) {
        try {
            Installation.eventually()
                    .pollInterval(Duration.ofMillis(200))
                    .ignoreExceptions()
                    .until(() -> leftovers(requestIds).isEmpty());
        } catch (ConditionTimeoutException e) {
            List<String> left = leftovers(requestIds);
            synchronized (this) {
                violations.addAll(left);
            }
        }
        synchronized (this) {
            settle();
            for (List<String> nodes : excesses) {
                long onTime =
                        nodes.stream().filter(node -> !lateNodes.contains(node)).count();
                expect(onTime <= maxPods, "%d pods existed at once: %s", nodes.size(), nodes);
            }
            return List.copyOf(violations);
        }
    }

    private List<String> leftovers(Collection<String> requestIds) {
        List<String> left = new ArrayList<>();
        synchronized (this) {
            requestIds.stream()
                    .filter(id -> !requests.containsKey(id)
                            || !RequestStates.isFinished(requests.get(id).getState()))
                    .forEach(id -> left.add("request " + id + " never ended: " + requests.get(id)));
            liveNodes.values().forEach(node -> left.add("capacity leaked: " + node));
        }
        Stream.of(
                        cluster.pods(),
                        cluster.persistentVolumeClaims(),
                        cluster.serviceAccounts(),
                        cluster.rbac().roles(),
                        cluster.rbac().roleBindings())
                .<HasMetadata>flatMap(
                        kind -> kind.inNamespace(namespace).withLabel("podpool.dev/node").list().getItems().stream())
                .forEach(object ->
                        left.add(object.getKind() + " " + object.getMetadata().getName() + " leaked"));
        return left;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void expect(boolean holds, String violation, @Nullable Object... details) {
        if (!holds) {
            violations.add(String.format(violation, details));
        }
    }

    @Override
    public void close() {
        pods.close();
        history.close();
    }
}
