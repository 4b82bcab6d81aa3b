package dev.podpool.allocator;

import dev.podpool.events.Failure;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.StoredRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps of a request's life: it waits, gets all its nodes at once, is fulfilled when they are ready, and ends. */
final class RequestLife {
    private final BrokerClock clock;
    private final RequestBook requests;
    private final NodeBook nodes;
    private final WarmPool warm;
    private final Set<Ticket> unexplained = new LinkedHashSet<>();
    private final Set<Offer> resting = new LinkedHashSet<>();

    /** Null until there is a config. */
    private @Nullable Scheduler scheduler;

    RequestLife(BrokerClock clock, RequestBook requests, NodeBook nodes) {
        this.clock = clock;
        this.requests = requests;
        this.nodes = nodes;
        warm = new WarmPool(nodes);
    }

    /** Forms the line anew, after the nodes were counted under a new config. */
    void reconfigure() {
        scheduler = new Scheduler(nodes.ledger);
        resting.clear();
        warm.dropUnwanted();
        for (Ticket ticket : requests.all()) {
            ticket.lane = null;
            if (ticket.state() == RequestState.WAITING) {
                enqueue(ticket);
            } else if (ticket.state() == RequestState.LAUNCHING
                    && nodesOf(ticket).stream().anyMatch(node -> nodes.ledger.catalog.offerOf(node) == null)) {
                requeue(ticket, "its label changed");
            }
        }
    }

    /** Puts a request in line, and tells its requester why if it has to stay there. */
    void await(Ticket ticket) {
        unexplained.add(ticket);
        enqueue(ticket);
    }

    void dequeue(Ticket ticket) {
        if (scheduler != null) {
            scheduler.remove(ticket);
        }
    }

    private void enqueue(Ticket ticket) {
        if (scheduler != null) {
            scheduler.add(ticket).ifPresent(whyNot -> failWithoutPool(ticket, whyNot));
        }
    }

    /** Gives up the nodes promised to a request, and has it wait again in its old place. */
    void requeue(Ticket ticket, String why) {
        nodesOf(ticket).forEach(node -> nodes.delete(node, why));
        ticket.stored.setNodeIds(List.of());
        ticket.stored.setCredentials(Map.of());
        requests.enter(ticket, RequestState.WAITING, "");
        await(ticket);
    }

    /** As {@link #requeue}, never to return to this pool. */
    void tryElsewhere(Ticket ticket, Node failed, String why) {
        StoredRequest stored = ticket.stored;
        stored.setFailedPools(with(stored.getFailedPools(), ServingPool.nameOf(failed.getSite()), why));
        requeue(ticket, "another node of its request failed");
    }

    private void failWithoutPool(Ticket ticket, String whyNone) {
        String launches = new TreeMap<>(ticket.stored.getFailedPools())
                .entrySet().stream()
                        .map(pool -> "the launch in pool " + pool.getKey() + " failed: " + pool.getValue())
                        .collect(Collectors.joining("; "));
        if (launches.isEmpty()) {
            fail(ticket, Failure.UNSERVABLE, whyNone);
        } else {
            fail(ticket, Failure.LAUNCH, launches);
        }
    }

    /** Notes that a label failed in a pool, which may rest it there. */
    void failed(Offer offer) {
        if (offer.backOff.failed(clock.now()) && scheduler != null) {
            resting.add(offer);
            scheduler.reconsider(offer.template.getLabel());
        }
    }

    void endRests() {
        for (Offer offer : List.copyOf(resting)) {
            if (offer.backOff.end(clock.now()) && scheduler != null) {
                resting.remove(offer);
                scheduler.reconsider(offer.template.getLabel());
            }
        }
    }

    /** Ends every decision: requests get what they can, warm nodes give way to the rest, and what is left is warmed. */
    void settle() {
        if (scheduler != null) {
            boolean gaveWay;
            do {
                gaveWay = false;
                for (Limit limit : scheduler.serve(this::reserve)) {
                    gaveWay |= warm.giveWay(limit);
                }
            } while (gaveWay);
            warm.refill();
        }
        for (Ticket ticket : unexplained) {
            if (ticket.state() == RequestState.WAITING) {
                Explanations.explain(ticket, ticket.status);
                requests.publish(ticket);
            }
        }
        unexplained.clear();
    }

