package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.policy.QuotaPolicy;
import dev.podpool.events.Node;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.QuotaRefusal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What happens to a launch that a cluster has no room for: its request goes back in line, and loses nothing by it. */
final class ClusterLimits {
    /** A request moves for lack of a host only so often, so that two full clusters cannot pass it around for ever. */
    private static final int MOST_MOVES = 3;

    private final BrokerClock clock;
    private final NodeBook nodes;
    private final RequestLife life;
    private final Dispatcher dispatcher;

    ClusterLimits(BrokerClock clock, NodeBook nodes, RequestLife life, Dispatcher dispatcher) {
        this.clock = clock;
        this.nodes = nodes;
        this.life = life;
        this.dispatcher = dispatcher;
    }

    /** Learns from a report on a launching node, and returns whether that ends the launch. */
    boolean endsLaunch(Node node, NodeStatus seen) {
        Offer offer = Objects.requireNonNull(nodes.catalog().offerOf(node));
        Map<String, Double> reserved = seen.getResources();
        QuotaRefusal refusal = seen.getQuota();
        if (reserved != null) {
            boolean wasLearned = !node.getResources().equals(offer.declared());
            if (dispatcher.memory().sizes().admitted(offer, reserved, clock.now())) {
                dispatcher.recountLater();
            }
            if (!Amounts.larger(node.getResources(), reserved).equals(node.getResources())) {
                OpenRequest holder = life.holderOf(node);
                if (wasLearned) {
                    // Pods that keep growing must not be tried for ever.
                    dispatcher.failed(offer, false, seen.getReason());
                    life.withdraw(node, seen.getReason());
                } else {
                    nodes.delete(node, seen.getReason());
                    if (holder != null) {
                        life.requeue(holder, "another node of its request is larger than was reserved");
                    }
                }
                return true;
            }
        }
        if (refusal != null) {
            refused(node, offer, refusal, seen.getReason());
        }
        return refusal != null;
    }

    private void refused(Node node, Offer offer, QuotaRefusal refusal, String reason) {
        OpenRequest holder = life.holderOf(node);
        Optional<String> never = QuotaPolicy.whyNeverFits(
                refusal,
                offer,
                holder == null ? List.of(offer.label()) : holder.asked().getLabels());
        if (never.isPresent() && refusal.getRequested() > refusal.getHard()) {
            // A node that is too large for the quota tells nothing of how full the quota is.
            dispatcher.failed(offer, false, never.get());
        } else {
            dispatcher.apply(dispatcher.memory().quotas().refused(refusal, offer, nodes.catalog(), clock.now()));
        }
        nodes.delete(node, reason);
        if (holder != null && never.isPresent()) {
            life.tryElsewhere(holder, node, never.get());
        } else if (holder != null) {
            life.requeue(holder, "a quota refused another node of its request");
        }
    }

    /** Gives up a pod that has been without a host for {@code pending-timeout}, if another pool has room now. */
    void moveIfPossible(Node node) {
        Offer offer = Objects.requireNonNull(nodes.catalog().offerOf(node));
        OpenRequest holder = life.holderOf(node);
        boolean roomElsewhere = holder == null
                ? nodes.catalog().offersOf(offer.label()).stream()
                        .anyMatch(other ->
                                !other.equals(offer) && dispatcher.warmPolicy().hasSpareRoom(other))
                : holder.stored().getDisruptions() < MOST_MOVES
                        && life.queue()
                                .fitsElsewhere(
                                        holder.stored(),
                                        offer.pool(),
                                        dispatcher.memory().backOff()::isResting);
        if (roomElsewhere) {
            String reason = "no host took it within the pending-timeout: " + node.getReason();
            dispatcher.memory().backOff().lacksHost(offer, reason, clock.now());
            life.queue().reconsider(offer.label());
            life.withdraw(node, reason);
            // The next pod without a host must see that this one has taken the room.
            dispatcher.settle();
        }
    }
}
