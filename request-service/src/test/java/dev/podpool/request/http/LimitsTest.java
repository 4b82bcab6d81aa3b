package dev.podpool.request.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.podpool.events.NodesRequested;
import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.LimitExceededException;
import dev.podpool.request.limits.TenantRate;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** With a hundredth of the rates: bursts of 300 calls, 200 commands and 164 KiB of text. */
class LimitsTest extends WithApi {
    private static final Caller BLUE = Caller.ofTenant("blue");
    private static final String LARGE = IntStream.range(0, 50)
            .mapToObj(i -> "'key-" + i + "': '" + "x".repeat(1000) + "'")
            .collect(Collectors.joining(", ", "'metadata': {", "}"));

    @Override
    double rateFactor() {
        return 0.01;
    }

    @Test
    void requestsThatFailAtOnceCannotFillTheDisk() {
        List<Http.Answer> answers = IntStream.range(0, 5)
                .mapToObj(i -> blue.post("/v1/requests", "{'labels': ['none'], " + LARGE + "}"))
                .toList();

        assertThat(answers).extracting(Http.Answer::status).containsExactly(200, 200, 200, 429, 429);
        assertThat(answers.get(4).problem(429)).contains("tenant blue writes more than");
        long seconds = answers.get(4).headers().firstValueAsLong("Retry-After").orElseThrow();
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora']}").status()).isEqualTo(200);
        assertThat(red.post("/v1/requests", "{'labels': ['none'], " + LARGE + "}")
                        .status())
                .isEqualTo(200);

        nanoTime.addAndGet(Duration.ofSeconds(seconds).toNanos());
        assertThat(blue.post("/v1/requests", "{'labels': ['none'], " + LARGE + "}")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void eachChangeOfALargeRequestCostsItsSizeButItCanAlwaysBeReleased() {
        blue.fulfilled("{'id': 'large', 'labels': ['fedora'], " + LARGE + "}");

        assertThat(IntStream.range(0, 3)
                        .map(i -> blue.post("/v1/requests/large/renew", "{}").status()))
                .containsExactly(200, 200, 429);
        blue.get("/v1/requests/large/explanation").problem(429);
        assertThat(blue.delete("/v1/requests/large").text("/state")).isEqualTo("released");
    }

    @Test
    void askingForUnknownIdsCountsAsCommandsAndEverythingAsCalls() {
        assertThat(IntStream.range(0, 200)
                        .map(i -> blue.get("/v1/requests/nobody").status()))
                .containsOnly(404);
        assertThat(blue.get("/v1/requests/nobody").problem(429))
                .isEqualTo("tenant blue sends more than 2 commands a second");

        assertThat(IntStream.range(0, 99).map(i -> blue.get("/v1/pools").status()))
                .containsOnly(200);
        assertThat(blue.get("/v1/pools").problem(429)).isEqualTo("tenant blue makes more than 5 calls a second");
        assertThat(red.get("/v1/pools").status()).isEqualTo(200);
    }

    @Test
    void aTenantThatHasUsedUpItsTimeGetsNoListingsButStillGetsNodes() {
        limits.chargeAfterwards(BLUE, TenantRate.CORE_SECONDS, 1);

        List.of("/v1/requests", "/v1/nodes", "/v1/usage", "/v1/events", "/v1/overview", "/node-list")
                .forEach(path -> assertThat(blue.get(path).problem(429)).contains("of a core"));
        blue.fulfilled("{'labels': ['fedora']}");
    }

    @Test
    void aLongPollEndsWithItsConnection() throws IOException {
        blue.fulfilled("{'id': 'kept', 'labels': ['fedora']}");
        Runnable others = limits.occupy(BLUE, CallSlot.LONG_POLL, 2_997);
        List<Socket> polls = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            polls.add(begin(blue, "GET /v1/requests/kept?wait=600&after=99", ""));
        }
        eventually().until(() -> isFull(CallSlot.LONG_POLL));

        assertThat(blue.post("/v1/requests?wait=1", "{'id': 'refused', 'labels': ['fedora']}")
                        .problem(429))
                .contains("3000 of yours");
        blue.get("/v1/requests/refused").problem(404);
        for (Socket poll : polls) {
            poll.close();
        }
        others.run();
        eventually().ignoreExceptions().untilAsserted(() -> limits.occupy(BLUE, CallSlot.LONG_POLL, 3_000)
                .run());
    }

    @Test
    void aBodyThatNeverComesCountsUntilItsConnectionCloses() throws IOException {
        Runnable others = limits.occupy(BLUE, CallSlot.CALL, 4_000 - 13);
        try (Socket unused =
                begin(blue, "POST /v1/requests", "Content-Type: application/json\r\nContent-Length: 200000\r\n")) {
            eventually().until(() -> isFull(CallSlot.CALL));
            assertThat(blue.get("/v1/pools").problem(429)).contains("too many calls");
        }
        others.run();
        eventually().ignoreExceptions().untilAsserted(() -> limits.occupy(BLUE, CallSlot.CALL, 4_000)
                .run());
    }

    @Test
    void clientsThatLeaveInTheMiddleOfAListingLeaveNoSlotAndNoWarning() throws IOException {
        IntStream.range(0, 1_000).forEach(i -> link.send(NodesRequested.newBuilder()
                        .setId("many-" + i)
                        .setLabels(List.of("fedora"))
                        .build())
                .join());
        var warnings = new ListAppender<ILoggingEvent>();
        var log = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        var before = log.getLevel();
        warnings.start();
        log.setLevel(Level.WARN);
        log.addAppender(warnings);
        try {
            for (int i = 0; i < 30; i++) {
                try (Socket reader = begin(admin, "GET /v1/requests", "")) {
                    assertThat(reader.getInputStream().readNBytes(40_000)).hasSize(40_000);
                }
            }
            eventually().ignoreExceptions().untilAsserted(() -> {
                List<Runnable> taken = new ArrayList<>();
                try {
                    IntStream.range(0, 16).forEach(i -> taken.add(limits.occupy(Caller.ADMIN, CallSlot.LISTING, 64)));
                } finally {
                    taken.forEach(Runnable::run);
                }
            });
            assertThat(warnings.list).isEmpty();
        } finally {
            log.detachAppender(warnings);
            log.setLevel(before);
        }
    }

    private boolean isFull(CallSlot kind) {
        Object lock = limits;
        synchronized (lock) {
            try {
                limits.occupy(BLUE, kind, 1).run();
                return false;
            } catch (LimitExceededException e) {
                return true;
            }
        }
    }

    private static Socket begin(Http http, String line, String headers) throws IOException {
        var socket = new Socket(http.url().getHost(), http.url().getPort());
        socket.getOutputStream()
                .write("%s HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\n%s\r\n"
                        .formatted(line, http.token(), headers)
                        .getBytes(UTF_8));
        return socket;
    }
}
