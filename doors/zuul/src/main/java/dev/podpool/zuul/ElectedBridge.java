package dev.podpool.zuul;

import dev.podpool.client.RequestStates;
import dev.podpool.door.DoorKey;
import dev.podpool.door.View;
import dev.podpool.events.Config;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.zuul.ZuulIds.RequestKey;
import dev.podpool.zuul.ZuulIds.Round;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;
import org.apache.zookeeper.WatchedEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The elected bridge at work. An event from either side names one job, which then takes the steps that {@link
 * ProtocolRules} gives, one at a time. Different jobs' steps overlap, and none waits for another's.
 */
final class ElectedBridge implements ZnodeMirror.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(ElectedBridge.class);
    private static final int QUIET_FAILURES = 3;

    /** A request that is served within this time is answered with one write, and never shows as pending. */
    private static final Duration CLAIM_DELAY = Duration.ofMillis(200);

    /** What outlasts an election. */
    record Context(
            String launcher,
            DoorKey key,
            View view,
            LatestRounds rounds,
            Function<SpecificRecord, CompletableFuture<Reply>> commands) {}

    /** What is known of a job beyond the two sides' states. A successor finds it all out again. */
    private static final class Progress {
        final Set<String> recordNames = new TreeSet<>();
        final Set<String> gone = new HashSet<>();
        boolean sawRecord;
        boolean refused;
        boolean busy;
        boolean claimTimed;
        boolean claimDue;
        int failures;
    }

    private final ElectedConnection connection;
    private final ZnodeLayout layout;
    private final String epoch;
    private final Context context;
    private final LatestRounds rounds;
    private final ProtocolRules rules;
    private final ZnodeMirror mirror;
    private final PoolRegistrar registrar;
    private final Map<RequestKey, Progress> jobs = new HashMap<>();
    private final Map<String, RequestKey> jobOfRecord = new HashMap<>();
    private Config config;
    private boolean loaded;

    ElectedBridge(ElectedConnection connection, String epoch, Config config, Context context) {
        this.connection = connection;
        this.layout = connection.layout;
        this.epoch = epoch;
        this.config = config;
        this.context = context;
        this.rounds = context.rounds();
        rules = new ProtocolRules(context.key(), context.launcher());
        mirror = new ZnodeMirror(connection, this);
        registrar = new PoolRegistrar(connection, mirror, context.view(), context.launcher(), this::advanceAll);
        mirror.load();
    }

    void on(WatchedEvent event) {
        mirror.on(event);
    }

    void configure(Config changed) {
        config = changed;
        if (loaded) {
            registrar.configure(changed);
        }
    }

    void onCapacity() {
        if (loaded) {
            registrar.register();
        }
    }

    /** A hold has begun or ended. */
    void onNode(Node node) {
        RequestKey key = jobOfRecord.get(ZuulIds.zuulNodeId(node.getId()));
        if (key != null) {
            if (node.getState() == NodeState.DELETING) {
                progressOf(key).gone.add(node.getId());
            }
            advance(key);
        }
    }

    Map<String, String> withheldProviders() {
        return registrar.withheldProviders();
    }

    void end() {
        connection.end();
        rounds.keys().forEach(rounds::forgetIfFinished);
    }

    @Override
    public void loaded() {
        registrar.load();
        mirror.children(layout.nodes()).forEach(this::noteRecord);
        registrar.configure(config);
        loaded = true;
        LOG.info("Serving Zuul from {} as {}", layout.root(), context.launcher());
        advanceAll();
    }

    @Override
    public void changed(String folder, String name) {
        if (folder.equals(layout.pools())) {
            registrar.notePool(name);
            registrar.refresh();
        } else if (folder.equals(layout.nodes())) {
            if (noteRecord(name)) {
                registrar.refresh();
            }
            Optional.ofNullable(jobOfRecord.get(name)).ifPresent(this::advance);
        } else if (ZuulIds.REQUEST_NAME.matcher(name).matches()) {
            advance(new RequestKey(name, epoch));
        }
    }

    /** Files a record under its job, or as another launcher's. Returns whether that changes who has a provider. */
    private boolean noteRecord(String name) {
        ZnodeMirror.Znode znode = mirror.get(layout.node(name));
        if (znode == null || !isOurs(znode)) {
            return registrar.noteRecord(name, znode == null ? null : ZnodeJson.text(znode.json, "provider"));
        }
        Round.parse(ZnodeJson.text(znode.json.path("driver_data"), "request"))
                .ifPresent(round -> file(name, round.key()));
        return false;
    }

    private boolean isOurs(ZnodeMirror.Znode record) {
        return ZnodeJson.text(record.json, "launcher").equals(context.launcher());
    }

    private Progress progressOf(RequestKey key) {
        return jobs.computeIfAbsent(key, unused -> new Progress());
    }

    private void file(String recordName, RequestKey key) {
        jobOfRecord.put(recordName, key);
        progressOf(key).recordNames.add(recordName);
    }

    /** In Zuul's order of precedence and arrival, which the allocator then takes for the order of arrival. */
    private void advanceAll() {
        Set<RequestKey> keys =
                new TreeSet<>(Comparator.comparing(RequestKey::name).thenComparing(RequestKey::epoch));
        keys.addAll(rounds.keys());
        keys.addAll(jobs.keySet());
        for (String folder : List.of(layout.requests(), layout.requestLocks())) {
            mirror.children(folder).stream()
                    .filter(ZuulIds.REQUEST_NAME.asMatchPredicate())
                    .forEach(name -> keys.add(new RequestKey(name, epoch)));
        }
        keys.forEach(this::advance);
    }

    void advance(RequestKey key) {
        if (!loaded) {
            return;
        }
        Progress progress = progressOf(key);
        JobSnapshot job = progress.busy ? null : look(key, progress);
        if (job == null) {
            return;
        }
        Optional<BridgeStep> step = rules.next(job, registrar.launchers(), Instant.now());
        if (step.orElse(null) instanceof BridgeStep.Claim && !progress.claimDue) {
            claimLater(key, progress);
        } else if (step.isPresent()) {
            take(step.get(), job, progress);
        } else if (job.request() == null && job.records().isEmpty()) {
            jobs.remove(key);
            progress.recordNames.forEach(jobOfRecord::remove);
            rounds.forgetIfFinished(key);
        }
    }

    private void claimLater(RequestKey key, Progress progress) {
        if (!progress.claimTimed) {
            progress.claimTimed = true;
            connection.after(CLAIM_DELAY, () -> {
                progress.claimDue = true;
                advance(key);
            });
        }
    }

    /** Null while a read of one of the job's znodes is under way. Its reply brings the job up again. */
    private @Nullable JobSnapshot look(RequestKey key, Progress progress) {
        RequestStatus status = rounds.status(key);
        if (status != null && !RequestStates.isFinished(status.getState())) {
            status.getNodes().stream().map(GrantedNode::getId).forEach(id -> file(ZuulIds.zuulNodeId(id), key));
        }
        boolean here = key.epoch().equals(epoch);
        if (!mirror.settled(layout.request(key.name()))
                || !progress.recordNames.stream().map(layout::node).allMatch(mirror::settled)) {
            return null;
        }
        List<NodeRecord> records = new ArrayList<>();
        for (String name : progress.recordNames) {
            ZnodeMirror.Znode znode = mirror.get(layout.node(name));
            if (znode != null && (isOurs(znode) || znode.json.isEmpty())) {
                records.add(new NodeRecord(name, znode.json, znode.version, mirror.lock(layout.nodeLock(name))));
            } else if (znode != null) {
                progress.gone.add(ZuulIds.nodeId(name));
            }
        }
        progress.sawRecord |= !records.isEmpty();
        ZnodeMirror.Znode request = here ? mirror.get(layout.request(key.name())) : null;
        return new JobSnapshot(
                key,
                request == null ? null : new ZuulRequest(request.json, request.version),
                here ? mirror.lock(layout.requestLock(key.name())) : new KazooLock(false, null, false),
                records,
                status,
                progress.recordNames.stream()
                        .map(ZuulIds::nodeId)
                        .filter(this::isHeld)
                        .collect(Collectors.toSet()),
                progress.gone,
                progress.refused,
                !here && !progress.sawRecord);
    }

    private boolean isHeld(String nodeId) {
        return context.view()
                .node(nodeId)
                .filter(node -> node.getState() == NodeState.HELD)
                .isPresent();
    }

    private void take(BridgeStep step, JobSnapshot job, Progress progress) {

        CompletableFuture<Void> done = step instanceof BridgeStep.Send send
                ? context.commands()
                        .apply(send.command())
                        .thenAcceptAsync(reply -> onReply(send.command(), reply, progress), connection)
                : connection.write(StepTransaction.of(step, job, connection));
        progress.busy = true;
        var unused = done.whenComplete((nothing, failure) -> connection.execute(() -> {
            progress.failures = failure == null ? 0 : progress.failures + 1;
            if (failure != null && progress.failures == QUIET_FAILURES) {
                LOG.atWarn().addKeyValue("request", job.key().name()).log("Still trying, after {}", failure.toString());
            }
            // Losing a race with Zuul is ordinary, and what won it is in the mirror by now.
            connection.after(progress.failures > 1 ? ElectedConnection.RETRY : Duration.ZERO, () -> {
                progress.busy = false;
                advance(job.key());
            });
        }));
    }

    private void onReply(SpecificRecord command, Reply reply, Progress progress) {
        RequestStatus status = reply.getStatus();
        if (status != null) {
            Round.parse(status.getId()).ifPresent(round -> rounds.note(round, status));
        }
        boolean done = reply.getOutcome() == Outcome.DONE;
        if (command instanceof NodeDeletionRequested deletion) {
            progress.gone.add(deletion.getNodeId());
        } else if (command instanceof NodeHeld hold && !done) {
            progress.gone.add(hold.getNodeId());
        } else if (command instanceof NodesRequested request && reply.getOutcome() == Outcome.INVALID) {
            LOG.atWarn().addKeyValue("request", request.getId()).log("Declining: {}", reply.getMessage());
            progress.refused = true;
        } else if (!done && status == null) {
            throw new IllegalStateException(reply.getMessage());
        }
    }
}
