package dev.podpool.testbed;

import dev.podpool.audit.JobAudit;
import dev.podpool.audit.JobAudit.Ending;
import dev.podpool.audit.PodAudit;
import dev.podpool.audit.RecordAudit;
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
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Checks the guarantees from outside, for one namespace with one {@code max-pods}. It only watches the API server and
 * podpool's topics and listens to the jobs, and knows nothing of how podpool decides.
 */
public final class Auditor implements AutoCloseable {
    private static final String NODE_LABEL = "podpool.dev/node";

    private final Kafka kafka;
    private final KubernetesClient cluster;
    private final String namespace;
    private final int maxPods;
    private final SharedIndexInformer<Pod> watch;
    private final PodAudit pods;
    private final JobAudit jobs = new JobAudit();

    /** Judges the history, for as long as that is whole. */
    private final RecordAudit history;

    /** The latest records: the history's, or those that were read afresh after data was lost. */
    private RecordAudit records;

    private volatile Follower follower;

    public Auditor(Kafka kafka, KubernetesClient cluster, String namespace, int maxPods) {
        this.kafka = kafka;
        this.cluster = cluster;
        this.namespace = namespace;
        this.maxPods = maxPods;
        pods = new PodAudit(maxPods);
        history = new RecordAudit(maxPods, jobs::sabotaged);
        records = history;
        watch = cluster.pods().inNamespace(namespace).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pod pod) {
                appeared(pod);
            }

            @Override
            public void onUpdate(Pod before, Pod pod) {
                // After an outage, a new pod of the same name looks like a change of the old one.
                if (!uid(before).equals(uid(pod))) {
                    went(before, null);
                    appeared(pod);
                }
            }

            @Override
            public void onDelete(Pod pod, boolean inAnOutage) {
                went(pod, inAnOutage ? null : Instant.now());
            }
        });
        follower = Follower.fromStart(kafka, (topic, key, event) -> read(event), Topic.HISTORY);
    }

    private synchronized void appeared(Pod pod) {
        // The API server rounds a creation time down to the second.
        Instant created = Instant.parse(pod.getMetadata().getCreationTimestamp());
        Instant existedBy = Collections.min(List.of(Instant.now(), created.plusSeconds(1)));
        String node = pod.getMetadata().getLabels().getOrDefault(NODE_LABEL, "");
        pods.appeared(uid(pod), node, existedBy);
        if (records == history && history.wasDeleted(node)) {
            survivors(node).forEach(pods::survived);
        }
    }

    private synchronized void went(Pod pod, @Nullable Instant when) {
        pods.went(uid(pod), when);
    }

    private synchronized void read(@Nullable SpecificRecord event) {
        if (event instanceof RequestStatus status) {
            records.read(status);
        } else if (event instanceof Node node && node.getSite().getPool().equals(namespace)) {
            // Records that are read a second time say nothing about the pods of this moment.
            if (records == history && node.getState() == NodeState.DELETED) {
                pods.nodeDeleted(node);
                survivors(node.getId()).forEach(pods::survived);
            } else if (records == history && history.wasDeleted(node.getId())) {
                pods.nodeCameBack(node.getId());
            }
            records.read(node);
        }
    }

    private List<String> survivors(String node) {
        try {
            return !pods.shows(node)
                    ? List.of()
                    : cluster.pods().inNamespace(namespace).withLabel(NODE_LABEL, node).list().getItems().stream()
                            .map(Auditor::uid)
                            .toList();
        } catch (KubernetesClientException apiServerIsAway) {
            return List.of();
        }
    }

    /** Tells it of a pod that is about to be deleted behind podpool's back. */
    public synchronized void excuse(String pod) {
        jobs.sabotage(pod);
    }

    /** Tells it of a time in which a part of podpool, or of what podpool needs, was broken. */
    public synchronized void fault(Instant from, Instant to) {
        pods.fault(from, to);
    }

    /** Tells it, while Kafka is down, that Kafka will come back with less than it had. */
    public void dataWasLost() {
        follower.close();
        synchronized (this) {
            pods.dataWasLost();
            records = new RecordAudit(maxPods, jobs::sabotaged);
        }
        follower = Follower.fromStart(kafka, (topic, key, event) -> read(event), Topic.NODES, Topic.REQUEST_STATUS);
    }

    /** To be called by a job when it is given a pod, which no other job may have had. */
    public void jobBegins(String job, String pod) {
        String uid = livingUid(pod);
        synchronized (this) {
            jobs.jobBegins(job, pod, uid);
        }
    }

    /** To be called by a job just before it releases a pod, which must still be there. */
    public void jobEnds(String job, String pod) {
        String uid = livingUid(pod);
        synchronized (this) {
            jobs.jobEnds(job, pod, uid);
        }
    }

    public void jobEnds(RequestStatus status) {
        for (GrantedNode node : status.getNodes()) {
            jobEnds(status.getId(), Objects.requireNonNull(node.getPod()));
        }
    }

    public synchronized void commandEnded(String job, Ending truth, Ending reported) {
        jobs.commandEnded(job, truth, reported);
    }

    private @Nullable String livingUid(String name) {
        Pod pod = cluster.pods().inNamespace(namespace).withName(name).get();
        return pod == null || pod.isMarkedForDeletion() ? null : uid(pod);
    }

    private static String uid(Pod pod) {
        return pod.getMetadata().getUid();
    }

    public synchronized int mostPods() {
        return pods.mostPods();
    }

    /** The pods that were created after their node was deleted, which is the one way that a limit may be passed. */
    public synchronized int latePods() {
        return pods.latePods();
    }

    public Map<RequestState, Long> outcomes() {
        return ofRecords(RecordAudit::outcomes);
    }

    public synchronized <T> T ofRecords(Function<RecordAudit, T> question) {
        return question.apply(records);
    }

    /** Waits for everything to end, once all is released, and returns each way in which a guarantee was broken. */
    public List<String> verdict(Collection<String> requestIds) {
        List<String> violations = new ArrayList<>();
        try {
            Installation.eventually()
                    .pollInterval(Duration.ofMillis(200))
                    .ignoreExceptions()
                    .until(() -> leftovers(requestIds).isEmpty());
        } catch (ConditionTimeoutException e) {
            violations.addAll(leftovers(requestIds));
        }
        synchronized (this) {
            violations.addAll(history.violations());
            violations.addAll(pods.violations(Instant.now()));
            violations.addAll(jobs.violations());
        }
        return violations;
    }

    private List<String> leftovers(Collection<String> requestIds) {
        Installation.get(follower.catchUp());
        // Lost data may have held a whole request, so then it is the requests on record that must end.
        List<String> left = ofRecords(now -> now.leftovers(
                now == history
                        ? requestIds
                        : now.openRequests().stream().map(RequestStatus::getId).toList()));
        Stream.of(
                        cluster.pods(),
                        cluster.persistentVolumeClaims(),
                        cluster.serviceAccounts(),
                        cluster.rbac().roles(),
                        cluster.rbac().roleBindings())
                .<HasMetadata>flatMap(
                        kind -> kind.inNamespace(namespace).withLabel(NODE_LABEL).list().getItems().stream())
                .forEach(object ->
                        left.add(object.getKind() + " " + object.getMetadata().getName() + " leaked"));
        return left;
    }

    @Override
    public void close() {
        watch.close();
        follower.close();
    }
}
