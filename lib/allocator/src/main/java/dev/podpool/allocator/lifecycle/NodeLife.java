package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.events.Launch;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.RequestState;
import dev.podpool.events.SealedCredential;
import java.time.Duration;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the launcher's reports and time do to a node. A late or repeated report changes nothing. */
public final class NodeLife {
    /** A warm node that dies later than this was sound, so its death says nothing about its label. */
    private static final Duration INFANCY = Duration.ofMinutes(1);

    private final BrokerClock clock;
    private final NodeBook nodes;
    private final RequestBook requests;
    private final RequestLife life;
    private final Dispatcher dispatcher;
    private final Strays strays;
    private final ClusterLimits clusterLimits;

    public NodeLife(
            BrokerClock clock,
            NodeBook nodes,
            RequestBook requests,
            RequestLife life,
            Dispatcher dispatcher,
            Function<String, Optional<Node>> deletedNode) {

        this.clock = clock;
        this.nodes = nodes;
        this.requests = requests;
        this.life = life;
        this.dispatcher = dispatcher;
        strays = new Strays(clock, nodes, life, deletedNode);
        clusterLimits = new ClusterLimits(clock, nodes, life, dispatcher);
    }

    public void observe(NodeStatus seen) {
        Node node = nodes.find(seen.getNodeId());
        if (node == null) {
            strays.withoutRecord(seen);
        } else if (Strays.isAboutRecords(seen)) {
            strays.compare(node, seen);
        } else if (seen.getRun() != null && !seen.getRun().equals(node.getRun())) {
            // The report is about an earlier node of this id, whose record was lost.
            return;
        } else if (node.getState() == NodeState.DELETING) {
            observeDeleting(node, seen);
        } else if (seen.getAttempt() == node.getAttempt() && !answersCredentialAsked(node, seen)) {
            switch (seen.getPhase()) {
                case STARTING -> starting(node, seen);
                case READY -> ready(node, seen);
                case FAILED, HOPELESS -> attemptEnded(node, seen);
                case DISRUPTED -> disrupted(node, seen);
                case LOST -> lost(node, seen);
                case STUCK, GONE, STRAY, TAKEN, RECORDED -> {}
            }
        }
    }

    private void observeDeleting(Node node, NodeStatus seen) {
        if (seen.getPhase() == NodePhase.GONE) {
            nodes.enter(node, NodeState.DELETED, node.getReason());
        } else if (seen.getPhase() == NodePhase.STUCK && !node.getStuck()) {
            nodes.update(node, it -> {
                it.setStuck(true);
                it.setReason(seen.getReason());
            });
        }
    }

    private void starting(Node node, NodeStatus seen) {
        if (node.getState() == NodeState.LAUNCHING && clusterLimits.endsLaunch(node, seen)) {
            return;
        }
        boolean placed = !Objects.equals(seen.getHost(), node.getHost());
        if (isAwaited(node) && (placed || !seen.getReason().equals(node.getReason()))) {
            nodes.update(node, it -> {
                locate(it, seen);
                it.setReason(seen.getReason());
            });
            tellHolder(node, seen.getReason());
        }
    }

    /** A node that a job or a hold has is kept even if it can get no new credential. */
    private boolean answersCredentialAsked(Node node, NodeStatus seen) {
        boolean handedOut = node.getState() == NodeState.IN_USE || node.getState() == NodeState.HELD;
        if (handedOut
                && node.getCredentialOrder() != null
                && (seen.getCredential() != null || seen.getPhase() == NodePhase.HOPELESS)) {
            nodes.update(node, it -> {
                it.setCredentialOrder(null);
                it.setCredential(seen.getCredential());
                it.setReason(seen.getReason());
            });
            return true;
        }
        return false;
    }

    private void ready(Node node, NodeStatus seen) {
        OpenRequest holder = life.holderOf(node);
        SealedCredential credential = seen.getCredential();
        if (node.getDoubtedIn() != null && node.getDoubtedIn().equals(seen.getDoubtedIn())) {
            nodes.update(node, it -> it.setDoubtedIn(null));
        }
        if (node.getState() == NodeState.LAUNCHING) {
            if (clusterLimits.endsLaunch(node, seen)) {
                return;
            }
            locate(node, seen);
            nodes.enter(node, NodeState.READY, "");
            if (holder == null) {
                retireOutgoing(node.getLabel());
            }
            dispatcher.succeeded(Objects.requireNonNull(nodes.catalog().offerOf(node)), false);
        }
        if (holder != null && holder.state() == RequestState.LAUNCHING) {
            if (credential != null && node.getCredentialOrder() != null) {
                nodes.update(node, it -> it.setCredentialOrder(null));
                life.keepCredential(holder, node, credential);
            }
            life.fulfilIfReady(holder);
        }
    }

