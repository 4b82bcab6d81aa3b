package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.ledger.ServingPool;
import dev.podpool.allocator.queue.RequestQueue;
import dev.podpool.events.Failure;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.StoredRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps of a request's life: it waits, gets all its nodes at once, is fulfilled when they are ready, and ends. */
public final class RequestLife {
    /** Evictions spend no retries, but a cluster that evicts everything must not keep a request going for ever. */
    static final int MAX_DISRUPTIONS = 10;

    private final BrokerClock clock;
    private final RequestBook requests;
    private final NodeBook nodes;
    private final Set<OpenRequest> unexplained = new LinkedHashSet<>();
    private Consumer<Offer> onHandOut = offer -> {};
    private RequestQueue queue;
    private boolean configured;

    public RequestLife(BrokerClock clock, RequestBook requests, NodeBook nodes) {
        this.clock = clock;
        this.requests = requests;
        this.nodes = nodes;
        queue = new RequestQueue(nodes.ledger(), offer -> false, requests::nextSequence);
    }

    RequestQueue queue() {
        return queue;
    }

    void onHandOut(Consumer<Offer> listener) {
        onHandOut = listener;
    }

    /** Puts the waiting requests into a new queue, and with them those that are launching what it no longer offers. */
    void reform(RequestQueue empty, boolean withGrace) {
        queue = empty;
        configured = true;
        for (OpenRequest open : requests.all()) {
            if (open.state() == RequestState.LAUNCHING
                    && !nodesOf(open).stream().allMatch(node -> isOffered(node, open))) {
                giveUpNodes(open, "its label changed");
                unexplained.add(open);
            }
            if (open.state() == RequestState.WAITING) {
                enqueue(open, withGrace);
            }
        }
    }

    private boolean isOffered(Node node, OpenRequest open) {
        Offer offer = nodes.catalog().offerOf(node);
        return offer != null && offer.isOpenTo(open.status().getTenant());
    }

    /** Puts a request in line, and tells its requester why if it has to stay there. */
    void await(OpenRequest open) {
        unexplained.add(open);
        enqueue(open, false);
    }

    private void enqueue(OpenRequest open, boolean withGrace) {
        if (!configured) {
            return;
        }
        StoredRequest stored = open.stored();
        Optional<String> whyNot = queue.add(stored);
        boolean inGrace = stored.getUnservableSince() != null;
        if (whyNot.isEmpty() && inGrace) {
            stored.setUnservableSince(null);
            unexplained.add(open);
        } else if (whyNot.isPresent() && !inGrace && !withGrace) {
            failWithoutPool(open, whyNot.get());
        } else if (whyNot.isPresent()) {
            stored.setUnservableSince(Objects.requireNonNullElse(stored.getUnservableSince(), clock.now()));
            String reason = "waiting up to a minute for a config that can serve it: " + whyNot.get();
            if (!reason.equals(open.status().getReason())) {
                requests.enter(open, RequestState.WAITING, reason);
            }
        }
    }

    boolean isServable(NodesRequested request) {
        return !configured || queue.isServable(request);
    }

    /** Fails a request for which no config has come that can serve it. */
    void endGrace(OpenRequest open) {
        open.stored().setUnservableSince(null);
        await(open);
    }

    /** Gives each request that began to wait its reason, and stores where the queue has put whom. */
    void recordWaits() {
        for (OpenRequest open : unexplained) {
            if (open.state() == RequestState.WAITING) {
                explain(open.status());
                requests.publish(open);
            }
        }
        unexplained.clear();
        for (RequestQueue.Standing standing : queue.takeStandings()) {
            OpenRequest open = Objects.requireNonNull(requests.find(standing.requestId()));
            if (standing.writeTo(open.stored())) {
                requests.save(open);
            }
        }
    }

    /** A copy of a waiting request's status that says what blocks the request now. */
    RequestStatus explained(OpenRequest open) {
        return explain(Snapshots.copy(open.status(), new RequestStatus()));
    }

    private RequestStatus explain(RequestStatus status) {
        if (configured) {
            queue.explain(status);
        } else {
            status.setReason("waiting for the first config");
        }
        return status;
    }

    /** Deletes a node from under whoever has it, or was promised it. */
    void withdraw(Node node, String why) {
        OpenRequest holder = node.getState() == NodeState.DELETING ? null : holderOf(node);
        nodes.delete(node, why);
        if (holder == null) {
            return;
        }
        if (holder.state() == RequestState.FULFILLED) {
            lose(holder, node, why);
        } else if (holder.stored().getDisruptions() < MAX_DISRUPTIONS) {
            holder.stored().setDisruptions(holder.stored().getDisruptions() + 1);
            requeue(holder, "another node of its request was lost");
        } else {
            tryElsewhere(holder, node, why);
        }
    }

    /** Gives up the nodes promised to a request, and has it wait again in its old place. */
    void requeue(OpenRequest open, String why) {
        giveUpNodes(open, why);
        await(open);
    }

    private void giveUpNodes(OpenRequest open, String why) {
        nodesOf(open).forEach(node -> nodes.delete(node, why));
        open.stored().setNodeIds(List.of());
        open.stored().setCredentials(Map.of());
        requests.enter(open, RequestState.WAITING, "");
    }

    /** As {@link #requeue}, never to return to this pool. */
    void tryElsewhere(OpenRequest open, Node failed, String why) {
        StoredRequest stored = open.stored();
        stored.setFailedPools(with(stored.getFailedPools(), ServingPool.nameOf(failed.getSite()), why));
        requeue(open, "another node of its request failed");
    }

