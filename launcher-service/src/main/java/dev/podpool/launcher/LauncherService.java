package dev.podpool.launcher;

import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.ConfigInForce;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.control.Launcher;
import dev.podpool.launcher.control.Orders;
import dev.podpool.launcher.control.Reports;
import dev.podpool.launcher.kubernetes.TrimmedModel;
import dev.podpool.launcher.rules.NodePlanner;
import dev.podpool.runtime.Daemon;
import dev.podpool.runtime.Probes;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The launcher: it carries out the allocator's orders in the clusters, and reports what it sees there. */
public final class LauncherService implements Service {
    private static final int PORT = 8006;

    private final Reports reports;
    private final Launcher launcher;
    private final Follower config;
    private final Orders orders;

    private LauncherService(Settings settings, MeterRegistry meters) {
        int calls = settings.number("PODPOOL_LAUNCHER_CALLS", 32, 1, 1000);
        var stuckAfter = Duration.ofSeconds(settings.number("PODPOOL_LAUNCHER_STUCK_SECONDS", 300, 1, 10_000_000));
        Kafka kafka = settings.kafka();
        TopicSetup.ensure(kafka);
        reports = new Reports(kafka, meters);
        launcher = new Launcher(new NodePlanner(stuckAfter), new Contexts(settings), calls, reports, meters);
        config = Follower.fromStart(
                kafka,
                (topic, key, event) -> {
                    if (event instanceof ConfigInForce inForce) {
                        launcher.configure(inForce);
                    }
                },
                Topic.CONFIG);
        orders = new Orders(kafka, settings.get("PODPOOL_INSTANCE_ID"), launcher).start();
        var unused = CompletableFuture.runAsync(reports::connect);
    }

    public static LauncherService start(Settings settings, MeterRegistry meters) {
        return new LauncherService(settings, meters);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Daemon.run(settings -> {
            var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            int port = settings.port(PORT);
            var unused = CompletableFuture.runAsync(LauncherService::warmUp);
            // Launchers that share a home folder differ in their machine or their port.
            String id = settings.instanceId("launcher-" + hostName() + "-" + port);
            return new Probes(
                    start(settings.with("PODPOOL_INSTANCE_ID", id), meters), meters::scrape, settings.host(), port);
        });
    }

    /** Does once what is slow the first time, so that the first request does not pay for it. */
    public static void warmUp() {
        TrimmedModel.warmUp();
        var unused =
                new Credential("", null, false, "").sealTo(SealingKey.generate().publicKey());
    }

    private static String hostName() {
        return ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
    }

    /** A cluster that is out of reach does not count: the others are served all the same. */
    @Override
    public boolean ready() {
        return orders.caughtUp();
    }

    @Override
    public boolean healthy() {
        return orders.running() && config.running();
    }

    @Override
    public void close() {
        orders.close();
        config.close();
        launcher.close();
        reports.close();
    }
}