    /** A cordon is no fault of the label's. A ready node that has been promised meanwhile stays unless it is lost. */
    private void disrupted(Node node, NodeStatus seen) {
        if (node.getState() == NodeState.LAUNCHING) {
            attemptEnded(node, seen);
        } else if (Ledger.isWarm(node)) {
            nodes.delete(node, seen.getReason());
        }
    }

    private void attemptEnded(Node node, NodeStatus seen) {
        if (!isAwaited(node)) {
            return;
        }
        Offer offer = Objects.requireNonNull(nodes.catalog().offerOf(node));
        int failures = node.getFailures() + (seen.getPhase() == NodePhase.DISRUPTED ? 0 : 1);
        boolean retry = node.getState() == NodeState.LAUNCHING
                && seen.getPhase() != NodePhase.HOPELESS
                && failures <= offer.pool().provider().getLaunchRetries()
                && node.getAttempt() - failures <= RequestLife.MAX_DISRUPTIONS;
        if (retry) {
            String reason = "trying again after: " + seen.getReason();
            node.setAttempt(node.getAttempt() + 1);
            node.setFailures(failures);
            nodes.enter(node, NodeState.LAUNCHING, reason);
            tellHolder(node, reason);
            return;
        }
        OpenRequest holder = life.holderOf(node);
        dispatcher.failed(offer, node.getState() != NodeState.LAUNCHING, seen.getReason());
        nodes.delete(node, seen.getReason());
        if (holder != null) {
            life.tryElsewhere(holder, node, seen.getReason());
        }
    }

    private void lost(Node node, NodeStatus seen) {
        Offer offer = nodes.catalog().offerOf(node);
        boolean young = node.getState() == NodeState.READY
                && clock.now().isBefore(node.getStateSince().plus(INFANCY));
        if (offer != null && (young || node.getState() == NodeState.LAUNCHING)) {
            dispatcher.failed(offer, young, seen.getReason());
        }
        life.withdraw(node, seen.getReason());
    }

    public void expire() {
        // Moves come last, because each one ends with a round of admissions.
        for (Node node : nodes.due().stream()
                .sorted(Comparator.comparing(due -> due.getState() == NodeState.LAUNCHING))
                .toList()) {
            if (node.getState() == NodeState.LAUNCHING) {
                clusterLimits.moveIfPossible(node);
            } else if (node.getState() == NodeState.READY && canReplaceFirst(node)) {
                nodes.update(node, it -> it.setOutgoing(true));
                nodes.launch(Objects.requireNonNull(nodes.catalog().offerOf(node)), null);
            } else if (node.getState() == NodeState.HELD && life.holderOf(node) != null) {
                nodes.enter(node, NodeState.IN_USE, "");
            } else {
                nodes.delete(
                        node,
                        switch (node.getState()) {
                            case HELD -> "its hold ended";
                            case STRAY -> "it has had no record for " + NodeBook.STRAY_LIFE.toHours() + " hours";
                            default -> "it passed max-ready-age";
                        });
            }
        }
    }

    private boolean canReplaceFirst(Node aged) {
        Offer offer = nodes.catalog().offerOf(aged);
        return Ledger.isWarm(aged)
                && !aged.getOutgoing()
                && offer != null
                && dispatcher.warmPolicy().hasSpareRoom(offer);
    }

    /** A warm node that has got ready takes the place of one that has passed max-ready-age. */
    private void retireOutgoing(String label) {
        nodes.catalog().offersOf(label).stream()
                .flatMap(offer -> offer.outgoing().stream())
                .findFirst()
                .map(nodes::find)
                .ifPresent(aged -> nodes.delete(aged, "it passed max-ready-age"));
    }

    /** What the launcher needs beside the record. It is derived when the record goes out, to keep the store small. */
    public @Nullable Launch launchOf(Node node) {
        if (node.getState() != NodeState.LAUNCHING) {
            return null;
        }
        Offer offer = Objects.requireNonNull(nodes.catalog().offerOf(node));
        OpenRequest holder = offer.template().getDynamicLabels().isEmpty() ? null : life.holderOf(node);
        return new Launch(
                offer.template(),
                offer.pool().provider().getLaunchTimeoutSeconds(),
                offer.pool().config().getNamespaceNodeSelector(),
                holder == null ? null : holder.asked(),
                nodes.catalog().limitsSize(offer.pool()));
    }

    /** Whether the launcher still owes it a pod or a credential. */
    static boolean isAwaited(Node node) {
        return node.getState() == NodeState.LAUNCHING
                || (node.getState() == NodeState.READY && node.getCredentialOrder() != null);
    }

    private void tellHolder(Node node, String reason) {
        OpenRequest holder = life.holderOf(node);
        if (holder != null && !holder.status().getReason().equals(reason)) {
            requests.enter(holder, RequestState.LAUNCHING, reason);
        }
    }

    static void locate(Node node, NodeStatus seen) {
        node.setNamespace(seen.getNamespace());
        node.setPod(seen.getPod());
        node.setHost(seen.getHost());
        node.setContainer(seen.getContainer());
        node.setRestarts(seen.getRestarts());
    }
}
