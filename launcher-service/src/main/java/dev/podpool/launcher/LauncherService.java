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
import dev.podpool.runtime.ProcessSettings;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micronaut.context.annotation.Requires;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The launcher: it carries out the allocator's orders in the clusters, and reports what it sees there. */
@Singleton
@Requires(env = Role.LAUNCHER)
public final class LauncherService implements Service {
    public static final int PORT = 8006;

    private final Reports reports;
    private final Launcher launcher;
    private final Follower config;
    private final Orders orders;

    LauncherService(
            ServiceSettings settings,
            LauncherSettings own,
            ProcessSettings process,
            Kafka kafka,
            MeterRegistry meters) {
        int calls = own.calls();
        var stuckAfter = Duration.ofSeconds(own.stuckSeconds());
        reports = new Reports(kafka, meters);
        launcher = new Launcher(
                new NodePlanner(stuckAfter), new Contexts(settings), calls, settings.environment(), reports, meters);
        config = Follower.fromStart(
                kafka,
                (topic, key, event) -> {
                    if (event instanceof ConfigInForce inForce) {
                        launcher.configure(inForce);
                    }
                },
                Topic.CONFIG);
        orders = new Orders(kafka, process.instanceId(), launcher).start();
        var unused = CompletableFuture.runAsync(reports::connect);
    }

    /** Starts a launcher with no context and no HTTP port. */
    public static LauncherService start(ServiceSettings settings, MeterRegistry meters) {
        TopicSetup.ensure(settings.kafka());
        return new LauncherService(
                settings,
                settings.as(LauncherSettings.class),
                settings.as(ProcessSettings.class),
                settings.kafka(),
                meters);
    }

    /** Gives a process its lasting id. Launchers that share a home folder differ in their machine or their port. */
    public static ServiceSettings withLastingId(ServiceSettings settings) {
        var process = settings.as(ProcessSettings.class);
        String owner = "launcher-" + hostName() + "-" + process.httpPort().orElse(PORT);
        return settings.with("PODPOOL_INSTANCE_ID", process.lastingId(owner));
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
        return orders.running() && config.running() && launcher.alive();
    }

    @Override
    @PreDestroy
    public void close() {
        orders.close();
        config.close();
        launcher.close();
        reports.close();
    }
}
