package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.allocator.ledger.Catalog;
import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.events.Config;
import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Hold;
import dev.podpool.events.Launch;
import dev.podpool.events.Node;
import dev.podpool.events.NodeCounter;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodeState;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.Site;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** The nodes that count against limits. Every change goes through here, which keeps the ledger and deadlines in step. */
public final class NodeBook {
    /** How long a node with no record is left alone: as long as the default lease, since a job may be using it. */
    public static final Duration STRAY_LIFE = Duration.ofHours(24);

    private final BrokerClock clock;
    private final Map<String, Node> live = new LinkedHashMap<>();
    private final Map<String, Node> changed = new LinkedHashMap<>();
    private final Deadlines deadlines = new Deadlines();
    private Ledger ledger = new Ledger(
            Config.newBuilder().build(),
            pool -> PoolMemory.newBuilder().setPool(pool).build());
    private Consumer<String> onWarmChange = label -> {};
    private String installation = "";
    private @Nullable String run;
    private long lastId;
    private long lastIdStored;

    public NodeBook(BrokerClock clock) {
        this.clock = clock;
    }

    public void restore(Node node) {
        // The stored author made the last change, and must not be named for the next.
        node.setChangedBy(null);
        live.put(node.getId(), node);
    }

    public void restore(NodeCounter counter) {
        lastId = counter.getLast();
        lastIdStored = lastId;
    }

    /**
     * Begins a run. The stored records may be older than the clusters, so no warm node is trusted until the launcher has
     * seen it unused. Open orders go out again, in case the nodes topic has lost them.
     */
    public void beginRun(String id) {
        run = id;
        for (Node node : live.values()) {
            if (Ledger.isWarm(node) || node.getDoubtedIn() != null) {
                node.setDoubtedIn(id);
                republish(node);
            } else if (node.getState() == NodeState.DELETING || NodeLife.isAwaited(node)) {
                republish(node);
            }
        }
    }

    void republish(Node node) {
        changed.put(node.getId(), node);
    }

    public Ledger ledger() {
        return ledger;
    }

    /** Adds the records that changed since the last call. */
    public void takeChanged(List<SpecificRecord> records, Function<Node, @Nullable Launch> launchOf) {
        if (lastId != lastIdStored) {
            lastIdStored = lastId;
            records.add(new NodeCounter(lastId));
        }
        for (Node node : changed.values()) {
            Node copy = Snapshots.copy(node, new Node());
            copy.setLaunch(launchOf.apply(node));
            records.add(copy);
        }
        changed.clear();
    }

    Catalog catalog() {
        return ledger.catalog();
    }

    /** The listener hears the label of each warm node that is about to change. */
    void onWarmChange(Consumer<String> listener) {
        onWarmChange = listener;
    }

    /** Counts every node afresh in a new ledger. */
    void recount(String installationId, Ledger empty) {
        installation = installationId;
        ledger = empty;
        live.values().forEach(this::index);
    }

    /** The nodes whose hold, time as a stray, max-ready-age or pending-timeout is over. */
    List<Node> due() {
        return deadlines.due(clock.now()).stream().map(live::get).toList();
    }

    @Nullable
    Node find(String id) {
        return live.get(id);
    }

    List<Node> all() {
        return new ArrayList<>(live.values());
    }

    /** Reserves capacity for a new node, and orders its launch. */
    Node launch(Offer offer, @Nullable OpenRequest holder) {
        Node node = blank(nextId(), offer.pool().site(), NodeState.LAUNCHING);
        node.setLabel(offer.template().getLabel());
        node.setKind(offer.template().getKind());
        node.setTemplateDigest(offer.digest());
        node.setResources(offer.resources());
        node.setRun(run);
        node.setIsolation(offer.pool().provider().getIsolation());
        if (holder != null) {
            assign(node, offer, holder);
        } else {
            node.setCredentialOrdered(offer.pool().provider().getSharedCredentials() == null);
        }
        add(node);
        return node;
    }

    /** Promises a warm node to a request. */
    void promise(Node node, Offer offer, OpenRequest holder) {
        update(node, warm -> assign(warm, offer, holder));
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
        if (Ledger.isWarm(node)) {
            onWarmChange.accept(node.getLabel());
        }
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
                it.setCredential(null);
            }
        });
    }

    /** Orders a node's deletion. It counts until the launcher reports it gone. */
    void delete(Node node, String reason) {
        if (node.getState() != NodeState.DELETING) {
            enter(node, NodeState.DELETING, reason);
        }
    }

    private void assign(Node node, Offer offer, OpenRequest holder) {
        node.setRequestId(holder.id());
        node.setTenant(holder.asked().getTenant());
        node.setAssignedAt(clock.now());
        node.setAskedBy(holder.asked().getBy());
        String key = holder.asked().getCredentialKey();
        if (key != null) {
            node.setCredentialOrder(
                    new CredentialOrder(key, offer.pool().provider().getSharedCredentials()));
            node.setCredentialOrdered(true);
        }
    }

    private String nextId() {
        String id;
        do {
            String digits = Long.toString(++lastId);
            id = "0".repeat(Math.max(0, 10 - digits.length())) + digits;
        } while (live.containsKey(id)); // A stray may have this id.
        return id;
    }

    private void index(Node node) {
        ledger.add(node);
        deadlines.set(node.getId(), deadline(node));
    }

    private @Nullable Instant deadline(Node node) {
        return switch (node.getState()) {
            case READY -> {
                int age = Ledger.isWarm(node) ? catalog().label(node.getLabel()).getMaxReadyAgeSeconds() : 0;
                Instant aged = BrokerClock.after(node.getStateSince(), age);
                Offer offer = node.getOutgoing() ? catalog().offerOf(node) : null;
                // An outgoing node waits for its replacement as long as one launch may take.
                yield aged == null || offer == null
                        ? aged
                        : aged.plusSeconds(offer.pool().provider().getLaunchTimeoutSeconds());
            }
            case HELD -> {
                Hold hold = Objects.requireNonNull(node.getHold());
                yield holdEnd(node.getStateSince(), hold.getExpiresAt());
            }
            case STRAY -> node.getStateSince().plus(STRAY_LIFE);
            case LAUNCHING -> {
                // A reason shows that the launcher has tried.
                boolean pending = node.getKind() == NodeKind.POD
                        && node.getHost() == null
                        && !node.getReason().isEmpty();
                Offer offer = pending ? catalog().offerOf(node) : null;
                yield offer == null
                        ? null
                        : BrokerClock.after(
                                node.getCreatedAt(), offer.pool().provider().getPendingTimeoutSeconds());
            }
            case IN_USE, DELETING, DELETED -> null;
        };
    }

    /** The end that was asked for, unless {@code max-hold-age} comes first. */
    @Nullable
    Instant holdEnd(Instant heldSince, @Nullable Instant asked) {
        Instant latest = BrokerClock.after(heldSince, catalog().config().getMaxHoldAgeSeconds());
        return asked == null || (latest != null && latest.isBefore(asked)) ? latest : asked;
    }
}
