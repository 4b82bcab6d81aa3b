package dev.podpool.audit;

import dev.podpool.client.RequestStates;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks that the allocator's records, read in order, tell a story that keeps the guarantees. */
public final class RecordAudit {
    private final int maxPods;
    private final Predicate<@Nullable String> sabotaged;
    private final List<String> violations = new ArrayList<>();
    private final Map<String, RequestStatus> requests = new HashMap<>();
    private final Map<String, Node> liveNodes = new HashMap<>();
    private final Map<String, String> handedTo = new HashMap<>();
    private final Set<String> deletedNodes = new HashSet<>();

    /** @param sabotaged tells whether a pod of this name was deleted behind podpool's back */
    public RecordAudit(int maxPods, Predicate<@Nullable String> sabotaged) {
        this.maxPods = maxPods;
        this.sabotaged = sabotaged;
    }

    public boolean wasDeleted(String node) {
        return deletedNodes.contains(node);
    }

    public void read(Node node) {
        String id = node.getId();
        if (node.getState() == NodeState.DELETED) {
            liveNodes.remove(id);
            deletedNodes.add(id);
        } else if (deletedNodes.contains(id)) {
            liveNodes.put(id, node);
            expect(node.getState() == NodeState.DELETING, "deleted node %s came back as %s", id, node.getState());
        } else if (liveNodes.put(id, node) == null) {
            expect(liveNodes.size() <= maxPods, "node %s made %d reservations", id, liveNodes.size());
        }
    }

    public void read(RequestStatus status) {
        String id = status.getId();
        RequestStatus before = requests.put(id, status);
        expect(
                status.getRevision() == (before == null ? 1 : before.getRevision() + 1),
                "%s skipped or repeated a status",
                id);
        expect(before == null || !RequestStates.isFinished(before.getState()), "%s changed after its end", id);
        expect(
                status.getState() != RequestState.FAILED || !status.getReason().isBlank(),
                "%s failed without a reason",
                id);
        expect(
                status.getState() != RequestState.FULFILLED
                        || status.getNodes().size() == status.getLabels().size(),
                "%s got only some of its nodes",
                id);
        for (GrantedNode node : status.getNodes()) {
            String holder = handedTo.computeIfAbsent(node.getId(), unused -> id);
            expect(holder.equals(id), "node %s went to %s and to %s", node.getId(), holder, id);
            expect(
                    node.getLost() == null || sabotaged.test(node.getPod()),
                    "node %s was lost in use: %s",
                    node.getId(),
                    node.getLost());
        }
    }

    public Map<RequestState, Long> outcomes() {
        return requests.values().stream()
                .collect(Collectors.groupingBy(RequestStatus::getState, TreeMap::new, Collectors.counting()));
    }

    public List<Node> liveNodes() {
        return List.copyOf(liveNodes.values());
    }

    public List<RequestStatus> openRequests() {
        return requests.values().stream()
                .filter(status -> !RequestStates.isFinished(status.getState()))
                .toList();
    }

    /** What should be gone once these requests, and no others, have been released. */
    public List<String> leftovers(Collection<String> requestIds) {
        List<String> left = new ArrayList<>();
        requestIds.stream()
                .filter(id -> !requests.containsKey(id)
                        || !RequestStates.isFinished(requests.get(id).getState()))
                .forEach(id -> left.add("request " + id + " never ended: " + requests.get(id)));
        liveNodes.values().forEach(node -> left.add("capacity leaked: " + node));
        return left;
    }

    public List<String> violations() {
        return List.copyOf(violations);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void expect(boolean holds, String violation, @Nullable Object... details) {
        if (!holds) {
            violations.add(String.format(violation, details));
        }
    }
}
