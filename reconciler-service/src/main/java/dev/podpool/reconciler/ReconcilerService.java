package dev.podpool.reconciler;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.podpool.client.Commands;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Reply;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.reconciler.doctor.ConfigExaminer;
import dev.podpool.reconciler.doctor.Doctor;
import dev.podpool.reconciler.doctor.FindingsPublisher;
import dev.podpool.reconciler.namespaces.NamespaceSelectors;
import dev.podpool.reconciler.publish.ConfigPublisher;
import dev.podpool.reconciler.publish.ConfigWatcher;
import dev.podpool.reconciler.publish.CurrentConfig;
import dev.podpool.runtime.ConfigListener;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micronaut.context.annotation.Requires;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.LoggerFactory;

/**
 * Publishes the config at {@code PODPOOL_CONFIG}, if that is set, and hands the config in force, whoever published it,
 * to the parts that act on it.
 */
@Singleton
@Requires(env = Role.RECONCILER)
public final class ReconcilerService implements Service {
    public static final int PORT = 8007;

    private final List<ConfigListener> parts = new ArrayList<>();
    private final CurrentConfig current;

    private final Optional<ConfigWatcher> watcher;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "config-watcher"));
    private final Future<?> looking;
    private boolean failing;

    ReconcilerService(
            ServiceSettings settings,
            ReconcilerSettings own,
            Kafka kafka,
            MeterRegistry metrics,
            List<ConfigListener> addons) {
        var clusters = new Clusters(settings);
        parts.add(new NamespaceSelectors(clusters, metrics));
        parts.add(new ConfigExaminer(Doctor.forReconciler(clusters), metrics, new FindingsPublisher(kafka)));
        parts.addAll(addons);

        current = new CurrentConfig(kafka, config -> parts.forEach(part -> part.onConfig(config)));
        var publisher = new ConfigPublisher(current::fresh, change -> propose(kafka, change));
        watcher = own.config()
                .map(path -> new ConfigWatcher(
                        path, own.secureConfig(), settings.environment(), publisher, current::known, metrics));
        Gauge.builder(
                        "podpool.config.version",
                        () -> current.known().map(ConfigInForce::getVersion).orElse(0L))
                .description("The version of the config in force")
                .register(metrics);
        looking = thread.scheduleWithFixedDelay(this::look, 0, ConfigWatcher.INTERVAL.toMillis(), MILLISECONDS);
    }

    /** Starts a reconciler with no context and no HTTP port. */
    public static ReconcilerService start(
            ServiceSettings settings, MeterRegistry metrics, List<ConfigListener> addons) {
        TopicSetup.ensure(settings.kafka());
        return new ReconcilerService(
                settings, settings.as(ReconcilerSettings.class), settings.kafka(), metrics, addons);
    }

    /** Each proposal has its own connection, since one that stayed open would read the replies to every request. */
    private static Reply propose(Kafka kafka, ConfigChanged change) {
        try (var commands = new Commands(kafka)) {
            return commands.send(change).join();
        }
    }

    private void look() {
        try {
            if (!current.caughtUp()) {
                current.fresh();
            }
            watcher.ifPresent(ConfigWatcher::look);
            failing = false;
        } catch (RuntimeException e) {
            if (!failing && !thread.isShutdown()) {
                // The logger is not static, since it would then be made before main has set up logging.
                LoggerFactory.getLogger(ReconcilerService.class)
                        .warn("Waiting for Kafka and the allocator, to bring the config into force: {}", e.toString());
            }
            failing = true;
        }
    }

    @Override
    public boolean ready() {
        return current.caughtUp()
                && watcher.map(watching ->
                                watching.hadItsSay() && current.known().isPresent())
                        .orElse(true)
                && parts.stream().allMatch(ConfigListener::ready);
    }

    @Override
    public boolean healthy() {
        return current.running() && !looking.isDone() && parts.stream().allMatch(ConfigListener::healthy);
    }

    @Override
    @PreDestroy
    public void close() {
        thread.shutdownNow();
        current.close();

        parts.forEach(ConfigListener::close);
    }
}
