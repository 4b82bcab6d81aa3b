package dev.podpool.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micronaut.context.annotation.Requires;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServiceContextTest {
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    /** A service that the test steers, and watches, through counters. */
    @Singleton
    @Requires(env = "steered")
    static final class Steered implements Service {
        private final MeterRegistry metrics;

        Steered(MeterRegistry metrics) {
            this.metrics = metrics;
        }

        @Override
        public boolean ready() {
            return metrics.counter("caught.up").count() > 0;
        }

        @Override
        public boolean healthy() {
            return metrics.counter("broken").count() == 0;
        }

        @Override
        @PreDestroy
        public void close() {
            metrics.counter("closed").increment();
        }
    }

    @Singleton
    @Requires(env = "refusing")
    static final class Refusing implements ConfigListener {
        Refusing() {
            throw new IllegalStateException("the folder is full");
        }

        @Override
        public void close() {}
    }

    private ServiceContext start(int port, String... roles) {
        return new ServiceContext(new ServiceSettings(Map.of()), metrics, port, Map.of(), List.of(roles)).start();
    }

    private static String get(ServiceContext process, String path) throws Exception {
        var request = HttpRequest.newBuilder(process.url().resolve(path)).header("Accept", "application/json");
        var answer = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        return answer.statusCode() + " " + answer.body();
    }

    @Test
    void theProbesFollowTheServicesWhichCloseWithTheContext() throws Exception {
        try (var process = start(0, "steered")) {
            assertThat(get(process, "/ready")).isEqualTo("503 Unavailable");
            assertThat(get(process, "/health")).isEqualTo("200 OK");

            metrics.counter("caught.up").increment();
            metrics.counter("broken").increment();

            assertThat(get(process, "/ready")).isEqualTo("200 OK");
            assertThat(get(process, "/health")).isEqualTo("503 Unavailable");
            assertThat(get(process, "/metrics")).startsWith("200").contains("broken_total 1.0");
            for (String other : List.of("/env", "/beans", "/info", "/loggers", "/threaddump", "/routes")) {
                assertThat(get(process, other)).startsWith("404");
            }
        }
        assertThat(metrics.counter("closed").count()).isEqualTo(1);
    }

    @Test
    void aFailedStartGivesItsOwnWordsAndClosesTheOthers() {
        assertThatThrownBy(() -> start(0, "steered", "refusing")).hasMessage("the folder is full");
        assertThat(metrics.counter("closed").count()).isEqualTo(1);
    }

    @Test
    void aPortInUseIsNamed() {
        try (var first = start(0)) {
            int port = first.url().getPort();
            assertThatThrownBy(() -> start(port, "steered"))
                    .hasMessageStartingWith("cannot serve on 127.0.0.1:" + port);
        }
        assertThat(metrics.counter("closed").count()).isEqualTo(1);
    }
}
