package dev.podpool.zuul;

import static dev.podpool.zuul.Examples.KEY;
import static dev.podpool.zuul.Examples.node;
import static dev.podpool.zuul.Examples.status;
import static dev.podpool.zuul.LocalEnsemble.LAYOUT;
import static dev.podpool.zuul.LocalEnsemble.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.Commands;
import dev.podpool.config.ConfigLoader;
import dev.podpool.door.DoorKey;
import dev.podpool.door.View;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bridge on a real ZooKeeper, with the test as its allocator. */
class ElectedBridgeTest {
    private static final String REQUEST = LAYOUT.request(KEY.name());

    private record Sent(SpecificRecord command, CompletableFuture<Reply> reply) {
        void answer(RequestStatus status) {
            reply.complete(Reply.newBuilder()
                    .setOutcome(Outcome.DONE)
                    .setStatus(status)
                    .build());
        }
    }

    private final BlockingQueue<Sent> sent = new LinkedBlockingQueue<>();
    private LocalEnsemble ensemble;
    private volatile ElectedBridge bridge;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        ensemble = new LocalEnsemble(folder);
    }

    @AfterEach
    void stop() throws Exception {
        ensemble.close();
    }

    private void elect() throws Exception {
        var config = ConfigLoader.parse(
                        "providers: [{name: ours, driver: openshiftpods, context: c, pools: [{name: ci, labels: [{name: fedora, image: i}]}]}]")
                .config();
        var context = new ElectedBridge.Context(
                "podpool-x", new DoorKey(Examples.SEALING_KEY, "zuul"), new View(), new LatestRounds(), command -> {
                    var reply = new CompletableFuture<Reply>();
                    sent.add(new Sent(command, reply));
                    return reply;
                });
        ensemble.watch(event -> bridge.on(event));
        ensemble.onLoop(() -> bridge = new ElectedBridge(ensemble.connection, KEY.epoch(), config, context));
    }

    private void ask(String name) throws Exception {
        ensemble.create(LAYOUT.request(name), Examples.request("").json().toString());
    }

    private Sent next(Class<?> kind) throws InterruptedException {
        Sent next = sent.poll(1, MINUTES);
        assertThat(next.command()).isInstanceOf(kind);
        return next;
    }

    @Test
    void aNewLeaderAsksInZuulsOrderAndNoJobWaitsForAnothersReply() throws Exception {
        ask("300-0000000001");
        ask("200-0000000003");
        ask("200-0000000002");
        elect();
        assertThat(Commands.keyOf(next(NodesRequested.class).command())).isEqualTo("zuul:200-0000000002:e1:1");
        assertThat(Commands.keyOf(next(NodesRequested.class).command())).isEqualTo("zuul:200-0000000003:e1:1");
        assertThat(Commands.keyOf(next(NodesRequested.class).command())).isEqualTo("zuul:300-0000000001:e1:1");
    }

    @Test
    void aCommandThatWasNotAnsweredIsSentAgainUnderTheSameId() throws Exception {
        elect();
        ask(KEY.name());
        Sent first = next(NodesRequested.class);
        first.reply().completeExceptionally(new TimeoutException());
        Sent second = next(NodesRequested.class);
        assertThat(second.command()).isEqualTo(first.command());

        second.answer(status(RequestState.FULFILLED, node(1)));
        eventually().until(() -> ensemble.stateOf(REQUEST).equals("fulfilled"));
        assertThat(ensemble.stateOf(LAYOUT.node("9000000001"))).isEqualTo("ready");
    }

    @Test
    void aRequestThatZuulDeletesWhileItsCommandIsUnderWayIsReleased() throws Exception {
        elect();
        ask(KEY.name());
        Sent asked = next(NodesRequested.class);
        ensemble.zuul.delete(REQUEST, -1);
        asked.answer(status(RequestState.FULFILLED, node(1)));
        next(RequestReleased.class);
        assertThat(ensemble.zuul.getChildren(LAYOUT.nodes(), false)).isEmpty();
    }

    @Test
    void aSlowLaunchShowsAsPendingUnderTheBridgesLock() throws Exception {
        elect();
        ask(KEY.name());
        next(NodesRequested.class).answer(status(RequestState.LAUNCHING));
        eventually().until(() -> ensemble.stateOf(REQUEST).equals("pending"));
        assertThat(ensemble.zuul.getChildren(LAYOUT.requestLock(KEY.name()), false))
                .singleElement()
                .asString()
                .startsWith(ensemble.connection.contender());
    }

    @Test
    void aDeposedBridgeActsOnNoLateReply() throws Exception {
        elect();
        ask(KEY.name());
        Sent asked = next(NodesRequested.class);
        ensemble.loop.execute(bridge::end);
        asked.answer(status(RequestState.FULFILLED, node(1)));
        // Whatever the reply set off on the loop, and in the bridge's session, is over after these.
        for (int hop = 0; hop < 5; hop++) {
            ensemble.onLoop(() -> null);
            ensemble.connection.zooKeeper.exists(REQUEST, false);
        }
        assertThat(ensemble.stateOf(REQUEST)).isEqualTo("requested");
    }
}