    private void reserve(Ticket ticket, ServingPool pool) {
        List<String> ids = new ArrayList<>();
        for (String label : ticket.request.getLabels()) {
            Offer offer = pool.offer(label);
            Node node = offer.idleCount() == 0 ? null : offer.idle().findFirst().orElseThrow();
            if (node == null) {
                node = nodes.launch(offer, ticket);
            } else {
                nodes.promise(node, offer, ticket);
            }
            ids.add(node.getId());
        }
        ticket.stored.setNodeIds(ids);
        requests.enter(ticket, RequestState.LAUNCHING, "");
        fulfilIfReady(ticket);
    }

    void keepCredential(Ticket ticket, Node node, SealedCredential credential) {
        ticket.stored.setCredentials(with(ticket.stored.getCredentials(), node.getId(), credential));
        requests.save(ticket);
    }

    void fulfilIfReady(Ticket ticket) {
        List<Node> promised = nodesOf(ticket);
        for (Node node : promised) {
            if (node.getState() != NodeState.READY || node.getCredentialOrder() != null) {
                return;
            }
        }
        ticket.status.setNodes(
                promised.stream().map(node -> handOut(node, ticket)).toList());
        ticket.stored.setCredentials(Map.of());
        ticket.status.setFulfilledAt(clock.now());
        ticket.status.setLeaseExpiresAt(BrokerClock.after(clock.now(), ticket.status.getLeaseSeconds()));
        requests.enter(ticket, RequestState.FULFILLED, "");
    }

    private GrantedNode handOut(Node node, Ticket ticket) {
        Offer offer = Objects.requireNonNull(nodes.ledger.catalog.offerOf(node));
        offer.backOff.succeeded();
        nodes.enter(node, NodeState.IN_USE, "");
        return new GrantedNode(
                node.getId(),
                node.getLabel(),
                node.getKind(),
                node.getSite(),
                Objects.requireNonNull(node.getNamespace()),
                node.getPod(),
                node.getHost(),
                offer.template.getShellType(),
                offer.template.getPythonPath(),
                offer.pool.config.getAttributes(),
                node.getResources(),
                ticket.stored.getCredentials().get(node.getId()),
                null);
    }

    /** Tells the holder that a node is gone. Its other nodes stay, since a job may still be running in them. */
    void lose(Ticket ticket, Node node, String why) {
        for (GrantedNode granted : ticket.status.getNodes()) {
            if (granted.getId().equals(node.getId())) {
                granted.setLost(why);
                granted.setCredential(null);
            }
        }
        String reason = "node " + node.getId() + " was lost: " + why;
        if (ticket.status.getNodes().stream().allMatch(granted -> granted.getLost() != null)) {
            fail(ticket, Failure.NODE_LOST, reason);
        } else {
            requests.enter(ticket, RequestState.FULFILLED, reason);
        }
    }

    void fail(Ticket ticket, Failure failure, String reason) {
        ticket.status.setFailure(failure);
        finish(ticket, RequestState.FAILED, reason);
    }

    void finish(Ticket ticket, RequestState end, String reason) {
        dequeue(ticket);
        for (Node node : nodesOf(ticket)) {
            if (node.getState() != NodeState.HELD) {
                nodes.delete(node, reason.isEmpty() ? "its request was " + Replies.word(end) : reason);
            }
        }
        ticket.stored.setCredentials(Map.of());
        ticket.status.getNodes().forEach(granted -> granted.setCredential(null));
        ticket.status.setLeaseExpiresAt(null);
        requests.enter(ticket, end, reason);
    }

    /** The unfinished request that a node is promised or handed to. One that gave the node up does not count. */
    @Nullable
    Ticket holderOf(Node node) {
        Ticket ticket = requests.find(node.getRequestId());
        return ticket != null && ticket.stored.getNodeIds().contains(node.getId()) ? ticket : null;
    }

    private List<Node> nodesOf(Ticket ticket) {
        List<Node> found = new ArrayList<>();
        for (String id : ticket.stored.getNodeIds()) {
            Node node = nodes.find(id);
            if (node != null) {
                found.add(node);
            }
        }
        return found;
    }

    private static <V> Map<String, V> with(Map<String, V> map, String key, V value) {
        Map<String, V> more = new HashMap<>(map);
        more.put(key, value);
        return more;
    }
}
