package dev.podpool.zuul;

import dev.podpool.client.Commands;
import dev.podpool.client.SealingKey;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.ZooKeeper;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import dev.podpool.runtime.Loop;
import dev.podpool.runtime.Service;
import dev.podpool.zuul.ZuulIds.RequestKey;
import dev.podpool.zuul.ZuulIds.Round;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Serves Zuul as Nodepool does, while the config in force names a ZooKeeper. Every replica of the request service has
 * one; they elect the one that writes. All state is in Kafka and ZooKeeper, and is touched here on one thread.
 */
public final class ZuulBridge implements Service, Follower.Listener {
    private final Loop loop = new Loop("zuul-bridge");
    private final AllocatorView allocator = new AllocatorView();
    private final SealingKey key;
    private final CompletableFuture<Commands> commands = new CompletableFuture<>();
    private @Nullable ConfigInForce inForce;
    private volatile @Nullable Session session;
    private volatile boolean caughtUp;

    /** Call before anything else in the process uses Netty, which reads its settings once. */
    public static void prepareNetty() {
        ClientTls.prepareNetty();
    }

    /** Have it hear of the allocator's events from their start, and then call {@link #start}. */
    public ZuulBridge(SealingKey key, MeterRegistry metrics) {
        ClientTls.prepareNetty();
        this.key = key;
        measure(metrics);
    }

    /** @param link whose follower feeds this bridge */
    public ZuulBridge start(Commands link) {
        commands.complete(link);
        catchUp();
        return this;
    }

    private void measure(MeterRegistry metrics) {
        Gauge.builder(
                        "podpool.zuul.connected",
                        () -> Optional.ofNullable(session)
                                        .filter(Session::connected)
                                        .isPresent()
                                ? 1
                                : 0)
                .description("1 while this replica is connected to Zuul's ZooKeeper")
                .register(metrics);
        Gauge.builder("podpool.zuul.leading", () -> term().isPresent() ? 1 : 0)
                .description("1 while this replica is the one that serves Zuul")
                .register(metrics);
        Gauge.builder("podpool.zuul.withheld.providers", () -> term().map(Term::withheldProviders)
                        .orElse(0))
                .description("Providers not served to Zuul because another launcher still has them")
                .register(metrics);
    }

    private void catchUp() {
        var unused = commands.join()
                .follower()
                .catchUp()
                .whenCompleteAsync(
                        (nothing, failure) -> {
                            if (failure == null) {
                                caughtUp = true;
                                followConfig();
                            } else {
                                loop.after(Connection.RETRY, this::catchUp);
                            }
                        },
                        loop);
    }

    @Override
    public void on(Topic topic, String id, @Nullable SpecificRecord event) {
        if (event instanceof RequestStatus status) {
            Round.parse(id).ifPresent(round -> loop.execute(() -> onStatus(round, status)));
        } else if (event != null) {
            loop.execute(() -> note(event));
        }
    }

    private void note(SpecificRecord event) {
        if (event instanceof Node node && allocator.note(node)) {
            term().ifPresent(term -> term.onNode(node));
        } else if (event instanceof Capacity capacity && allocator.note(capacity)) {
            term().ifPresent(Term::onCapacity);
        } else if (event instanceof ConfigInForce config) {
            inForce = config;
            followConfig();
        }
    }

    private void onStatus(Round round, RequestStatus status) {
        allocator.note(round, status);
        term().ifPresentOrElse(term -> term.advance(round.key()), () -> {
            allocator.forgetIfFinished(round.key());
            windDownIfOff(round.key());
        });
    }

    private void followConfig() {
        if (!caughtUp || inForce == null) {
            return;
        }
        var config = inForce.getConfig();
        ZooKeeper ensemble = config.getZookeeper();
        Session current = session;
        if (current != null && !Objects.equals(current.ensemble, ensemble)) {
            if (ensemble == null) {
                current.withdraw();
            } else {
                current.close();
            }
            session = null;
        }
        if (ensemble == null) {
            allocator.keys().forEach(this::windDownIfOff);
        } else if (session == null) {
            var context = new Term.Context("podpool-" + inForce.getInstallation(), key, allocator, this::send);
            session = new Session(
                    ensemble,
                    context.launcher(),
                    loop,
                    (connection, epoch) -> new Term(
                            connection, epoch, Objects.requireNonNull(inForce).getConfig(), context));
        } else {
            term().ifPresent(term -> term.configure(config));
        }
    }

    /** With no ZooKeeper to say when a job ends, its nodes would be kept for ever. */
    private void windDownIfOff(RequestKey request) {
        RequestStatus status = allocator.status(request);
        if (status == null || !caughtUp || inForce == null || session != null) {
            return;
        }
        Translation.unseen(status).ifPresent(command -> {
            var unused = send(command).whenComplete((reply, failure) -> {
                if (failure != null) {
                    loop.after(Connection.RETRY, () -> windDownIfOff(request));
                }
            });
        });
    }

    /** Holds are known from their topic alone, where they are in order, so the reply to one waits for that. */
    private CompletableFuture<Reply> send(SpecificRecord command) {
        CompletableFuture<Reply> reply = commands.join().send(command);
        return command instanceof NodeHeld
                ? reply.thenCompose(
                        answer -> commands.join().follower().catchUp().thenApply(nothing -> answer))
                : reply;
    }

    private Optional<Term> term() {
        return Optional.ofNullable(session).map(Session::term);
    }

    /** ZooKeeper does not count: its outage must not take the other front doors out of a load balancer. */
    @Override
    public boolean ready() {
        return caughtUp;
    }

    @Override
    public boolean healthy() {
        return true;
    }

    @Override
    public void close() {

        loop.stop(() -> Optional.ofNullable(session).ifPresent(Session::close));
    }
}
