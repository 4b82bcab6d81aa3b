package dev.podpool.allocator;

import dev.podpool.allocator.lifecycle.Authorship;
import dev.podpool.allocator.lifecycle.BrokerClock;
import dev.podpool.allocator.lifecycle.Dispatcher;
import dev.podpool.allocator.lifecycle.Draining;
import dev.podpool.allocator.lifecycle.LineQuestions;
import dev.podpool.allocator.lifecycle.NodeBook;
import dev.podpool.allocator.lifecycle.NodeLife;
import dev.podpool.allocator.lifecycle.OperatorOrders;
import dev.podpool.allocator.lifecycle.Replies;
import dev.podpool.allocator.lifecycle.RequestBook;
import dev.podpool.allocator.lifecycle.RequestLife;
import dev.podpool.allocator.lifecycle.RequesterOrders;
import dev.podpool.allocator.lifecycle.Snapshots;
import dev.podpool.allocator.policy.PolicyMemory;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.LastTick;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.LineAsked;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.Node;
import dev.podpool.events.NodeCounter;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.ProviderDrained;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.StatusAsked;
import dev.podpool.events.StoredRequest;
import dev.podpool.events.Tick;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets which node. One thread feeds it events in order and stores the records of each {@link Decision}.
 * Those records are all that survives a restart: usage, the line and deadlines are derived from them.
 *
 * <p>The packages below form layers. {@code ledger} counts what is used, {@code queue} orders what waits, {@code policy}
 * reads both and says what it wants, and {@code lifecycle} changes the records.
 */
public final class Allocator {
    private final BrokerClock clock = new BrokerClock();
    private final InputRules rules = new InputRules();
    private final PolicyMemory memory = new PolicyMemory();
    private final NodeBook nodes = new NodeBook(clock);
    private final RequestBook requests;
    private final Dispatcher dispatcher;
    private final LineQuestions questions;
    private final RequesterOrders requesters;
    private final OperatorOrders operators;
    private final NodeLife nodeLife;
    private final Supplier<String> newInstallationId;

    private @Nullable ConfigInForce config;

    /**
     * Starts from the stored records that are not in the archive, in any order.
     *
     * @param heapBytes the size of the heap, which bounds the unfinished requests
     */
    public Allocator(
            Iterable<SpecificRecord> stored, Archive archive, Supplier<String> newInstallationId, long heapBytes) {
        this.newInstallationId = newInstallationId;
        requests = new RequestBook(clock, heapBytes);
        var life = new RequestLife(clock, requests, nodes);
        dispatcher = new Dispatcher(clock, requests, nodes, life, memory);
        requesters = new RequesterOrders(clock, requests, nodes, life, archive::finishedRequest);
        questions = new LineQuestions(life, requesters);
        nodeLife = new NodeLife(clock, nodes, requests, life, dispatcher, archive::deletedNode);
        operators = new OperatorOrders(clock, nodes, life, archive::deletedNode);
        for (SpecificRecord record : stored) {
            if (record instanceof StoredRequest request) {
                requests.restore(request);
            } else if (record instanceof Node node) {
                nodes.restore(node);
            } else if (record instanceof NodeCounter counter) {
                nodes.restore(counter);
            } else if (record instanceof PoolMemory pool) {
                memory.restore(pool);
            } else if (record instanceof LastTick tick) {
                clock.restore(tick);
            } else if (record instanceof ConfigInForce inForce) {
                config = inForce;
            }
        }
    }

    /** Begins a run under an id that no earlier run had, and has the clusters checked for what the store has lost. */
    public Decision resume(Instant time, String run) {
        nodes.beginRun(run);
        return resume(time);
    }

    /** Forms the line from the stored records. It must be the first decision. */
    public Decision resume(Instant time) {
        return deciding(time, () -> {
            if (config != null) {
                dispatcher.resume(Draining.paused(config));
            }
            return Replies.done();
        });
    }