    private void failWithoutPool(OpenRequest open, String whyNone) {
        String launches = new TreeMap<>(open.stored().getFailedPools())
                .entrySet().stream()
                        .map(pool -> "the launch in pool " + pool.getKey() + " failed: " + pool.getValue())
                        .collect(Collectors.joining("; "));
        if (launches.isEmpty()) {
            fail(open, Failure.UNSERVABLE, whyNone);
        } else {
            fail(open, Failure.LAUNCH, launches);
        }
    }

    /** Gives a request that has left the line its nodes, warm ones where there are any. */
    void reserve(OpenRequest open, ServingPool pool) {
        List<String> ids = new ArrayList<>();
        for (String label : open.asked().getLabels()) {
            Offer offer = pool.offer(label);
            Node node = offer.warmCount() == 0
                    ? null
                    : nodes.find(offer.warmNodes().findFirst().orElseThrow());
            if (node == null) {
                node = nodes.launch(offer, open);
            } else {
                nodes.promise(node, offer, open);
            }
            ids.add(node.getId());
        }
        open.stored().setNodeIds(List.copyOf(ids));
        requests.enter(open, RequestState.LAUNCHING, "");
        fulfilIfReady(open);
    }

    void keepCredential(OpenRequest open, Node node, SealedCredential credential) {
        open.stored().setCredentials(with(open.stored().getCredentials(), node.getId(), credential));
        requests.save(open);
    }

    void fulfilIfReady(OpenRequest open) {
        List<Node> promised = nodesOf(open);
        for (Node node : promised) {
            if (node.getState() != NodeState.READY
                    || node.getCredentialOrder() != null
                    || node.getDoubtedIn() != null) {
                return;
            }
        }
        open.status()
                .setNodes(promised.stream().map(node -> handOut(node, open)).toList());
        open.stored().setCredentials(Map.of());
        open.status().setFulfilledAt(clock.now());
        open.status()
                .setLeaseExpiresAt(BrokerClock.after(clock.now(), open.status().getLeaseSeconds()));
        requests.enter(open, RequestState.FULFILLED, "");
    }

    private GrantedNode handOut(Node node, OpenRequest open) {
        Offer offer = Objects.requireNonNull(nodes.catalog().offerOf(node));
        onHandOut.accept(offer);
        nodes.enter(node, NodeState.IN_USE, "");
        return new GrantedNode(
                node.getId(),
                node.getLabel(),
                node.getKind(),
                node.getSite(),
                Objects.requireNonNull(node.getNamespace()),
                node.getPod(),
                node.getHost(),
                offer.template().getShellType(),
                offer.template().getPythonPath(),
                offer.pool().config().getAttributes(),
                node.getResources(),
                open.stored().getCredentials().get(node.getId()),
                null,
                node.getContainer());
    }

    /** Tells the holder that a node is gone. Its other nodes stay, since a job may still be running in them. */
    void lose(OpenRequest open, Node node, String why) {
        changeGranted(open, granted -> {
            if (granted.getId().equals(node.getId())) {
                granted.setLost(why);
                granted.setCredential(null);
            }
        });
        String reason = "node " + node.getId() + " was lost: " + why;
        if (open.status().getNodes().stream().allMatch(granted -> granted.getLost() != null)) {
            fail(open, Failure.NODE_LOST, reason);
        } else {
            requests.enter(open, RequestState.FULFILLED, reason);
        }
    }

    void fail(OpenRequest open, Failure failure, String reason) {
        open.status().setFailure(failure);
        finish(open, RequestState.FAILED, reason);
    }

    void finish(OpenRequest open, RequestState end, String reason) {
        queue.remove(open.id());
        for (Node node : nodesOf(open)) {
            if (node.getState() != NodeState.HELD) {
                nodes.delete(node, reason.isEmpty() ? "its request was " + Replies.word(end) : reason);
            } else {
                nodes.update(node, it -> {
                    it.setRequestEnded(true);
                    it.setCredential(null);
                });
            }
        }
        open.stored().setCredentials(Map.of());
        changeGranted(open, granted -> granted.setCredential(null));
        open.status().setLeaseExpiresAt(null);
        requests.enter(open, end, reason);
    }

    /** The unfinished request that a node is promised or handed to. One that gave the node up does not count. */
    @Nullable
    OpenRequest holderOf(Node node) {
        OpenRequest open = requests.find(node.getRequestId());
        return open != null && open.stored().getNodeIds().contains(node.getId()) ? open : null;
    }

    private List<Node> nodesOf(OpenRequest open) {
        List<Node> found = new ArrayList<>();
        for (String id : open.stored().getNodeIds()) {
            Node node = nodes.find(id);
            if (node != null) {
                found.add(node);
            }
        }
        return found;
    }

    /** Changes copies, because statuses that were handed out share the granted nodes. */
    private static void changeGranted(OpenRequest open, Consumer<GrantedNode> change) {
        List<GrantedNode> copies = open.status().getNodes().stream()
                .map(granted -> Snapshots.copy(granted, new GrantedNode()))
                .toList();
        copies.forEach(change);
        open.status().setNodes(copies);
    }

    private static <V> Map<String, V> with(Map<String, V> map, String key, V value) {
        Map<String, V> more = new HashMap<>(map);
        more.put(key, value);
        return more;
    }
}
