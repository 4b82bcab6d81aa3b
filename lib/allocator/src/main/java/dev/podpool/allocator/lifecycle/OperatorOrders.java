package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.events.Hold;
import dev.podpool.events.Node;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** What operators ask of the allocator: to hold a node, and to delete one. */
public final class OperatorOrders {
    private final BrokerClock clock;
    private final NodeBook nodes;
    private final NodeLife life;
    private final Function<String, Optional<Node>> deletedNode;

    public OperatorOrders(
            BrokerClock clock, NodeBook nodes, NodeLife life, Function<String, Optional<Node>> deletedNode) {
        this.clock = clock;
        this.nodes = nodes;
        this.life = life;
        this.deletedNode = deletedNode;
    }

    public Reply hold(NodeHeld order) {
        return ifLive(order.getNodeId(), OperatorOrders::cannotHold, node -> {
            boolean held = node.getState() == NodeState.HELD;
            if (!held
                    && node.getState() != NodeState.IN_USE
                    && !(node.getState() == NodeState.READY && Ledger.isWarm(node))) {
                return cannotHold(node);
            }
            // Holding again changes the terms, but does not restart max-hold-age.
            Instant end = nodes.holdEnd(
                    held ? node.getStateSince() : clock.now(), BrokerClock.after(clock.now(), order.getSeconds()));
            node.setHold(new Hold(order.getOwner(), order.getReason(), end));
            if (held) {
                nodes.update(node, it -> {});
            } else {
                nodes.enter(node, NodeState.HELD, "");
            }
            return Replies.done(node);
        });
    }

    public Reply delete(String id) {
        return ifLive(id, Replies::done, node -> {
            if (node.getStuck() && !nodes.catalog().hasProvider(node.getSite().getProvider())) {
                // The cluster may be gone for good. If it is not, the launcher finds what is left as a stray.
                nodes.enter(node, NodeState.DELETED, "an operator gave it up");
            } else {
                life.remove(node, "an operator deleted it");
            }
            return Replies.done(node);
        });
    }

    private Reply ifLive(String id, Function<Node, Reply> deleted, Function<Node, Reply> live) {
        Node node = nodes.find(id);
        if (node != null) {
            return live.apply(node);
        }
        return deletedNode
                .apply(id)
                .map(deleted)
                .orElseGet(() -> Replies.refused(Outcome.UNKNOWN, "there is no node " + id));
    }

    private static Reply cannotHold(Node node) {
        String state = node.getState() == NodeState.READY ? "promised to a request" : Replies.word(node.getState());
        return Replies.refused(Outcome.CONFLICT, "node " + node.getId() + " cannot be held: it is " + state);
    }
}
