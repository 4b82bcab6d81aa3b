package dev.podpool.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CommandsTest {
    private static final Duration PERIOD = Duration.ofMillis(1);

    private final CompletableFuture<String> reply = new CompletableFuture<>();
    private final AtomicLong others = new AtomicLong();

    @Test
    void aCommandWaitsAsLongAsOthersAreAnswered() {
        var waiting = Commands.untilSilence(reply, PERIOD, 100, () -> {
            if (others.incrementAndGet() == 20) {
                reply.complete("at last");
            }
            return others.get();
        });

        assertThat(waiting.join()).isEqualTo("at last");
    }

    @Test
    void itTimesOutOnceNobodyIs() {
        var waiting = Commands.untilSilence(reply, PERIOD, 100, () -> Math.min(20, others.incrementAndGet()));

        assertThatThrownBy(waiting::join).hasCauseInstanceOf(TimeoutException.class);
        assertThat(others).hasValueBetween(21, 23);
    }

    @Test
    void aLostReplyIsGivenUpThoughOthersAreAnswered() {
        var waiting = Commands.untilSilence(reply, PERIOD, 5, others::incrementAndGet);

        assertThatThrownBy(waiting::join).hasCauseInstanceOf(TimeoutException.class);
    }
}
