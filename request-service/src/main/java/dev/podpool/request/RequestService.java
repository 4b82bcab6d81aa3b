package dev.podpool.request;

import static dev.podpool.runtime.ServiceGroup.inBackground;
import static dev.podpool.runtime.ServiceGroup.result;

import dev.podpool.client.SealingKey;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.Doors;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.request.access.Secrets;
import dev.podpool.request.http.HttpApi;
import dev.podpool.request.metrics.PoolMetrics;
import dev.podpool.request.streams.AllocatorService;
import dev.podpool.runtime.Daemon;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceGroup;
import dev.podpool.runtime.Settings;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** The allocator, the HTTP API and the doors. Run as many as you like; they share {@link Secrets}. */
public final class RequestService implements Service {
    private final Settings settings;
    private final PrometheusMeterRegistry registry;
    private final Secrets secrets;
    private final ServiceGroup parts = new ServiceGroup();
    private final CompletableFuture<HttpApi> http;
    private final CompletableFuture<URI> url = new CompletableFuture<>();

    /** Begins the part of the start that needs no Kafka. {@link #connect} does the rest. */
    public RequestService(Settings settings, PrometheusMeterRegistry registry) {
        this.settings = settings;
        this.registry = registry;
        secrets = Secrets.of(settings);
        var tokens = secrets.tokens();
        // A door may have settings for Netty, which reads them once.
        var unused = Doors.installed();
        http = inBackground(() -> new HttpApi(settings, tokens, registry));
    }

    public static RequestService start(Settings settings, PrometheusMeterRegistry registry) {
        var service = new RequestService(settings, registry);
        try {
            return service.connect(service);
        } catch (RuntimeException e) {
            service.close();
            throw e;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Daemon.run(settings -> {
            var service = start(settings, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
            LoggerFactory.getLogger(RequestService.class).info("Serving on {}", service.url());
            return service;
        });
    }

    /**
     * Finishes the start. The caller closes the service if this throws.
     *
     * @param whole what {@code /ready} and {@code /health} report on: this service, or the process that it is part of
     */
    public RequestService connect(Service whole) {
        Kafka kafka = settings.kafka();
        SealingKey key = secrets.sealingKey();
        TopicSetup.ensure(kafka);
        var allocator = parts.start(() -> AllocatorService.start(settings, registry));

        AllocatorLink link = result(parts.start(() -> new AllocatorLink(kafka)));

        var metrics = new PoolMetrics(link, result(allocator)::isActive, registry);
        Doors.open(parts, settings, link, key, result(allocator)::isActive, registry);
        url.complete(result(http).serve(kafka, key, link, new HttpApi.Vitals(whole, metrics::scrape)));
        parts.awaitStart();
        return this;
    }

    /** Where the HTTP API is. With {@code PODPOOL_HTTP_PORT=0} this has the port that was picked. */
    public URI url() {
        return url.join();
    }

    @Override
    public boolean ready() {
        return url.isDone() && parts.ready();
    }

    @Override
    public boolean healthy() {
        return parts.healthy();
    }

    @Override
    public void close() {
        http.thenAccept(HttpApi::close).exceptionally(neverStarted -> null).join();
        parts.close();
    }
}
