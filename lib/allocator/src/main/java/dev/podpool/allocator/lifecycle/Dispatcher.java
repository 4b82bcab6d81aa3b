package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.policy.PolicyMemory;
import dev.podpool.allocator.policy.QuotaPolicy;
import dev.podpool.allocator.policy.WarmPolicy;
import dev.podpool.allocator.queue.RequestQueue;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.Scope;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Ends every decision: it carries out what the queue and the policies want, until they want nothing more. */
public final class Dispatcher {
    private final BrokerClock clock;
    private final RequestBook requests;
    private final NodeBook nodes;
    private final RequestLife life;
    private final PolicyMemory memory;

    /** The labels that may lack warm nodes and have room for them. */
    private final NavigableSet<String> toWarm = new TreeSet<>();

    /** The labels that lack warm nodes, by a limit that had no room for them. */
    private final Map<Limit, Set<String>> lacking = new HashMap<>();

    private @Nullable ConfigInForce config;
    private boolean recountDue;

    public Dispatcher(BrokerClock clock, RequestBook requests, NodeBook nodes, RequestLife life, PolicyMemory memory) {
        this.clock = clock;
        this.requests = requests;
        this.nodes = nodes;
        this.life = life;
        this.memory = memory;
        nodes.onWarmChange(toWarm::add);
        life.onHandOut(offer -> succeeded(offer, true));
    }

    /** Forms the line as it was before a restart. */
    public void resume(ConfigInForce stored) {
        recount(stored, false);
        life.queue().restore(id -> Objects.requireNonNull(requests.find(id)).stored());
    }

    /** Puts a new config in force. Requests that it cannot serve get a grace, unless it is the first. */
    public void enforce(ConfigInForce next) {
        recount(next, config != null);
    }

    public void tick() {
        memory.backOff().endRests(clock.now()).forEach(this::restChanged);
        memory.quotas()
                .review(nodes.catalog(), life.queue()::nextNeedAt, clock.now())
                .forEach(this::apply);
        recountDue |= memory.sizes().review(nodes.catalog(), clock.now());
    }

    /** Requests get what they can, warm nodes give way to the rest, and what is left is warmed. */
    public void settle() {
        if (recountDue && config != null) {
            recount(config, false);
        }
        RequestQueue queue = life.queue();
        WarmPolicy policy = warmPolicy();
        do {
            for (var next = queue.admitNext(); next != null; next = queue.admitNext()) {
                life.reserve(Objects.requireNonNull(requests.find(next.requestId())), next.pool());
            }
        } while (giveWay(policy, queue.takeTouched()) || warm(policy));
        life.recordWaits();
    }

    /** Adds to a pool's capacity the labels that rest there. */
    public Capacity withRests(Capacity capacity) {
        if (capacity.getScope() == Scope.POOL) {
            capacity.setResting(memory.backOff().restingIn(capacity.getName(), nodes.catalog()));
        }
        return capacity;
    }

    PolicyMemory memory() {
        return memory;
    }

    WarmPolicy warmPolicy() {
        return new WarmPolicy(nodes.catalog(), life.queue().view(), memory.backOff()::isResting);
    }

    /** Has every node counted again at the end of this decision, with what the policies have learned. */
    void recountLater() {
        recountDue = true;
    }

    void apply(QuotaPolicy.QuotaChange change) {
        Limit limit = change.limit();
        if (limit == null) {
            recountLater();
        } else {
            nodes.ledger().setMax(limit, change.max());
        }
    }

    /** Notes that a label failed in a pool, which may rest it there. */
    void failed(Offer offer, boolean afterReady, String cause) {
        if (memory.backOff().failed(offer, afterReady, cause, clock.now())) {
            restChanged(offer.label());
        }
    }

    void succeeded(Offer offer, boolean handedOut) {
        if (memory.backOff().succeeded(offer, handedOut)) {
            restChanged(offer.label());
        }
    }

    private void restChanged(String label) {
        life.queue().reconsider(label);
        toWarm.add(label);
    }

    private void recount(ConfigInForce inForce, boolean withGrace) {
        config = inForce;
        recountDue = false;
        nodes.recount(inForce.getInstallation(), new Ledger(inForce.getConfig(), memory::of));
        lacking.clear();
        inForce.getConfig().getLabels().forEach(label -> toWarm.add(label.getName()));
        var queue = new RequestQueue(nodes.ledger(), memory.backOff()::isResting, requests::nextSequence);
        List<Node> warm = nodes.all().stream().filter(Ledger::isWarm).toList();
        warm.stream()
                .filter(node -> nodes.catalog().offerOf(node) == null)
                .forEach(node -> nodes.delete(node, "its label changed"));
        life.reform(queue, withGrace);
        for (String label : warm.stream().map(Node::getLabel).distinct().toList()) {
            delete(warmPolicy().surplus(label), "min-ready was lowered");
        }
    }

    /** Deletes the warm nodes that are in the way at these limits, and returns whether there were any. */
    private boolean giveWay(WarmPolicy policy, List<Limit> touched) {
        boolean any = false;
        for (Limit limit : touched) {
            if (limit.hasWarmNodes()) {
                any |= delete(policy.inTheWay(limit), "it gave way at " + limit);
            }
            if (lacking.containsKey(limit) && policy.queue().hasSpare(limit, 1)) {
                toWarm.addAll(lacking.remove(limit));
            }
        }
        return any;
    }

    /** Launches the warm nodes that are missing and fit, and returns whether there were any. */
    private boolean warm(WarmPolicy policy) {
        boolean any = false;
        for (String label = toWarm.pollFirst(); label != null; label = toWarm.pollFirst()) {
            for (var offer = policy.nextToWarm(label); offer.isPresent(); offer = policy.nextToWarm(label)) {
                nodes.launch(offer.get(), null);
                any = true;
            }
            for (Limit limit : policy.limitsInTheWayOf(label)) {
                lacking.computeIfAbsent(limit, key -> new HashSet<>()).add(label);
            }
        }
        return any;
    }

    private boolean delete(List<String> ids, String reason) {
        ids.forEach(id -> nodes.delete(Objects.requireNonNull(nodes.find(id)), reason));
        return !ids.isEmpty();
    }
}
