package dev.podpool.zuul.statsd;

import dev.podpool.door.View;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Nodepool's timers and counters, once for each launch. A node's record does not tell a launch that failed from one
 * that was called off, so the launcher's reports are followed too.
 */
final class StatsdLaunches implements Follower.Listener {
    private record Ended(Node node, String requestor) {}

    private final View view;
    private final Queue<Ended> ended = new ConcurrentLinkedQueue<>();
    private final Map<String, String> lastFault = new ConcurrentHashMap<>();

    StatsdLaunches(View view) {
        this.view = view;
    }

    @Override
    public void on(Topic topic, String key, @Nullable SpecificRecord event) {
        if (event instanceof NodeStatus seen
                && (seen.getPhase() == NodePhase.FAILED || seen.getPhase() == NodePhase.HOPELESS)) {
            lastFault.put(seen.getNodeId(), seen.getReason());
        }
    }

    void note(@Nullable Node before, Node after) {
        if (before == null ? after.getState() == NodeState.STRAY : isLaunching(before) && !isLaunching(after)) {
            String requestor = Optional.ofNullable(before == null ? null : before.getRequestId())
                    .map(id -> view.request(id)
                            .map(RequestStatus::getRequestor)
                            .filter(name -> !name.isEmpty())
                            .orElse("unknown"))
                    .orElse("NodePool:min-ready");
            ended.add(new Ended(after, requestor));
        }
    }

    /** The lines for what has ended since the last call. */
    List<String> take() {
        List<String> settled = lastFault.keySet().stream()
                .filter(id -> view.node(id).filter(StatsdLaunches::isLaunching).isEmpty())
                .toList();
        List<String> lines = new ArrayList<>();
        for (Ended next = ended.poll(); next != null; next = ended.poll()) {
            Node node = next.node();
            String provider = "provider." + StatsdGauges.path(node.getSite().getProvider()) + ".";
            String result = result(node);
            if (node.getState() == NodeState.STRAY) {
                lines.add(provider + "leaked.nodes:1|c");
            } else if (result != null) {
                long millis = Duration.between(node.getCreatedAt(), node.getStateSince())
                        .toMillis();
                for (String scope :
                        List.of("", provider, "requestor." + StatsdGauges.segment(next.requestor()) + ".")) {
                    lines.add("launch." + scope + result + ":" + millis + "|ms");
                    lines.add("launch." + scope + result + ":1|c");
                }
            }
        }
        settled.forEach(lastFault::remove);
        return lines;
    }

    private @Nullable String result(Node node) {
        String reason = node.getReason();
        if (node.getState() == NodeState.READY || node.getState() == NodeState.IN_USE) {
            return "ready";
        }
        if (!reason.equals(lastFault.get(node.getId()))) {
            return null;
        }
        if (reason.contains("exceeded quota")) {
            return "error.quota";
        }
        return reason.contains("launch-timeout") ? "error.nodepool" : "error.unknown";
    }

    private static boolean isLaunching(Node node) {
        return node.getState() == NodeState.LAUNCHING;
    }
}
