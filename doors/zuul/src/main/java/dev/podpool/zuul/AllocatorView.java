package dev.podpool.zuul;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Capacity;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Scope;
import dev.podpool.zuul.ZuulIds.RequestKey;
import dev.podpool.zuul.ZuulIds.Round;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The little of the allocator's state that the bridge needs. A standby keeps it too, to take over at once. */
final class AllocatorView {
    private record Latest(int round, RequestStatus status) {}

    private final Map<RequestKey, Latest> requests = new HashMap<>();
    private final Set<String> heldNodes = new HashSet<>();
    private final Set<String> fullPools = new HashSet<>();

    /** A status comes both in a reply and on its topic, in either order. */
    void note(Round round, RequestStatus status) {
        requests.merge(round.key(), new Latest(round.number(), status), (known, heard) -> {
            boolean newer = heard.round() == known.round()
                    ? heard.status().getRevision() > known.status().getRevision()
                    : heard.round() > known.round();
            return newer ? heard : known;
        });
    }

    /** Returns whether that is news. */
    boolean note(Node node) {
        return node.getState() == NodeState.HELD ? heldNodes.add(node.getId()) : heldNodes.remove(node.getId());
    }

    /** Returns whether that is news. */
    boolean note(Capacity capacity) {
        return capacity.getScope() == Scope.POOL
                && (capacity.getWaiting() > 0
                        ? fullPools.add(capacity.getName())
                        : fullPools.remove(capacity.getName()));
    }

    void forgetIfFinished(RequestKey key) {
        requests.computeIfPresent(
                key, (same, latest) -> RequestStates.isFinished(latest.status().getState()) ? null : latest);
    }

    Set<RequestKey> keys() {
        return Set.copyOf(requests.keySet());
    }

    @Nullable
    RequestStatus status(RequestKey key) {
        Latest latest = requests.get(key);
        return latest == null ? null : latest.status();
    }

    boolean isHeld(String nodeId) {
        return heldNodes.contains(nodeId);
    }

    boolean isFull(Registration pool) {
        return fullPools.contains(pool.provider() + "/" + pool.pool());
    }
}
