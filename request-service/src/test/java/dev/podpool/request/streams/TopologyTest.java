package dev.podpool.request.streams;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.client.Commands;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.InputRejected;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TopologyTest extends WithTopology {
    @BeforeEach
    void configure() {
        send(Topic.CONFIG_CHANGES, new ConfigChanged(0L, ConfigSource.APPLIED, config(pool("ci", pods(9), "a")), null));
    }

    static Stream<Arguments> badInput() {
        byte[] good = Events.encode(request("bad"));
        byte[] unknown = good.clone();
        unknown[5]++;
        // The id's length now reads as 2^30.
        byte[] lying = ByteBuffer.allocate(15)
                .put(good, 0, 10)
                .put(new byte[] {-128, -128, -128, -128, 8})
                .array();
        return Stream.of(
                Arguments.of("not Avro single-object encoding", "bad", "{\"labels\": [\"a\"]}".getBytes(UTF_8)),
                Arguments.of("unknown schema", "bad", unknown),
                Arguments.of(
                        "not a valid dev.podpool.events.NodesRequested", "bad", Arrays.copyOf(good, good.length - 3)),
                Arguments.of("not a valid dev.podpool.events.NodesRequested", "bad", lying),
                Arguments.of("more bytes follow", "bad", Arrays.copyOf(good, good.length + 1)),
                Arguments.of("a tombstone is not an event", "bad", null),
                Arguments.of("key must equal the id", "other", good),
                Arguments.of("key must equal the id", null, good),
                Arguments.of("the limit is 262144", "bad", new byte[300_000]),
                Arguments.of("cannot get schema 9 from the registry: HTTP 404", "bad", new byte[] {0, 0, 0, 0, 9, 1}),
                Arguments.of(
                        "labels must have",
                        "bad",
                        Events.encode(NodesRequested.newBuilder()
                                .setId("bad")
                                .setLabels(List.of())
                                .build())));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badInput")
    void badInputIsRejectedWithItsCauseAndTheNextIsServed(String cause, String key, byte[] value) {
        send(Topic.REQUESTS, key, value);
        send(Topic.REQUESTS, request("good"));

        assertThat(latest(Topic.REJECTED, InputRejected.class).values())
                .singleElement()
                .satisfies(it -> assertThat(it.getCause()).contains(cause));
        var statuses = latest(Topic.REQUEST_STATUS, RequestStatus.class);
        assertThat(statuses).containsOnlyKeys("bad", "good");
        assertThat(statuses.get("bad").getState()).isEqualTo(RequestState.FAILED);
        assertThat(statuses.get("bad").getReason()).contains(cause);
        assertThat(statuses.get("good").getState()).isEqualTo(RequestState.LAUNCHING);
    }

    @Test
    void mangledEventsNeverStopTheAllocator() {
        var random = new Random(1);
        for (int i = 0; i < 500; i++) {
            byte[] bytes = Events.encode(request("r" + i));
            int afterId = 15;
            bytes[afterId + random.nextInt(bytes.length - afterId)] = (byte) random.nextInt();
            send(Topic.REQUESTS, "r" + i, bytes);
        }
        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class).values())
                .hasSize(500)
                .noneMatch(status -> status.getReason().contains("bug"));
    }

    @Test
    void aKnownIdKeepsItsStatusWhateverArrives() {
        send(Topic.REQUESTS, request("1"));
        var unused = latest(Topic.REQUEST_STATUS, RequestStatus.class);
        send(Topic.REQUESTS, "1", null);
        send(
                Topic.REQUESTS,
                NodesRequested.newBuilder(request("1")).setTenant("other").build());

        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class)).isEmpty();
        assertThat(latest(Topic.REJECTED, InputRejected.class).get("1").getCause())
                .contains("other contents");
    }

    @Test
    void aRequesterCannotSpeakForTheLauncherOrTheReconciler() {
        send(Topic.REQUESTS, new ConfigChanged(1L, ConfigSource.APPLIED, config(), null));
        assertThat(latest(Topic.REJECTED, InputRejected.class).get("config").getCause())
                .isEqualTo("ConfigChanged does not belong on the requests topic");
        assertThat(latest(Topic.CONFIG, ConfigInForce.class).get("config").getVersion())
                .isEqualTo(1);
    }

    @Test
    void aSenderThatGetsAReplyKeepsItsId() {
        var record = new TestRecord<>(
                "1",
                Events.encode(NodesRequested.newBuilder(request("1"))
                        .setLeaseSeconds(-1)
                        .build()),
                now);
        record.headers().add(Commands.REPLY_KEY, "me".getBytes(UTF_8));
        send(Topic.REQUESTS, record);
        send(Topic.REQUESTS, request("1"));

        assertThat(latest(Topic.REPLIES, Reply.class).get("me").getOutcome()).isEqualTo(Outcome.INVALID);
        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class).get("1").getState())
                .isEqualTo(RequestState.LAUNCHING);
    }

    @Test
    void registryFramingIsReadWithAnOlderWriterSchema() throws IOException {
        Schema older = SchemaBuilder.record("dev.podpool.events.NodesRequested")
                .fields()
                .requiredString("id")
                .name("labels")
                .type()
                .array()
                .items()
                .stringType()
                .noDefault()
                .endRecord();
        registry.createContext("/schemas/ids/7", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write(new ObjectMapper().writeValueAsBytes(Map.of("schema", older.toString())));
            }
        });
        var framed = new ByteArrayOutputStream();
        framed.write(new byte[] {0, 0, 0, 0, 7});
        new GenericDatumWriter<GenericRecord>(older)
                .write(
                        new GenericRecordBuilder(older)
                                .set("id", "1")
                                .set("labels", List.of("a"))
                                .build(),
                        EncoderFactory.get().directBinaryEncoder(framed, null));
        send(Topic.REQUESTS, "1", framed.toByteArray());

        RequestStatus status = latest(Topic.REQUEST_STATUS, RequestStatus.class).get("1");
        assertThat(status.getState()).isEqualTo(RequestState.LAUNCHING);
        assertThat(status.getPriority()).isEqualTo(200);
    }

    @Test
    void finishedRecordsLeaveStoreAndTopicsAfterSevenDays() {
        send(Topic.REQUESTS, request("1"));
        send(Topic.REQUESTS, new RequestReleased("1", null, null));
        report("0000000001", NodePhase.GONE);
        now = now.plus(Store.RETENTION).minusSeconds(1);
        send(Topic.CLOCK, new Tick());
        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class).get("1")).isNotNull();

        now = now.plus(Duration.ofHours(1));
        send(Topic.CLOCK, new Tick());
        assertThat(latest(Topic.REQUEST_STATUS, RequestStatus.class)).containsEntry("1", null);
        assertThat(latest(Topic.NODES, Node.class)).containsEntry("0000000001", null);
        try (var left = driver.<String, byte[]>getKeyValueStore(Store.NAME).all()) {
            assertThat(left)
                    .toIterable()
                    .extracting(entry -> entry.key)
                    .containsExactly("live/ConfigInForce", "live/LastTick", "live/NodeCounter");
        }
    }

    @Test
    void capacityFollowsAndAPoolThatLeftTheConfigLeavesTheTopic() {
        send(Topic.REQUESTS, request("1"));
        driver.advanceWallClockTime(Duration.ofMillis(100));
        assertThat(latest(Topic.CAPACITY, Capacity.class).get("pool/k8s/ci").getUsed())
                .isEqualTo(pods(1));

        send(
                Topic.CONFIG_CHANGES,
                new ConfigChanged(1L, ConfigSource.APPLIED, config(pool("new", pods(1), "a")), null));
        driver.advanceWallClockTime(Duration.ofMillis(100));
        assertThat(latest(Topic.CAPACITY, Capacity.class))
                .containsEntry("pool/k8s/ci", null)
                .containsKey("pool/k8s/new");
    }
}
