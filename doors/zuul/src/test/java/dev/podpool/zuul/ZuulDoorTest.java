package dev.podpool.zuul;

import static dev.podpool.zuul.LocalEnsemble.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.door.AllocatorChannel;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.DoorKey;
import dev.podpool.door.View;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;

class ZuulDoorTest {
    private final View view = new View();

    private void note(String id, RequestState state, int secondsLater) {
        RequestStatus status = Examples.status(state);
        status.setId(id);
        status.setCreatedAt(Examples.NOW.plusSeconds(secondsLater));
        view.on(Topic.REQUEST_STATUS, id, status);
    }

    @Test
    void zuulsNameOfARequestMeansItsNewestRound() {
        note("zuul:200-0000000007:e1:1", RequestState.FULFILLED, 0);
        note("zuul:200-0000000007:e2:1", RequestState.WAITING, 1);
        note("zuul:200-0000000007:e1:1", RequestState.RELEASED, 0);
        assertThat(view.requestId("200-0000000007")).isEqualTo("zuul:200-0000000007:e2:1");
        assertThat(view.requestId("200-0000000008")).isEqualTo("200-0000000008");
    }

    @Test
    void zuulsIdOfANodeHoldsUntilTheNodeIsDeleted() {
        for (NodeState state : new NodeState[] {NodeState.IN_USE, NodeState.DELETED}) {
            var node = new Node();
            node.setId("0000000042");
            node.setRequestId(Examples.ID);
            node.setState(state);
            view.on(Topic.NODES, node.getId(), node);
            assertThat(view.nodeId("9000000042")).isEqualTo(state == NodeState.IN_USE ? "0000000042" : "9000000042");
        }
    }

    @Test
    void aBridgeWhoseLoopHasDiedIsNotHealthy() {
        var channel = new AllocatorChannel() {
            @Override
            public CompletableFuture<Reply> send(SpecificRecord command) {
                return new CompletableFuture<>();
            }

            @Override
            public CompletableFuture<Void> catchUp() {
                return CompletableFuture.completedFuture(null);
            }

            @Override
            public boolean running() {
                return true;
            }

            @Override
            public void close() {}
        };
        try (var link = new AllocatorLink(listener -> channel);
                var bridge =
                        ZuulBridge.start(link, new DoorKey(Examples.SEALING_KEY, "zuul"), new SimpleMeterRegistry())) {
            eventually().until(bridge::ready);
            assertThat(bridge.healthy()).isTrue();
            bridge.configChanged(new ConfigInForce() {
                @Override
                public Config getConfig() {
                    throw new StackOverflowError("planted");
                }
            });
            eventually().until(() -> !bridge.healthy());
        }
    }
}