    /** Decides on one event, which the broker received at {@code time}. */
    public Decision decide(SpecificRecord event, Instant time) {
        Decision decision = deciding(time, () -> rules.faultOf(event)
                .map(fault -> Replies.refused(Outcome.INVALID, fault))
                .orElseGet(() -> apply(event, time)));
        Authorship.sign(event, decision.changed());
        return decision;
    }

    /** Gives the sender of a refused request a failed status, if the id is usable and new. */
    public Decision fail(String requestId, String cause, Instant time) {
        return deciding(time, () -> {
            if (InputRules.isId(requestId)) {
                requesters.failUnread(requestId, cause);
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
        return nodes.ledger().takeCapacities().stream()
                .map(dispatcher::withRests)
                .toList();
    }

    /** The present capacity of every pool, provider and configured tenant. */
    public List<Capacity> allCapacities() {
        return nodes.ledger().allCapacities().stream()
                .map(dispatcher::withRests)
                .toList();
    }

    private Decision deciding(Instant time, Supplier<Reply> step) {
        clock.advanceTo(time);
        ConfigInForce before = config;

        Reply reply = step.get();
        dispatcher.settle();

        List<SpecificRecord> changed = new ArrayList<>();
        if (config != null
                && (before == null
                        || config.getVersion() != before.getVersion()
                        || !config.getDrained().equals(before.getDrained()))) {
            changed.add(config);
        }
        nodes.takeChanged(changed, nodeLife::launchOf);
        requests.takeChanged(changed);
        memory.takeChanged(changed, nodes.ledger()::markChanged);
        clock.takeChanged(changed);
        return new Decision(Snapshots.of(reply), changed);
    }

    private Reply apply(SpecificRecord event, Instant time) {
        if (event instanceof NodesRequested request) {
            return requesters.request(request);
        } else if (event instanceof RequestReleased release) {
            return requesters.release(release);
        } else if (event instanceof LeaseRenewed renewal) {
            return requesters.renew(renewal);
        } else if (event instanceof PriorityRevised revision) {
            return requesters.revise(revision);
        } else if (event instanceof MetadataAdded facts) {
            return requesters.annotate(facts);
        } else if (event instanceof StatusAsked question) {
            return questions.explain(question.getId());
        } else if (event instanceof LineAsked question) {
            return questions.line(question);
        } else if (event instanceof NodeHeld hold) {
            return operators.hold(hold);
        } else if (event instanceof CredentialAsked question) {
            return operators.orderCredential(question);
        } else if (event instanceof NodeDeletionRequested deletion) {
            return operators.delete(deletion);
        } else if (event instanceof ProviderDrained order) {
            return drain(order);
        } else if (event instanceof ConfigChanged change) {
            return configure(change);
        } else if (event instanceof NodeStatus seen && config != null) {
            nodeLife.observe(seen);
        } else if (event instanceof Tick) {
            tick(time);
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
        List<String> drained = config == null
                ? List.of()
                : config.getDrained().stream()
                        .filter(name -> Draining.hasProvider(change.getConfig(), name))
                        .toList();
        config = new ConfigInForce(installation, version + 1, change.getSource(), change.getConfig(), null, drained);
        dispatcher.enforce(Draining.paused(config));
        return Replies.done();
    }

    private Reply drain(ProviderDrained order) {
        if (config == null || !Draining.hasProvider(config.getConfig(), order.getProvider())) {
            return Replies.refused(Outcome.UNKNOWN, "there is no provider " + order.getProvider());
        }
        if (order.getDrained()) {
            operators.deleteWarmNodes(order.getProvider());
        }
        config = Draining.with(config, order.getProvider(), order.getDrained());
        dispatcher.enforce(Draining.paused(config));
        return Replies.done();
    }

    private void tick(Instant time) {
        Duration jump = clock.tick(time);
        if (jump.isNegative()) {
            memory.shift(jump);
        }
        if (!jump.isZero()) {
            requesters.shift(jump);
        }
        requesters.tick();
        questions.tick();
        nodeLife.expire();
        dispatcher.tick();
    }
}
