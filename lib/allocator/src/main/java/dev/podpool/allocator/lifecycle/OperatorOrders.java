package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.events.Actor;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Hold;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.Outcome;
import dev.podpool.events.Provider;
import dev.podpool.events.Reply;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What operators ask of the allocator: to hold a node, to enter one, and to delete one. */
public final class OperatorOrders {
    private final BrokerClock clock;
    private final NodeBook nodes;
    private final RequestLife life;
    private final Function<String, Optional<Node>> deletedNode;

    public OperatorOrders(
            BrokerClock clock, NodeBook nodes, RequestLife life, Function<String, Optional<Node>> deletedNode) {
        this.clock = clock;
        this.nodes = nodes;
        this.life = life;
        this.deletedNode = deletedNode;
    }

    public Reply hold(NodeHeld order) {
        return ifAllowed(order.getNodeId(), order.getBy(), order.getIfState(), OperatorOrders::cannotHold, node -> {
            boolean held = node.getState() == NodeState.HELD;
            if (!held
                    && node.getState() != NodeState.IN_USE
                    && !(node.getState() == NodeState.READY && Ledger.isWarm(node))) {
                return cannotHold(node);
            }
            int seconds = Leases.bounded(
                    order.getSeconds(),
                    order.getBy(),
                    Objects.requireNonNullElse(node.getTenant(), ""),
                    nodes.catalog().config());
            // Holding again changes the terms, but does not restart max-hold-age.
            Instant end =
                    nodes.holdEnd(held ? node.getStateSince() : clock.now(), BrokerClock.after(clock.now(), seconds));
            node.setHold(new Hold(order.getOwner(), order.getReason(), end, Authorship.isAdmin(order.getBy())));
            if (held) {
                nodes.update(node, it -> {});
            } else {
                nodes.enter(node, NodeState.HELD, "");
            }
            return Replies.done(node);
        });
    }

    /** The launcher's answer replaces the node's credential, which is why the old one goes now. */
    public Reply orderCredential(CredentialAsked question) {
        Node node = nodes.find(question.getNodeId());
        if (node == null || (node.getState() != NodeState.IN_USE && node.getState() != NodeState.HELD)) {
            return Replies.refused(Outcome.CONFLICT, "node " + question.getNodeId() + " is neither in use nor held");
        }
        String shared = nodes.catalog().config().getProviders().stream()
                .filter(provider -> provider.getName().equals(node.getSite().getProvider()))
                .findFirst()
                .map(Provider::getSharedCredentials)
                .orElse(null);
        nodes.update(node, it -> {
            it.setCredential(null);
            it.setCredentialOrder(new CredentialOrder(question.getKey(), shared));
            it.setCredentialOrdered(true);
        });
        return Replies.done(node);
    }

    public Reply delete(NodeDeletionRequested order) {
        String name = Authorship.nameOf(order.getBy());
        return ifAllowed(order.getNodeId(), order.getBy(), order.getIfState(), Replies::done, node -> {
            if (node.getStuck() && !nodes.catalog().hasProvider(node.getSite().getProvider())) {
                // The cluster may be gone for good. If it is not, the launcher finds what is left as a stray.
                nodes.enter(node, NodeState.DELETED, name + " gave it up");
            } else {
                life.withdraw(node, name + " deleted it");
            }
            return Replies.done(node);
        });
    }

    public void deleteWarmNodes(String provider) {
        nodes.all().stream()
                .filter(node ->
                        Ledger.isWarm(node) && node.getSite().getProvider().equals(provider))
                .forEach(node -> nodes.delete(node, "its provider is drained"));
    }

    private Reply ifAllowed(
            String id,
            @Nullable Actor by,
            @Nullable String seenState,
            Function<Node, Reply> deleted,
            Function<Node, Reply> live) {
        Node node = nodes.find(id);
        if (node != null) {
            Hold hold = node.getHold();
            if (hold != null && hold.getByAdmin() && !Authorship.isAdmin(by)) {
                return Replies.refused(
                        Outcome.CONFLICT, "an admin holds node " + id + ", so only an admin can change it");
            }
            return Replies.ifMovedOn("node " + id, node.getState(), seenState).orElseGet(() -> live.apply(node));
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
