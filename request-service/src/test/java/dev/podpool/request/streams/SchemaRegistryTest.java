package dev.podpool.request.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.events.InputRejected;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistryTest extends WithTopology {
    private final AtomicInteger status = new AtomicInteger(503);
    private final AtomicReference<String> authorization = new AtomicReference<>();

    @BeforeEach
    void serveASchema() {
        registry.createContext("/schemas/ids/7", exchange -> {
            try (exchange) {
                authorization.set(exchange.getRequestHeaders().getFirst("Authorization"));
                exchange.sendResponseHeaders(status.get(), 0);
                var answer = Map.of("schema", NodesRequested.getClassSchema().toString());
                exchange.getResponseBody().write(new ObjectMapper().writeValueAsBytes(answer));
            }
        });
    }

    private void sendFramed(String id) {
        byte[] plain = Events.encode(request(id));
        var framed =
                ByteBuffer.allocate(plain.length - 5).put((byte) 0).putInt(7).put(plain, 10, plain.length - 10);
        send(Topic.REQUESTS, id, framed.array());
    }

    private Map<String, RequestStatus> tickUntilThereAreStatuses() {
        return await().pollInSameThread()
                .until(
                        () -> {
                            send(Topic.CLOCK, new Tick());
                            return latest(Topic.REQUEST_STATUS, RequestStatus.class);
                        },
                        statuses -> !statuses.isEmpty());
    }

    @Test
    void eventsWaitInTheirOrderForARegistryThatIsAwayAndOthersAreServed() {
        sendFramed("kept");
        sendFramed("dropped");
        send(Topic.REQUESTS, RequestReleased.newBuilder().setId("dropped").build());
        send(Topic.REQUESTS, request("other"));
        send(Topic.CLOCK, new Tick());
        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class)).containsOnlyKeys("other");

        status.set(200);

        Map<String, RequestState> states = new HashMap<>();
        while (states.size() < 2) {
            tickUntilThereAreStatuses().forEach((id, found) -> states.put(id, found.getState()));
        }
        assertThat(states).isEqualTo(Map.of("kept", RequestState.WAITING, "dropped", RequestState.CANCELLED));
        assertThat(latest(Topic.REJECTED, InputRejected.class)).isEmpty();
        assertThat(authorization).hasValue("Basic " + Base64.getEncoder().encodeToString("me:a/b@c!".getBytes(UTF_8)));
    }

    @Test
    void anEventThatWaitedTooLongIsRejectedAndItsIdStaysFree() {
        sendFramed("late");
        now = now.plus(DeferredInputs.PATIENCE).plusSeconds(1);
        send(Topic.CLOCK, new Tick());

        assertThat(latest(Topic.REJECTED, InputRejected.class).get("late").getCause())
                .contains("registry does not answer");
        send(Topic.REQUESTS, request("late"));
        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class).get("late").getState())
                .isEqualTo(RequestState.WAITING);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "registry:8081",
                "ftp://me:hush@registry",
                "http://me:hush",
                "http://me:hush@",
                "https://me:hush@a b"
            })
    void aUrlThatCannotWorkIsRefusedAtTheStartWithoutItsPassword(String url) {
        assertThatThrownBy(() -> new SchemaRegistry(url))
                .hasMessageStartingWith("PODPOOL_SCHEMA_REGISTRY_URL must look like")
                .hasMessageNotContaining("hush")
                .hasNoCause();
    }
}
