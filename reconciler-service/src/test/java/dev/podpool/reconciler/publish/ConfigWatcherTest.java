package dev.podpool.reconciler.publish;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.config.ConfigLoader;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigWatcherTest {
    @TempDir
    Path folder;

    private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();
    private final List<Integer> publishedMaxPods = new ArrayList<>();
    private final ConfigPublisher publisher = new ConfigPublisher(() -> this.inForce, this::allocate);
    private Optional<ConfigInForce> inForce = Optional.empty();
    private Runnable beforeProposal = () -> {};
    private Path file;
    private ConfigWatcher watcher;

    @BeforeEach
    void watchAFile() throws IOException {
        file = Files.writeString(folder.resolve("nodepool.yaml"), maxPods(1));
        watcher = watch(file);
    }

    private static String maxPods(int limit) {
        return "providers: [{name: a, driver: kubernetes, pools: [], max-pods: " + limit + "}]\n";
    }

    private ConfigWatcher watch(Path path) {
        return new ConfigWatcher(path, Optional.empty(), Map.of(), publisher, () -> inForce, metrics);
    }

    private Reply allocate(ConfigChanged change) {
        Runnable interference = beforeProposal;
        beforeProposal = () -> {};
        interference.run();
        long version = inForce.map(ConfigInForce::getVersion).orElse(0L);
        if (change.getReplaces() != version) {
            return Reply.newBuilder().setOutcome(Outcome.CONFLICT).build();
        }
        inForce = Optional.of(
                new ConfigInForce("id", version + 1, change.getSource(), change.getConfig(), null, List.of()));
        publishedMaxPods.add(
                change.getConfig().getProviders().get(0).getLimits().get("pods").intValue());
        return Reply.newBuilder().setOutcome(Outcome.DONE).build();
    }

    private void publish(int maxPods, ConfigSource source) {
        publisher.publish(ConfigLoader.parse(maxPods(maxPods)).config(), source, true);
    }

    private static void settle(ConfigWatcher... watchers) {
        for (int look = 0; look < 2 * ConfigWatcher.SETTLED; look++) {
            List.of(watchers).forEach(ConfigWatcher::look);
        }
    }

    @Test
    void onlyAChangeOfMeaningIsPublished() throws IOException {
        settle(watcher);
        Files.writeString(file, maxPods(1) + "# a comment");
        settle(watcher, watch(file));
        Files.move(Files.writeString(folder.resolve("new"), maxPods(2)), file, ATOMIC_MOVE);
        settle(watcher);

        assertThat(publishedMaxPods).containsExactly(1, 2);
    }

    @Test
    void aFileThatIsStillChangingIsLeftAlone() throws IOException {
        for (int limit = 2; limit <= 9; limit++) {
            Files.writeString(file, maxPods(limit));
            watcher.look();
            watcher.look();
        }
        assertThat(watcher.hadItsSay()).isFalse();
        watcher.look();

        assertThat(publishedMaxPods).containsExactly(9);
        assertThat(watcher.hadItsSay()).isTrue();
    }

    @Test
    void aMountedConfigMapIsFollowedThroughItsLinks() throws IOException {
        Path mount = Files.createDirectory(folder.resolve("mount"));
        Path link = Files.createSymbolicLink(mount.resolve("a.yaml"), Path.of("..data/a.yaml"));
        for (ConfigWatcher watching : List.of(watch(mount), watch(link))) {
            for (int limit = 2; limit <= 3; limit++) {
                Path version = Files.createTempDirectory(mount, "..");
                Files.writeString(version.resolve("a.yaml"), maxPods(limit));
                Files.move(
                        Files.createSymbolicLink(mount.resolve("..new"), version),
                        mount.resolve("..data"),
                        ATOMIC_MOVE);
                settle(watching);
            }
        }

        assertThat(publishedMaxPods).containsExactly(2, 3, 2, 3);
    }

    @Test
    void anInvalidEmptyOrMissingFileKeepsTheLastGoodConfig() throws IOException {
        settle(watcher);
        for (String text : List.of("providers: [", "")) {
            Files.writeString(file, text);
            settle(watcher);
        }
        Files.delete(file);
        settle(watcher);

        assertThat(publishedMaxPods).containsExactly(1);
        assertThat(metrics.get("podpool.config.refused").counter().count()).isEqualTo(3);
        assertThat(metrics.get("podpool.config.valid").gauge().value()).isZero();

        Files.writeString(file, maxPods(2));
        settle(watcher);

        assertThat(publishedMaxPods).containsExactly(1, 2);
        assertThat(metrics.get("podpool.config.valid").gauge().value()).isOne();
    }

    @Test
    void twoWatchersThatDisagreeDoNotFight() throws IOException {
        ConfigWatcher other = watch(Files.writeString(folder.resolve("other"), maxPods(2)));

        settle(watcher, other);
        settle(watcher, other);

        assertThat(publishedMaxPods).containsExactly(1, 2);
        assertThat(metrics.get("podpool.config.in.force").gauge().value()).isZero();
    }

    @Test
    void aProposalThatIsOvertakenOrLostIsMadeAgain() throws IOException {
        beforeProposal = () -> publish(7, ConfigSource.WATCHED);
        settle(watcher);
        Files.writeString(file, maxPods(2));
        beforeProposal = () -> {
            throw new IllegalStateException("Kafka is down");
        };
        assertThatThrownBy(() -> settle(watcher)).hasMessage("Kafka is down");
        watcher.look();

        assertThat(publishedMaxPods).containsExactly(7, 1, 2);
    }

    @Test
    void aWatcherStandsByFromTakeOverUntilHandBack() throws IOException {
        settle(watcher);
        publish(5, ConfigSource.APPLIED);
        Files.writeString(file, maxPods(2));
        settle(watcher);
        assertThat(publishedMaxPods).containsExactly(1, 5);

        publish(5, ConfigSource.WATCHED);
        settle(watcher);

        assertThat(publishedMaxPods).containsExactly(1, 5, 5, 2);
    }
}
