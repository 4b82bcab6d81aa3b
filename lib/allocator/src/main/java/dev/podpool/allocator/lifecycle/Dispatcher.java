package dev.podpool.allocator.lifecycle;

import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.policy.BackOff;
import dev.podpool.allocator.policy.WarmPolicy;
import dev.podpool.allocator.queue.RequestQueue;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Ends every decision: it carries out what the queue and the policies want, until they want nothing more. */
public final class Dispatcher {
    private final BrokerClock clock;
    private final RequestBook requests;
    private final NodeBook nodes;
    private final RequestLife life;
    private BackOff backOff = new BackOff();

    /** The labels that may lack warm nodes. */
    private final Set<String> toWarm = new LinkedHashSet<>();

    public Dispatcher(BrokerClock clock, RequestBook requests, NodeBook nodes, RequestLife life) {
        this.clock = clock;
        this.requests = requests;
        this.nodes = nodes;
        this.life = life;
        nodes.onChange(node -> toWarm.add(node.getLabel()));
        life.onHandOut(offer -> backOff.succeeded(offer));
    }

    /** Counts every node and forms the line anew, under a new config or after a start. */
    public void enforce(ConfigInForce config) {
        backOff = new BackOff();
        toWarm.clear();
        nodes.recount(config);
        life.useQueue(new RequestQueue(nodes.ledger(), backOff::isResting));
        config.getConfig().getLabels().forEach(label -> toWarm.add(label.getName()));
        List<Node> warm = nodes.all().stream().filter(Ledger::isWarm).toList();
        warm.stream()
                .filter(node -> nodes.catalog().offerOf(node) == null)
                .forEach(node -> nodes.delete(node, "its label changed"));
        for (String label : warm.stream().map(Node::getLabel).distinct().toList()) {
            delete(warmPolicy().surplus(label), "min-ready was lowered");
        }
        requests.all().forEach(life::reconsider);
    }

    public void tick() {
        backOff.endRests(clock.now()).forEach(life.queue()::reconsider);
        life.queue().wakeAll();
        nodes.catalog().config().getLabels().forEach(label -> toWarm.add(label.getName()));
    }

    /** Requests get what they can, warm nodes give way to the rest, and what is left is warmed. */
    public void settle() {
        RequestQueue queue = life.queue();
        WarmPolicy policy = warmPolicy();
        boolean gaveWay;
        do {
            for (var next = queue.admitNext(); next != null; next = queue.admitNext()) {
                life.reserve(Objects.requireNonNull(requests.find(next.requestId())), next.pool());
            }
            gaveWay = false;
            for (Limit limit : queue.takeCrowded()) {
                gaveWay |= delete(policy.inTheWay(limit), "it gave way at " + limit);
            }
        } while (gaveWay);
        for (String label : toWarm) {
            for (var offer = policy.nextToWarm(label); offer.isPresent(); offer = policy.nextToWarm(label)) {
                nodes.launch(offer.get(), null);
            }
        }
        toWarm.clear();
        life.explainWaits();
    }

    /** Notes that a label failed in a pool, which may rest it there. */
    void failed(Offer offer) {
        if (backOff.failed(offer, clock.now())) {
            life.queue().reconsider(offer.template().getLabel());
        }
    }

    private WarmPolicy warmPolicy() {
        return new WarmPolicy(nodes.catalog(), life.queue().view(), backOff::isResting);
    }

    private boolean delete(List<String> ids, String reason) {
        ids.forEach(id -> nodes.delete(Objects.requireNonNull(nodes.find(id)), reason));
        return !ids.isEmpty();
    }
}
