package dev.podpool.audit;

import dev.podpool.events.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks the pods that the API server shows against {@code max-pods}.
 *
 * <p>A pod that exists after its node was recorded as deleted is one of two things. If it was there well before the
 * record, podpool reported the node gone too early, which is a fault. Otherwise its create landed late. That is
 * allowed only around a fault, and only if podpool then removes the pod quickly.
 */
public final class PodAudit {
    /** How long a late pod may live while podpool is whole, and how long after a fault one may still appear. */
    static final Duration LATE_LIMIT = Duration.ofSeconds(5);

    /** How long a launcher's watch may take to show a new pod. */
    private static final Duration WATCH_DELAY = Duration.ofSeconds(1);

    private static final class SeenPod {
        final String node;
        final Instant existedBy;

        @Nullable
        Instant wentAt;

        boolean outlivedItsNode;

        boolean forgotten;

        SeenPod(String node, Instant existedBy) {
            this.node = node;
            this.existedBy = existedBy;
        }
    }

    private record Period(Instant from, Instant to) {}

    private final int maxPods;
    private final Map<String, SeenPod> byUid = new HashMap<>();
    private final Map<String, List<SeenPod>> byNode = new HashMap<>();
    private final Set<SeenPod> present = new HashSet<>();
    private final Map<String, Instant> deletedAt = new HashMap<>();
    private final Set<String> cameBack = new HashSet<>();
    private final List<Period> faults = new ArrayList<>();

    /** The pods that existed at each moment when there were too many. */
    private final List<List<SeenPod>> excesses = new ArrayList<>();

    /** The same for each pod that has appeared since one was last seen to go, however many there were. */
    private final List<List<SeenPod>> unsettled = new ArrayList<>();

    private int mostPods;

    public PodAudit(int maxPods) {
        this.maxPods = maxPods;
    }

    /** @param existedBy the earliest time at which the pod is known to have existed */
    public void appeared(String uid, String node, Instant existedBy) {
        if (byUid.containsKey(uid)) {
            return;
        }
        var pod = new SeenPod(node, existedBy);
        byUid.put(uid, pod);
        byNode.computeIfAbsent(node, id -> new ArrayList<>()).add(pod);
        present.add(pod);
        unsettled.add(new ArrayList<>(present));
    }

    /** @param when null if the pod went at some time while the API server was away */
    public void went(String uid, @Nullable Instant when) {
        SeenPod pod = byUid.get(uid);
        if (pod == null) {
            return;
        }
        present.remove(pod);
        pod.wentAt = when == null ? pod.existedBy : when;
        if (when == null) {
            // After an outage, an informer tells of the pods in its new list before those that went in the meantime.
            unsettled.forEach(pods -> pods.remove(pod));
        } else {
            settle();
        }
    }

    /** Whether the watch still shows a pod of this node. The watch may lag. */
    public boolean shows(String node) {
        return byNode.getOrDefault(node, List.of()).stream().anyMatch(present::contains);
    }

    public void nodeDeleted(Node node) {
        deletedAt.putIfAbsent(node.getId(), node.getStateSince());
    }

    /** The API server still had this pod after its node was recorded as deleted. A watch cannot prove that: it may lag. */
    public void survived(String uid) {
        SeenPod pod = byUid.get(uid);
        if (pod != null) {
            pod.outlivedItsNode = true;
        }
    }

    /**
     * podpool has reported a pod of a node that it had recorded as deleted. That alone proves no pod, since a launcher
     * that wakes from a freeze also reports those that it last saw.
     */
    public void nodeCameBack(String node) {
        cameBack.add(node);
    }

    public void fault(Instant from, Instant to) {
        faults.add(new Period(from, to));
    }

    /** podpool may have no record of the pods that exist now, so it cannot count them until it has seen them. */
    public void dataWasLost() {
        present.forEach(pod -> pod.forgotten = true);
    }

    public int mostPods() {
        settle();
        return mostPods;
    }

    public int latePods() {
        return (int) byUid.values().stream().filter(this::isLate).count();
    }

    public List<String> violations(Instant now) {
        settle();
        List<String> violations = new ArrayList<>();
        for (List<SeenPod> pods : excesses) {
            if (pods.stream().filter(pod -> !isLate(pod) && !pod.forgotten).count() > maxPods) {
                violations.add("%d pods existed at once: %s"
                        .formatted(
                                pods.size(),
                                pods.stream().map(pod -> pod.node).sorted().toList()));
            }
        }
        for (SeenPod pod : byUid.values()) {
            if (isLate(pod)) {
                judgeLate(pod, now, violations);
            } else if (pod.outlivedItsNode) {
                violations.add("node " + pod.node + " was reported gone while its pod existed");
            }
        }
        return violations;
    }

    private void judgeLate(SeenPod pod, Instant now, List<String> violations) {
        Instant end = pod.wentAt == null ? now : pod.wentAt;
        if (timeInFaults(pod.existedBy.minus(LATE_LIMIT), pod.existedBy).isZero()) {
            violations.add("a pod of node " + pod.node + " was created late, with no fault to explain it");
        }
        Duration life = Duration.between(pod.existedBy, end).minus(timeInFaults(pod.existedBy, end));
        if (life.compareTo(LATE_LIMIT) > 0) {
            violations.add("the late pod of node " + pod.node + " lived for " + life.toSeconds() + " s");
        }
    }

    private boolean isLate(SeenPod pod) {
        Instant deleted = deletedAt.get(pod.node);
        return deleted != null
                && (pod.outlivedItsNode || cameBack.contains(pod.node))
                && pod.existedBy.plus(WATCH_DELAY).isAfter(deleted);
    }

    private Duration timeInFaults(Instant from, Instant to) {
        return faults.stream()
                .map(fault -> Duration.between(
                        fault.from().isAfter(from) ? fault.from() : from,
                        fault.to().isBefore(to) ? fault.to() : to))
                .filter(overlap -> !overlap.isNegative())
                .reduce(Duration.ZERO, Duration::plus);
    }

    private void settle() {
        for (List<SeenPod> pods : unsettled) {
            mostPods = Math.max(mostPods, pods.size());
            if (pods.size() > maxPods) {
                excesses.add(pods);
            }
        }
        unsettled.clear();
    }
}
