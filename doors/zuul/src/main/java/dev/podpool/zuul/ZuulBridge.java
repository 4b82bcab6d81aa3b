package dev.podpool.zuul;

import dev.podpool.door.AllocatorLink;
import dev.podpool.door.DoorCommands;
import dev.podpool.door.DoorKey;
import dev.podpool.door.View;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.ZooKeeper;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runtime.Loop;
import dev.podpool.runtime.Service;
import dev.podpool.zuul.ZuulIds.RequestKey;
import dev.podpool.zuul.ZuulIds.Round;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Serves Zuul as Nodepool does, while the config in force names a ZooKeeper. Every replica of the request service has
 * one; they elect the one that writes. All state is in Kafka and ZooKeeper, and is touched here on one thread.
 */
public final class ZuulBridge implements Service, View.Observer {
    private final Loop loop = new Loop("zuul-bridge");
    private final LatestRounds rounds = new LatestRounds();
    private final AllocatorLink link;
    private final DoorKey key;
    private @Nullable ConfigInForce inForce;
    private volatile @Nullable EnsembleSession session;
    private volatile boolean caughtUp;

    private ZuulBridge(AllocatorLink link, DoorKey key) {
        this.link = link;
        this.key = key;
    }

    public static ZuulBridge start(AllocatorLink link, DoorKey key, MeterRegistry metrics) {
        var bridge = new ZuulBridge(link, key);
        bridge.measure(metrics);
        var unused = link.loaded().thenAccept(view -> bridge.loop.execute(() -> bridge.follow(view)));
        return bridge;
    }

    private void measure(MeterRegistry metrics) {
        Gauge.builder(
                        "podpool.zuul.connected",
                        () -> Optional.ofNullable(session)
                                        .filter(EnsembleSession::connected)
                                        .isPresent()
                                ? 1
                                : 0)
                .description("1 while this replica is connected to Zuul's ZooKeeper")
                .register(metrics);
        Gauge.builder("podpool.zuul.leading", () -> elected().isPresent() ? 1 : 0)
                .description("1 while this replica is the one that serves Zuul")
                .register(metrics);
        Gauge.builder("podpool.zuul.withheld.providers", () -> withheld().size())
                .description("Providers not served to Zuul because another launcher still has them")
                .register(metrics);
    }

    /** Changes that come while the view is being read wait on the loop, and so are taken after it. */
    private void follow(View view) {
        view.observe(this);
        view.requests().forEach(status -> Round.parse(status.getId()).ifPresent(round -> rounds.note(round, status)));
        inForce = view.config().orElse(null);
        caughtUp = true;
        followConfig();
    }

    @Override
    public void requestChanged(@Nullable RequestStatus before, RequestStatus status) {
        Round.parse(status.getId()).ifPresent(round -> loop.execute(() -> onStatus(round, status)));
    }

    @Override
    public void nodeChanged(@Nullable Node before, Node node) {
        if ((before != null && before.getState() == NodeState.HELD) != (node.getState() == NodeState.HELD)) {
            loop.execute(() -> elected().ifPresent(elected -> elected.onNode(node)));
        }
    }

    @Override
    public void capacityChanged(@Nullable Capacity before, Capacity capacity) {
        if ((before != null && before.getWaiting() > 0) != (capacity.getWaiting() > 0)) {
            loop.execute(() -> elected().ifPresent(ElectedBridge::onCapacity));
        }
    }

    @Override
    public void configChanged(ConfigInForce config) {
        loop.execute(() -> {
            inForce = config;
            followConfig();
        });
    }

    private void onStatus(Round round, RequestStatus status) {
        rounds.note(round, status);
        elected().ifPresentOrElse(elected -> elected.advance(round.key()), () -> {
            rounds.forgetIfFinished(round.key());
            windDownIfOff(round.key());
        });
    }

    private void followConfig() {
        if (inForce == null) {
            return;
        }
        var config = inForce.getConfig();
        ZooKeeper ensemble = config.getZookeeper();
        EnsembleSession current = session;
        if (current != null && !Objects.equals(current.ensemble, ensemble)) {
            if (ensemble == null) {
                current.withdraw();
            } else {
                current.close();
            }
            session = null;
        }
        if (ensemble == null) {
            rounds.keys().forEach(this::windDownIfOff);
        } else if (session == null) {
            var context = new ElectedBridge.Context(
                    "podpool-" + inForce.getInstallation(), key, link.view(), rounds, this::send);
            session = new EnsembleSession(
                    ensemble,
                    context.launcher(),
                    loop,
                    (connection, epoch) -> new ElectedBridge(
                            connection, epoch, Objects.requireNonNull(inForce).getConfig(), context));
        } else {
            elected().ifPresent(elected -> elected.configure(config));
        }
    }

    /** With no ZooKeeper to say when a job ends, its nodes would be kept for ever. */
    private void windDownIfOff(RequestKey request) {
        RequestStatus status = rounds.status(request);
        if (status == null || inForce == null || session != null) {
            return;
        }
        DoorCommands.windDown(status).ifPresent(command -> {
            var unused = send(command).whenComplete((reply, failure) -> {
                if (failure != null) {
                    loop.after(ElectedConnection.RETRY, () -> windDownIfOff(request));
                }
            });
        });
    }

    /** Holds are known from their topic alone, where they are in order, so the reply to one waits for that. */
    private CompletableFuture<Reply> send(SpecificRecord command) {
        CompletableFuture<Reply> reply = link.sendBlocking(DoorCommands.signed(ZuulIds.DOOR, command));
        return command instanceof NodeHeld
                ? reply.thenCompose(answer -> link.current().thenApply(nothing -> answer))
                : reply;
    }

    private Optional<ElectedBridge> elected() {
        return Optional.ofNullable(session).map(EnsembleSession::elected);
    }

    private Map<String, String> withheld() {
        return elected().map(ElectedBridge::withheldProviders).orElse(Map.of());
    }

    List<Finding> conditions() {
        EnsembleSession current = session;
        if (current == null) {
            return List.of();
        }
        List<Finding> found = new ArrayList<>();
        found.add(
                current.connected()
                        ? Finding.ok("Zuul", "connected to ZooKeeper")
                        : Finding.problem(
                                "Zuul", "not connected to ZooKeeper", "check zookeeper-servers and zookeeper-tls"));
        withheld()
                .forEach((provider, why) -> found.add(Finding.warning(
                        "Zuul",
                        "provider " + provider + " is withheld: " + why,
                        "drain it in that launcher, then remove it there")));
        return found;
    }

    /** ZooKeeper does not count: its outage must not take the other front doors out of a load balancer. */
    @Override
    public boolean ready() {
        return caughtUp;
    }

    @Override
    public boolean healthy() {
        return loop.alive();
    }

    @Override
    public void close() {

        loop.stop(() -> Optional.ofNullable(session).ifPresent(EnsembleSession::close));
    }
}
