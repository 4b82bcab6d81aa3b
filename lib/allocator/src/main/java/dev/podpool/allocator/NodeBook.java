package dev.podpool.allocator;

import dev.podpool.events.Config;
import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Hold;
import dev.podpool.events.Label;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodeState;
import dev.podpool.events.Site;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The nodes that count against limits. Every change goes through here, which keeps the ledger and deadlines in step. */
final class NodeBook {
    /** How long a node with no record is left alone: as long as the default lease, since a job may be using it. */
    static final Duration STRAY_LIFE = Duration.ofHours(24);

    final Deadlines deadlines = new Deadlines();
    Ledger ledger = new Ledger(new Catalog(Config.newBuilder().build()));
    String installation = "";
    long lastId;

    private final BrokerClock clock;
    private final Map<String, Node> live = new LinkedHashMap<>();
    private final Map<String, Node> changed = new LinkedHashMap<>();

    NodeBook(BrokerClock clock) {
        this.clock = clock;
    }

    /** Counts every node afresh under a new config. */
    void recount(Config config) {
        ledger = new Ledger(new Catalog(config));
        live.values().forEach(this::index);
    }

    void restore(Node node) {
        live.put(node.getId(), node);
    }

    @Nullable
    Node find(String id) {
        return live.get(id);
    }

    List<Node> all() {
        return new ArrayList<>(live.values());
    }

    /** Reserves capacity for a new node, and orders its launch. */
    Node launch(Offer offer, @Nullable Ticket ticket) {
        Node node = blank(nextId(), offer.pool.site, NodeState.LAUNCHING);
        node.setLabel(offer.template.getLabel());
        node.setKind(offer.template.getKind());
        node.setTemplateDigest(offer.digest);
        node.setResources(offer.resources);
        if (ticket != null) {
            assign(node, offer, ticket);
        } else {
            node.setCredentialOrdered(
                    ledger.catalog.config.getZookeeper() != null && offer.pool.provider.getSharedCredentials() == null);
        }
        add(node);
        return node;
    }

    /** Promises a warm node to a request. */
    void promise(Node node, Offer offer, Ticket ticket) {
        update(node, warm -> assign(warm, offer, ticket));
    }

    Node blank(String id, Site site, NodeState state) {
        var node = new Node();
        node.setId(id);
        node.setInstallation(installation);
        node.setState(state);
        node.setStateSince(clock.now());
        node.setCreatedAt(clock.now());
        node.setReason("");
        node.setLabel("");
        node.setKind(NodeKind.POD);
        node.setSite(site);
        node.setResources(Map.of(Amounts.PODS, 1.0));
        node.setAttempt(1);
        return node;
    }

    void add(Node node) {
        live.put(node.getId(), node);
        index(node);
        changed.put(node.getId(), node);
    }

    void update(Node node, Consumer<Node> change) {
        ledger.remove(node);
        change.accept(node);
        index(node);
        changed.put(node.getId(), node);
        if (node.getState() == NodeState.DELETED) {
            live.remove(node.getId());
        }
    }

    void enter(Node node, NodeState state, String reason) {
        update(node, it -> {
            it.setState(state);
            it.setStateSince(clock.now());
            it.setReason(reason);
            if (state != NodeState.HELD) {
                it.setHold(null);
            }
            if (state == NodeState.DELETING) {
                it.setCredentialOrder(null);
            }
        });
    }

    /** Orders a node's deletion. It counts until the launcher reports it gone. */
    void delete(Node node, String reason) {
        if (node.getState() != NodeState.DELETING) {
            enter(node, NodeState.DELETING, reason);
        }
    }

    List<Node> takeChanged() {
        List<Node> nodes = new ArrayList<>(changed.values());
        changed.clear();
        return nodes;
    }

    private void assign(Node node, Offer offer, Ticket ticket) {
        node.setRequestId(ticket.id());
        node.setTenant(ticket.request.getTenant());
        node.setAssignedAt(clock.now());
        String key = ticket.request.getCredentialKey();
        if (key != null) {
            node.setCredentialOrder(new CredentialOrder(key, offer.pool.provider.getSharedCredentials()));
            node.setCredentialOrdered(true);
        }
    }

    private String nextId() {
        String id;
        do {
            String digits = Long.toString(++lastId);
            id = "0".repeat(Math.max(0, 10 - digits.length())) + digits;
        } while (live.containsKey(id)); // A stray may have taken it.
        return id;
    }

    private void index(Node node) {
        ledger.add(node);
        deadlines.set(node.getId(), deadline(node));
    }

    private @Nullable Instant deadline(Node node) {
        return switch (node.getState()) {
            case READY -> {
                Label label = ledger.catalog.label(node.getLabel());
                yield label == null || !Ledger.isIdle(node)
                        ? null
                        : BrokerClock.after(node.getStateSince(), label.getMaxReadyAgeSeconds());
            }
            case HELD -> {
                Hold hold = Objects.requireNonNull(node.getHold());
                yield holdEnd(node.getStateSince(), hold.getExpiresAt());
            }
            case STRAY -> node.getStateSince().plus(STRAY_LIFE);
            case LAUNCHING, IN_USE, DELETING, DELETED -> null;
        };
    }

    /** The end that was asked for, unless {@code max-hold-age} comes first. */
    @Nullable
    Instant holdEnd(Instant heldSince, @Nullable Instant asked) {
        Instant latest = BrokerClock.after(heldSince, ledger.catalog.config.getMaxHoldAgeSeconds());
        return asked == null || (latest != null && latest.isBefore(asked)) ? latest : asked;
    }
}
