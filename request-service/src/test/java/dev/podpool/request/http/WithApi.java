package dev.podpool.request.http;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static org.awaitility.Awaitility.await;

import dev.podpool.door.AllocatorLink;
import dev.podpool.door.DoorService;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Tenant;
import dev.podpool.request.OpenDoors;
import dev.podpool.request.access.TokenWatcher;
import dev.podpool.request.history.LogReader;
import dev.podpool.request.history.LogsInMemory;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.metrics.PoolMetrics;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.ServiceGroup;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micronaut.context.ApplicationContext;
import io.micronaut.context.RuntimeBeanDefinition;
import io.micronaut.runtime.server.EmbeddedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The real HTTP server on loopback, in front of an allocator in memory with room for two nodes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithApi {
    static final String TOKENS = "blue-token-for-tests tenant blue\nred-token-for-tests tenant red\n";

    /** The clock of the tenants' rates. It stands still, and moves on by a day after each test. */
    final AtomicLong nanoTime = new AtomicLong();

    IdentityProvider login;
    AllocatorLink link;
    TenantLimits limits;
    PoolMetrics metrics;
    TokenWatcher tokens;
    Path secrets;
    Http admin;
    Http blue;
    Http red;

    private ApplicationContext context;

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
    }

    double rateFactor() {
        return 1;
    }

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        secrets = folder;
        Files.writeString(folder.resolve("admin-token"), "admin-token-for-tests");
        writeTokens(TOKENS);
        login = new IdentityProvider();
        var logs = new LogsInMemory();
        link = new AllocatorLink(view -> new AllocatorInMemory(view, logs));
        limits = new TenantLimits(rateFactor(), nanoTime::get);
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        metrics = new PoolMetrics(link, () -> true, registry);
        configure(config(
                pool("ci", pods(2), "fedora", "debian"),
                tenant("blue").build(),
                tenant("red").build()));

        Map<String, Object> properties = new HashMap<>(HttpApi.properties(Optional.empty(), Optional.empty()));
        properties.putAll(login.properties());
        properties.putAll(Map.of(
                "podpool.secrets-dir", folder.toString(),
                "micronaut.server.host", "127.0.0.1",
                "micronaut.server.port", 0,
                "micronaut.server.netty.parent.shutdown-quiet-period", "0s",
                "micronaut.netty.event-loops.default.shutdown-quiet-period", "0s"));
        context = ApplicationContext.builder()
                .banner(false)
                .deduceEnvironment(false)
                .environmentPropertySource(false)
                .environments(Role.REQUEST)
                .properties(properties)
                .singletons(registry)
                .beanDefinitions(
                        instead(AllocatorLink.class, link),
                        instead(DoorService.class, new OpenDoors(new ServiceGroup(), List::of)),
                        instead(LogReader.Source.class, logs),
                        instead(TenantLimits.class, limits))
                .start();
        tokens = context.getBean(TokenWatcher.class);
        admin = new Http(context.getBean(EmbeddedServer.class).start().getURI(), "admin-token-for-tests");
        blue = admin.as("blue-token-for-tests");
        red = admin.as("red-token-for-tests");
    }

    private static <T> RuntimeBeanDefinition<T> instead(Class<T> type, T bean) {
        return RuntimeBeanDefinition.builder(type, () -> bean)
                .singleton(true)
                .replaces(type)
                .build();
    }

    static Tenant.Builder tenant(String name) {
        return Tenant.newBuilder().setName(name);
    }

    void configure(Config config) {
        long version = link.view().config().map(inForce -> inForce.getVersion()).orElse(0L);
        AllocatorCalls.done(link.send(ConfigChanged.newBuilder()
                        .setReplaces(version)
                        .setSource(ConfigSource.APPLIED)
                        .setConfig(config)
                        .build())
                .join());
    }

    void writeTokens(String text) throws IOException {
        Files.writeString(secrets.resolve("tokens"), text);
    }

    @AfterEach
    void clear() {
        nanoTime.addAndGet(Duration.ofDays(1).toNanos());
        admin.get("/v1/requests")
                .json()
                .forEach(request ->
                        admin.delete("/v1/requests/" + request.path("id").asText()));
        admin.get("/v1/nodes")
                .json()
                .forEach(node -> admin.delete("/v1/nodes/" + node.path("id").asText()));
    }

    @AfterAll
    void stop() {
        context.close();
        link.close();
        login.close();
    }
}
