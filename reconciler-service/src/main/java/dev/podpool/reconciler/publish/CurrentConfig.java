package dev.podpool.reconciler.publish;

import dev.podpool.events.ConfigInForce;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Follows the config in force. */
public final class CurrentConfig implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final AtomicReference<ConfigInForce> latest = new AtomicReference<>();
    private final Follower follower;
    private volatile boolean caughtUp;
    private final Consumer<ConfigInForce> listener;

    /** The listener gets versions only once {@link #fresh} has succeeded, so it never acts on an outdated one. */
    public CurrentConfig(Kafka kafka, Consumer<ConfigInForce> listener) {
        this.listener = listener;
        follower = Follower.fromStart(
                kafka,
                (topic, key, event) -> {
                    if (event instanceof ConfigInForce config) {
                        arrived(config);
                    }
                },
                Topic.CONFIG);
    }

    /** The last one seen, without asking Kafka. */
    public Optional<ConfigInForce> known() {
        return Optional.ofNullable(latest.get());
    }

    /** Waits for all that is committed. Throws {@code CompletionException} if Kafka is out of reach. */
    public Optional<ConfigInForce> fresh() {
        follower.catchUp().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        synchronized (this) {
            if (!caughtUp) {
                caughtUp = true;
                known().ifPresent(listener);
            }
        }
        return known();
    }

    public boolean caughtUp() {
        return caughtUp;
    }

    public boolean running() {
        return follower.running();
    }

    private synchronized void arrived(ConfigInForce config) {
        latest.set(config);
        if (caughtUp) {
            listener.accept(config);
        }
    }

    @Override
    public void close() {
        follower.close();
    }
}
