package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.RequestState;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** What happens when a cluster or the nodes topic holds something that the allocator's records do not explain. */
final class Strays {
    private final BrokerClock clock;
    private final NodeBook nodes;
    private final RequestLife life;
    private final Function<String, Optional<Node>> deletedNode;

    Strays(BrokerClock clock, NodeBook nodes, RequestLife life, Function<String, Optional<Node>> deletedNode) {
        this.clock = clock;
        this.nodes = nodes;
        this.life = life;
        this.deletedNode = deletedNode;
    }

    static boolean isAboutRecords(NodeStatus seen) {
        return seen.getPhase() == NodePhase.STRAY
                || seen.getPhase() == NodePhase.TAKEN
                || seen.getPhase() == NodePhase.RECORDED;
    }

    /** Counts something that has no live record. Only a late arrival of a node known to be deleted goes at once. */
    void withoutRecord(NodeStatus seen) {
        if (!isAboutRecords(seen) || seen.getSite() == null) {
            return;
        }
        Node deleted = deletedNode
                .apply(seen.getNodeId())
                .filter(node -> isOfSameRun(node, seen))
                .orElse(null);
        if (deleted == null) {
            Node stray = nodes.blank(seen.getNodeId(), seen.getSite(), NodeState.STRAY);
            stray.setReason("it has no record");
            describe(stray, seen);
            nodes.add(stray);
            return;
        }
        // The tenant's use was summed up when the node was first deleted.
        deleted.setTenant(null);
        deleted.setAssignedAt(null);
        if (seen.getPhase() == NodePhase.STRAY) {
            deleted.setState(NodeState.DELETING);
            deleted.setStateSince(clock.now());
            deleted.setReason("it appeared after its node was deleted");
            deleted.setStuck(false);
            NodeLife.locate(deleted, seen);
            nodes.add(deleted);
        } else {
            nodes.republish(deleted);
        }
    }

    /** Sets a node aside if it is another job's, and sends its record again if the launcher's differs. */
    void compare(Node node, NodeStatus seen) {
        if (seen.getPhase() != NodePhase.TAKEN) {
            if (seen.getRecordedAs() != node.getState() || !isOfSameRun(node, seen)) {
                nodes.republish(node);
            }
        } else if (!isOfSameRun(node, seen)
                || seen.getAttempt() > node.getAttempt()
                || (node.getDoubtedIn() != null && node.getDoubtedIn().equals(seen.getDoubtedIn()))) {
            setAside(node, seen);
        }
    }

    /** The node becomes a stray, which is counted and left to its job. Whoever was promised it waits for another. */
    private void setAside(Node node, NodeStatus seen) {
        OpenRequest holder = life.holderOf(node);
        if (holder != null) {
            holder.stored()
                    .setNodeIds(holder.stored().getNodeIds().stream()
                            .filter(id -> !id.equals(node.getId()))
                            .toList());
            if (holder.state() != RequestState.FULFILLED) {
                life.requeue(holder, "another node of its request was taken");
            } else if (node.getState() != NodeState.DELETING) {
                life.lose(holder, node, "it no longer exists in the cluster");
            }
        }
        nodes.update(node, it -> {
            if (!isOfSameRun(it, seen)) {
                it.setSite(Objects.requireNonNullElse(seen.getSite(), it.getSite()));
                it.setLabel("");
                it.setResources(Map.of(Amounts.PODS, 1.0));
                it.setCredentialOrdered(false);
            }
            it.setState(NodeState.STRAY);
            it.setStateSince(clock.now());
            it.setReason(seen.getReason());
            it.setRequestId(null);
            it.setTenant(null);
            it.setAssignedAt(null);
            it.setCredentialOrder(null);
            it.setHold(null);
            it.setDoubtedIn(null);
            it.setStuck(false);
            describe(it, seen);
        });
    }

    private static void describe(Node stray, NodeStatus seen) {
        stray.setRun(seen.getRun());
        stray.setAttempt(seen.getAttempt());
        NodeLife.locate(stray, seen);
    }

    private static boolean isOfSameRun(Node node, NodeStatus seen) {
        return Objects.equals(node.getRun(), seen.getRun());
    }
}
