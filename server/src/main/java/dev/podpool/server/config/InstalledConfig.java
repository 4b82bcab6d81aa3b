package dev.podpool.server.config;

import dev.podpool.client.Commands;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Reply;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.reconciler.publish.CurrentConfig;
import dev.podpool.runtime.ServiceSettings;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Reads and proposes the config of a running installation, with messages for someone at a terminal. It connects in the
 * background, because that takes about as long as loading a large config.
 */
final class InstalledConfig implements AutoCloseable {
    private static final int CONNECT_MILLIS = 10_000;
    private static final String LIBRARY_LOG_LEVEL = "PODPOOL_LIBRARY_LOG_LEVEL";

    private final CompletableFuture<CurrentConfig> current;
    private final CompletableFuture<Optional<Commands>> commands;

    /** Only a command that proposes needs the rights to write. */
    InstalledConfig(ServiceSettings settings, boolean toPropose) {
        if (settings.get(LIBRARY_LOG_LEVEL).isEmpty()) {
            // Kafka's client would warn of each attempt to connect, burying the one line that says what to do.
            System.getProperties().putIfAbsent(LIBRARY_LOG_LEVEL, "ERROR");
        }
        var found = CompletableFuture.supplyAsync(() -> find(settings.kafka()));
        current = found.thenApplyAsync(kafka -> new CurrentConfig(kafka, config -> {}));
        commands = found.thenApplyAsync(kafka -> toPropose ? Optional.of(new Commands(kafka)) : Optional.empty());
    }

    Optional<ConfigInForce> inForce() {
        return current.join().fresh();
    }

    Reply propose(ConfigChanged change) {
        try {
            return commands.join().orElseThrow().send(change).join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw new IllegalStateException(
                        "the request service has not answered; the config may come into force when it runs", e);
            }
            throw e;
        }
    }

    /** This makes no topics, since missing ones more likely mean a wrong address or prefix. */
    private static Kafka find(Kafka kafka) {
        try (Admin admin = kafka.admin()) {
            var topics = admin.listTopics(new ListTopicsOptions().timeoutMs(CONNECT_MILLIS))
                    .names();
            if (!topics.toCompletionStage().toCompletableFuture().join().contains(kafka.name(Topic.CONFIG))) {
                throw new IllegalStateException(
                        "no podpool has run at " + kafka + "; start it, or set PODPOOL_TOPIC_PREFIX");
            }
            return kafka;
        } catch (CompletionException e) {
            if (e.getCause() instanceof RetriableException) {
                throw new IllegalStateException(
                        "no Kafka answers at " + kafka.servers() + "; set PODPOOL_KAFKA_BOOTSTRAP_SERVERS", e);
            }
            throw e;
        }
    }

    /** Closing does not wait for a connection that is still being made. */
    @Override
    public void close() {
        var unused = CompletableFuture.allOf(
                current.thenAccept(CurrentConfig::close), commands.thenAccept(made -> made.ifPresent(Commands::close)));
    }
}
