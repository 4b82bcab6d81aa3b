package dev.podpool.runtime;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.management.endpoint.annotation.Endpoint;
import io.micronaut.management.endpoint.annotation.Read;
import io.micronaut.scheduling.TaskExecutors;
import io.micronaut.scheduling.annotation.ExecuteOn;
import java.lang.management.ManagementFactory;

/**
 * The management endpoints, which need no token and answer whatever the caller says that it accepts. Micronaut's own
 * {@code /health} is off: it also fails while a service is not ready, so an outage of Kafka would restart every pod.
 */
final class ProbeEndpoints {
    private static final String GROUP = "podpool";

    private ProbeEndpoints() {}

    @Endpoint(id = "ready", defaultSensitive = false, defaultConfigurationId = GROUP)
    static final class Readiness {
        private final ServiceContext process;

        Readiness(ServiceContext process) {
            this.process = process;
        }

        @Read(produces = MediaType.ALL)
        @ExecuteOn(TaskExecutors.BLOCKING)
        HttpResponse<String> read() {
            return answer(process.ready());
        }
    }

    @Endpoint(id = "health", defaultSensitive = false, defaultConfigurationId = GROUP)
    static final class Liveness {
        private final ServiceContext process;

        Liveness(ServiceContext process) {
            this.process = process;
        }

        @Read(produces = MediaType.ALL)
        @ExecuteOn(TaskExecutors.BLOCKING)
        HttpResponse<String> read() {
            return answer(
                    process.healthy() && ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null);
        }
    }

    @Endpoint(id = "metrics", defaultSensitive = false, defaultConfigurationId = GROUP)
    static final class Scrape {
        private final MetricsText metrics;

        Scrape(MetricsText metrics) {
            this.metrics = metrics;
        }

        @Read(produces = MediaType.ALL)
        @ExecuteOn(TaskExecutors.BLOCKING)
        HttpResponse<String> read() {
            return HttpResponse.ok(metrics.scrape()).contentType("text/plain; version=0.0.4; charset=utf-8");
        }
    }

    private static HttpResponse<String> answer(boolean well) {
        return HttpResponse.status(well ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
                .contentType(MediaType.TEXT_PLAIN)
                .body(well ? "OK" : "Unavailable");
    }
}
