package dev.podpool.reconciler.publish;

import dev.podpool.client.RefusedException;
import dev.podpool.config.ConfigFiles;
import dev.podpool.config.ConfigLoader;
import dev.podpool.config.InvalidConfigException;
import dev.podpool.config.LoadedConfig;
import dev.podpool.config.yaml.Remark;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes the config at a path when it has changed and settled. One thread calls {@link #look}.
 *
 * <p>It compares contents, because file events miss a swapped link and never come from a network file system. It
 * publishes for a change of its own files and never because another watcher did, so two that disagree do not fight.
 */
public final class ConfigWatcher {
    public static final Duration INTERVAL = Duration.ofMillis(200);

    /** This many readings in a row must agree, so that a half-written file is not published. */
    static final int SETTLED = 3;

    private static final Logger LOG = LoggerFactory.getLogger(ConfigWatcher.class);

    private record Contents(ConfigFiles config, ConfigFiles secure) {}

    private final Path path;
    private final Optional<Path> secure;
    private final Map<String, String> environment;
    private final ConfigPublisher publisher;
    private final Supplier<Optional<ConfigInForce>> inForce;
    private final Counter refusals;
    private Set<String> noted = Set.of();
    private @Nullable Contents seen;
    private int timesSeen;
    private boolean standingBy;
    private boolean unpublished;
    private volatile @Nullable Config wanted;
    private volatile boolean valid = true;
    private volatile boolean hadItsSay;

    public ConfigWatcher(
            Path path,
            Optional<Path> secure,
            Map<String, String> environment,
            ConfigPublisher publisher,
            Supplier<Optional<ConfigInForce>> inForce,
            MeterRegistry metrics) {
        this.path = path;
        this.secure = secure;
        this.environment = environment;
        this.publisher = publisher;
        this.inForce = inForce;
        refusals = Counter.builder("podpool.config.refused")
                .description("Changes of the watched config that were refused as invalid")
                .register(metrics);
        Gauge.builder("podpool.config.valid", () -> valid ? 1 : 0)
                .description("1 if the watched config is valid")
                .register(metrics);
        Gauge.builder("podpool.config.in.force", () -> isInForce() ? 1 : 0)
                .description("1 if the watched config is the one in force")
                .register(metrics);
    }

    /** Whether the files that it found at start have been published, refused or found to be in force. */
    public boolean hadItsSay() {
        return hadItsSay;
    }

    /** If Kafka fails, this throws and the next call tries again. */
    public void look() {
        var contents = new Contents(
                ConfigFiles.read(path), secure.map(ConfigFiles::read).orElse(ConfigFiles.NONE));
        timesSeen = contents.equals(seen) ? Math.min(timesSeen, SETTLED) + 1 : 1;
        seen = contents;
        if (timesSeen == SETTLED) {
            load(contents);
        }
        boolean applied = inForce.get()
                .filter(config -> config.getSource() == ConfigSource.APPLIED)
                .isPresent();
        if (applied && !standingBy) {
            LOG.warn(
                    "Not publishing {}: this installation takes its config from config-apply. To switch, run"
                            + " podpool config-apply --hand-back -c {}",
                    path,
                    path);
        }
        unpublished |= standingBy && !applied;
        standingBy = applied;
        Config config = wanted;
        if (timesSeen >= SETTLED) {
            if (unpublished && !standingBy && config != null) {
                publish(config);
            }
            hadItsSay |= !unpublished || standingBy;
        }
    }

    private void load(Contents contents) {
        try {
            LoadedConfig loaded = ConfigLoader.load(contents.config(), contents.secure(), environment);
            Set<String> notes = new HashSet<>();
            for (Remark note : loaded.notes()) {
                if (notes.add(note.message()) && !noted.contains(note.message())) {
                    LOG.info("{}", note);
                }
            }
            noted = notes;
            // A new comment is no reason to put our config over one that another watcher has published since.
            unpublished |= !Objects.equals(loaded.config(), wanted);
            wanted = loaded.config();
            valid = true;
        } catch (InvalidConfigException e) {
            refuse(e);
        }
    }

    private void publish(Config config) {
        try {
            ConfigPublisher.Publication publication = publisher.publish(config, ConfigSource.WATCHED, false);
            switch (publication.result()) {
                case PUBLISHED -> {
                    LOG.info("Published {} as config version {}", path, publication.version());
                    unpublished = false;
                }
                case UNCHANGED -> unpublished = false;
                case OTHER_SOURCE, OVERTAKEN -> LOG.debug("Not published: {}", publication.result());
            }
        } catch (RefusedException e) {
            unpublished = false;
            wanted = null;
            refuse(e);
        }
    }

    private void refuse(RuntimeException cause) {
        valid = false;
        refusals.increment();
        LOG.error(
                "Refused the config at {}; {}:\n{}",
                path,
                inForce.get()
                        .map(config -> "version " + config.getVersion() + " stays in force")
                        .orElse("requests wait for a valid one"),
                cause.getMessage());
    }

    private boolean isInForce() {
        return valid
                && inForce.get()
                        .filter(config -> Objects.equals(config.getConfig(), wanted))
                        .isPresent();
    }
}
