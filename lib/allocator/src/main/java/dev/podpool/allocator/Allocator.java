package dev.podpool.allocator;

import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.Node;
import dev.podpool.events.NodeCounter;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.StatusAsked;
import dev.podpool.events.StoredRequest;
import dev.podpool.events.Tick;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets which node. One thread feeds it events in order and stores the records of each {@link Decision}.
 * Those records are all that survives a restart: usage, the line and deadlines are derived from them.
 */
public final class Allocator {
    private final BrokerClock clock = new BrokerClock();
    private final InputRules rules = new InputRules();
    private final RequestBook requests = new RequestBook(clock);
    private final NodeBook nodes = new NodeBook(clock);
    private final RequestLife life = new RequestLife(clock, requests, nodes);
    private final RequestCommands commands;
    private final NodeLife nodeLife;
    private final Supplier<String> newInstallationId;

    private @Nullable ConfigInForce config;

    /** Starts from the stored records that are not in the archive, in any order. */
    public Allocator(Iterable<SpecificRecord> stored, Archive archive, Supplier<String> newInstallationId) {
        this.newInstallationId = newInstallationId;
        commands = new RequestCommands(clock, requests, life, archive);
        nodeLife = new NodeLife(clock, nodes, requests, life, archive);
        for (SpecificRecord record : stored) {
            if (record instanceof StoredRequest request) {
                requests.restore(request);
            } else if (record instanceof Node node) {
                nodes.restore(node);
            } else if (record instanceof NodeCounter counter) {
                nodes.lastId = counter.getLast();
            } else {
                config = (ConfigInForce) record;
            }
        }
    }

    /** Forms the line from the stored records. It must be the first decision. */
    public Decision resume(Instant time) {
        return deciding(time, () -> {
            if (config != null) {
                enforce(config);
            }
            return Replies.done();
        });
    }

    /** Decides on one event, which the broker received at {@code time}. */
    public Decision decide(SpecificRecord event, Instant time) {
        return deciding(time, () -> rules.faultOf(event)
                .map(fault -> Replies.refused(Outcome.INVALID, fault))
                .orElseGet(() -> apply(event)));
    }

    /** Gives the sender of a refused request a failed status, if the id is usable and new. */
    public Decision fail(String requestId, String cause, Instant time) {
        return deciding(time, () -> {
            if (InputRules.isId(requestId)) {
                commands.failUnread(requestId, cause);
            }
            return Replies.done();
        });
    }

    /** Whether no request is open, so that nobody waits for a tick and no lease depends on one. */
    public boolean isQuiet() {
        return requests.isEmpty();
    }

    /** The capacity of each pool, provider and configured tenant that changed since the last call. */
    public List<Capacity> takeCapacities() {
        return nodes.ledger.takeChanged().stream().map(Account::capacity).toList();
    }

    /** The present capacity of every pool, provider and configured tenant. */
    public List<Capacity> allCapacities() {
        return nodes.ledger.catalog.configuredAccounts().map(Account::capacity).toList();
    }

    private Decision deciding(Instant time, Supplier<Reply> step) {
        clock.advanceTo(time);
        long lastId = nodes.lastId;
        ConfigInForce before = config;

        Reply reply = step.get();
        life.settle();

        List<SpecificRecord> changed = new ArrayList<>();
        if (config != null && (before == null || config.getVersion() != before.getVersion())) {
            changed.add(config);
        }
        if (nodes.lastId != lastId) {
            changed.add(new NodeCounter(nodes.lastId));
        }
        for (Node node : nodes.takeChanged()) {
            node.setLaunch(nodeLife.launchOf(node));
            changed.add(node);
        }
        requests.takeChanged(changed);
        return new Decision(reply, changed);
    }

    private Reply apply(SpecificRecord event) {
        if (event instanceof NodesRequested request) {
            return commands.request(request);
        } else if (event instanceof RequestReleased release) {
            return commands.release(release.getId());
        } else if (event instanceof LeaseRenewed renewal) {
            return commands.renew(renewal);
        } else if (event instanceof PriorityRevised revision) {
            return commands.revise(revision);
        } else if (event instanceof StatusAsked question) {
            return commands.explain(question.getId());
        } else if (event instanceof NodeHeld hold) {
            return nodeLife.hold(hold);
        } else if (event instanceof NodeDeletionRequested deletion) {
            return nodeLife.delete(deletion.getNodeId());
        } else if (event instanceof ConfigChanged change) {
            return configure(change);
        } else if (event instanceof NodeStatus seen && config != null) {
            nodeLife.observe(seen);
        } else if (event instanceof Tick) {
            tick();
        }
        return Replies.done();
    }

    private Reply configure(ConfigChanged change) {
        long version = config == null ? 0 : config.getVersion();
        if (change.getReplaces() != version) {
            return Replies.refused(
                    Outcome.CONFLICT,
                    "this config replaces version " + change.getReplaces() + ", but version " + version
                            + " is in force");
        }
        String installation = config == null ? newInstallationId.get() : config.getInstallation();
        config = new ConfigInForce(installation, version + 1, change.getSource(), change.getConfig());
        enforce(config);
        return Replies.done();
    }

    private void enforce(ConfigInForce inForce) {
        nodes.installation = inForce.getInstallation();
        nodes.recount(inForce.getConfig());
        life.reconfigure();
    }

    private void tick() {
        clock.tick();
        commands.expire();
        nodeLife.expire();
        life.endRests();
        // Shares shift without any limit changing, and room in one pool may suit a warm node of any label.
        nodes.ledger.stirEverything();
    }
}
