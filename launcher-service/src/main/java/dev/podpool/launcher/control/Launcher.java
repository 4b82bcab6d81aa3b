package dev.podpool.launcher.control;

import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeStatus;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.kubernetes.CallRefusedException;
import dev.podpool.launcher.kubernetes.PartCalls;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.NodeKnowledge;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.NodePlanner;
import dev.podpool.launcher.rules.NodeStep;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.SiteView;
import dev.podpool.launcher.rules.Verdict;
import dev.podpool.runtime.Loop;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins orders, watches and rules, on one thread that never waits for a cluster. Each record, watch event or answer
 * adds to what is known of one node, and then that node's next step is taken.
 *
 * <p>Every launcher sees all parts, but acts only for the partitions that it has been given and has read to the end.
 */
public final class Launcher implements Orders.Listener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);
    private static final Duration COMPARISON = Duration.ofSeconds(30);

    /** Node ids are unique only within an installation. */
    private record Key(String installation, String nodeId) {}

    private final Loop loop = new Loop("launcher");
    private final InstantSource clock = new SteadyClock();
    private final NodePlanner planner;
    private final Reports reports;
    private final WatchedSites places;
    private final Map<Key, TrackedNode> nodes = new HashMap<>();
    private final Map<String, TrackedNode> recorded = new HashMap<>();
    private final Set<Integer> partitions = new HashSet<>();
    private final AtomicInteger owned = new AtomicInteger();
    private final AtomicInteger stuck = new AtomicInteger();

    /**
     * @param calls the most calls in flight to one cluster
     * @param environment the values of {@code %(NODEPOOL_X)} in pods
     */
    public Launcher(
            NodePlanner planner,
            Contexts contexts,
            int calls,
            Map<String, String> environment,
            Reports reports,
            MeterRegistry meters) {
        this.planner = planner;
        this.reports = reports;
        places = new WatchedSites(this, contexts, calls, environment, meters);
        meters.gauge("podpool.launcher.nodes", owned);
        meters.gauge("podpool.launcher.nodes.stuck", stuck);
        loop.every(COMPARISON, this::compare);
        var stale = new StaleInputs(loop, this::step);
        loop.every(StaleInputs.PERIOD, () -> stale.look(recorded.values()));
    }

    /** False once the loop has died or hangs, which only a restart can cure. */
    public boolean alive() {
        return loop.alive();
    }

    public void configure(ConfigInForce config) {
        post(() -> places.configure(config));
    }

    @Override
    public void assigned(int partition, Map<String, Node> live) {
        post(() -> {
            live.forEach((id, node) -> record(id, node, true));
            partitions.add(partition);
            live.values().forEach(reports::sendRecord);
            in(partition).forEach(this::step);
        });
    }

    @Override
    public void revoked(int partition) {
        post(() -> {
            partitions.remove(partition);
            in(partition).forEach(tracked -> {
                record(tracked.id, null, false);
                step(tracked);
            });
        });
    }

    @Override
    public void ordered(List<Orders.Order> orders) {
        post(() -> orders.stream()
                .map(order -> record(order.nodeId(), order.node(), false))
                .flatMap(Optional::stream)
                .distinct()
                .toList()
                .forEach(this::step));
    }

    private Optional<TrackedNode> record(String id, @Nullable Node node, boolean takenOver) {
        TrackedNode tracked;
        if (node == null) {
            tracked = recorded.remove(id);
        } else {
            WatchedSite place = places.of(node.getInstallation(), node.getSite());
            tracked = track(place, id);
            tracked.place = place;
            tracked.confirmedStray = false;
            recorded.put(id, tracked);
        }
        owned.set(recorded.size());
        if (tracked != null && tracked.known.ordered(node, takenOver, clock.instant())) {
            tracked.reported = null;
        }
        return Optional.ofNullable(tracked);
    }

    void seen(WatchedSite place, NodePart part) {
        TrackedNode tracked = track(place, part.nodeId());
        if (tracked.heeds(place, part)) {
            tracked.saw(place, part, clock.instant());
            step(tracked);
        }
    }

    void gone(WatchedSite place, NodePart part) {
        TrackedNode tracked = nodes.get(new Key(place.key.installation(), part.nodeId()));
        if (tracked != null && tracked.heeds(place, part)) {
            tracked.known.sawGone(part);
            step(tracked);
        }
        while (!part.is(NodePart.Kind.CLAIM) && !place.overQuota.isEmpty()) {
            TrackedNode next = takeFirst(place.overQuota);
            if (next.known.retries.quotaFreed()) {
                step(next);
                break;
            }
        }
    }

    void warned(String installation, ObjectNames.Origin origin, Verdict verdict) {
        TrackedNode tracked = nodes.get(new Key(installation, origin.nodeId()));
        if (tracked != null) {
            tracked.known.observed.warned(origin.attempt(), verdict);
            step(tracked);
        }
    }

    void cordoned() {
        List.copyOf(recorded.values()).stream()
                .filter(tracked -> tracked.known.isWarm())
                .forEach(this::step);
    }

    void caughtUp(WatchedSite place) {
        place.watching = true;
        while (!place.waiting.isEmpty()) {
            TrackedNode tracked = takeFirst(place.waiting);
            tracked.known.retries.reset();
            step(tracked);
        }
    }

    void cannotWatch(WatchedSite place, CallRefusal refusal) {
        for (TrackedNode tracked : List.copyOf(place.waiting)) {
            tracked.known.retries.refused(refusal, clock.instant(), 0);
            step(tracked);
        }
    }

    /** Compares all records with all parts, both ways, from the caches. */
    private void compare() {
        for (WatchedSite place : places.all()) {
            place.watcher.parts().forEach(part -> {
                TrackedNode tracked = track(place, part.nodeId());
                // A cached part is news only if a read or a delete was wrong to find it gone.
                if (tracked.heeds(place, part) && !tracked.known.observed.has(part)) {
                    tracked.saw(place, part, clock.instant());
                }
            });
        }
        Set<WatchedSite> inUse = new HashSet<>();
        int overdue = 0;
        for (TrackedNode tracked : List.copyOf(nodes.values())) {
            step(tracked);
            inUse.add(tracked.place);
            overdue += tracked.reported != null && tracked.reported.getPhase() == NodePhase.STUCK ? 1 : 0;
        }
        stuck.set(overdue);
        places.tidy(inUse);
    }

    private void step(TrackedNode tracked) {
        if (tracked.busy) {
            return;
        }
        Node node = tracked.known.node();
        WatchedSite place = tracked.place;
        if (place.key.driver().rightsComeWithNamespace()) {
            tracked.followProject();
        }
        if (node == null && tracked.known.observed.isEmpty()) {
            forget(tracked);
            return;
        }
        if (!partitions.contains(Orders.partitionOf(tracked.id))) {
            return;
        }
        if (!place.watching) {
            place.waiting.add(tracked);
        }
        NodeStep step = planner.next(
                tracked.known, new SiteView(place.watching, place.runner.cordons::include), clock.instant());
        if (step.phase() == NodePhase.STRAY && !tracked.confirmedStray) {
            confirmStray(tracked);
            return;
        }
        if (step.phase() != null) {
            report(tracked, tracked.status(step.phase(), step.reason(), step.parts()));
        }
        wake(tracked, step.wakeAt());
        if (node == null || step.action() == Action.NONE) {
            return;
        }
        if (step.action().makes() && place.runner.room == 0) {
            place.runner.line.add(tracked);
        } else {
            perform(tracked, step, node);
        }
    }

    /** A watch that lags still shows what a peer has deleted, and reporting that would bring a deleted node back. */
    private void confirmStray(TrackedNode tracked) {
        WatchedSite place = tracked.place;
        tracked.busy = true;
        var unused = PartCalls.missing(place.runner.api, place.key.driver(), tracked.known.observed.parts())
                .whenComplete((missing, failure) -> post(() -> {
                    tracked.busy = false;
                    if (failure != null) {
                        wake(tracked, clock.instant().plusSeconds(1));
                        return;
                    }
                    missing.forEach(tracked.known::sawGone);
                    tracked.confirmedStray = tracked.known.node() == null;
                    step(tracked);
                }));
    }

    private void perform(TrackedNode tracked, NodeStep step, Node node) {
        StepRunner runner = tracked.place.runner;
        NodeKnowledge.Moment began = tracked.known.moment();
        int turns = step.action().makes() ? 1 : 0;
        runner.room -= turns;
        tracked.busy = true;

        var unused = CompletableFuture.completedFuture(step)
                .thenCompose(next -> runner.perform(next, node, tracked.known))
                .whenComplete((learn, failure) -> post(() -> {
                    runner.room += turns;
                    tracked.busy = false;
                    if (failure == null) {
                        learn.accept(clock.instant());

                        tracked.known.succeeded(step, clock.instant());
                    } else {
                        refused(tracked, began, step.action(), CallRefusedException.refusal(failure));
                    }
                    step(tracked);
                    while (runner.room > 0 && !runner.line.isEmpty()) {
                        step(takeFirst(runner.line));
                    }
                }));
    }

    private void refused(TrackedNode tracked, NodeKnowledge.Moment began, Action action, CallRefusal refusal) {
        LOG.atDebug().addKeyValue("node", tracked.id).log("{} was refused: {}", action, refusal.message());
        double jitter = ThreadLocalRandom.current().nextDouble();
        tracked.known.refused(began, action, refusal, clock.instant(), jitter);
        if (refusal.is(CallRefusal.Kind.QUOTA)) {
            tracked.place.overQuota.add(tracked);
        }
    }

    private void report(TrackedNode tracked, NodeStatus status) {
        if (tracked.repeats(status) && !tracked.isIgnored(clock.instant())) {
            return;
        }
        tracked.reported = status;
        tracked.reportedAt = clock.instant();
        reports.send(
                status,
                tracked.known.node(),
                () -> post(() -> {
                    tracked.reported = null;
                    wake(tracked, clock.instant().plusSeconds(1));
                }));
    }

    private void wake(TrackedNode tracked, Instant time) {
        tracked.alarm.set(time, () -> step(tracked));
    }

    private TrackedNode track(WatchedSite place, String id) {
        return nodes.computeIfAbsent(
                new Key(place.key.installation(), id), key -> new TrackedNode(id, place, new Alarm(loop, clock)));
    }

    private void forget(TrackedNode tracked) {
        nodes.remove(new Key(tracked.place.key.installation(), tracked.id), tracked);
        tracked.place.waiting.remove(tracked);
        tracked.place.overQuota.remove(tracked);
        wake(tracked, NodeStep.NEVER);
    }

    /** In the order of their ids, which is that of their age. */
    private List<TrackedNode> in(int partition) {
        return nodes.values().stream()
                .filter(tracked -> Orders.partitionOf(tracked.id) == partition)
                .sorted((one, other) -> one.id.compareTo(other.id))
                .toList();
    }

    private static TrackedNode takeFirst(Set<TrackedNode> line) {
        TrackedNode first = line.iterator().next();
        line.remove(first);
        return first;
    }

    void post(Runnable task) {
        loop.execute(task);
    }

    /** Leaves every pod as it is. */
    @Override
    public void close() {
        loop.stop(() -> {
            nodes.values().forEach(TrackedNode::closeProject);
            places.close();
        });
    }
}
