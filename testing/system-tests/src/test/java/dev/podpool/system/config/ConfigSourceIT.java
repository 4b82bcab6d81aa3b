package dev.podpool.system.config;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.ConfigInForce;
import dev.podpool.reconciler.ReconcilerService;
import dev.podpool.reconciler.publish.CurrentConfig;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One installation's config through its life: watched by two reconcilers, broken, applied by hand, and watched again. */
class ConfigSourceIT {
    private final Cluster cluster = Cluster.shared();

    @TempDir
    Path folder;

    private Path save(String name, Object maxPods) throws IOException {
        return Files.writeString(folder.resolve(name), """
                providers:
                  - {name: ci, driver: openshiftpods, context: %s, max-pods: %s, pools: []}
                """.formatted(cluster.context(), maxPods));
    }

    private static String summary(CurrentConfig current) {
        ConfigInForce config = current.fresh().orElseThrow();
        Double maxPods = config.getConfig().getProviders().get(0).getLimits().get("pods");
        return "version %d, %s, max-pods %.0f".formatted(config.getVersion(), config.getSource(), maxPods);
    }

    @Test
    void eachChangeComesIntoForceOnceAndOnlyFromTheInstallationsSource() throws IOException {
        Path watched = save("watched.yaml", 1);
        Path other = save("other.yaml", 9);
        var metrics = new SimpleMeterRegistry();
        try (var podpool = new Installation(
                        cluster, cluster.newNamespace("source"), "", Map.of("PODPOOL_CONFIG", watched.toString()));
                var current = new CurrentConfig(podpool.kafka(), config -> {})) {
            Map<String, String> environment = Map.of(
                    "PODPOOL_KAFKA_BOOTSTRAP_SERVERS", podpool.kafka().servers(),
                    "KUBECONFIG", cluster.kubeconfig().toString());
            var cli = new Cli(environment);
            try (var second = ReconcilerService.start(
                    new ServiceSettings(environment).with("PODPOOL_CONFIG", watched.toString()), metrics, List.of())) {
                eventually().until(second::ready);
                save("watched.yaml", 2);
                eventually().until(() -> summary(current), "version 2, WATCHED, max-pods 2"::equals);

                save("watched.yaml", "many");
                eventually()
                        .until(() -> metrics.get("podpool.config.valid").gauge().value() == 0);
                Cli.Result refused = cli.run("config-apply", "-c", other);
                Cli.Result preview = cli.run("config-apply", "-c", other, "--dry-run");

                assertThat(refused.exitCode()).isOne();
                assertThat(refused.err()).contains("--take-over");
                assertThat(preview.out())
                        .isEqualToNormalizingNewlines(
                                "~ providers[ci].limits.pods: 2 -> 9\nDry run: 1 change, none made.\n");
                assertThat(summary(current)).isEqualTo("version 2, WATCHED, max-pods 2");
                assertThat(second.ready()).isTrue();

                assertThat(cli.run("config-apply", "-c", other, "--take-over").out())
                        .contains("Config version 3 is in force.");
                save("watched.yaml", 3);
                eventually()
                        .until(() -> metrics.get("podpool.config.valid").gauge().value() == 1);

                assertThat(cli.run("config-apply", "-c", other, "-o", "json").out())
                        .isEqualToIgnoringWhitespace("{\"published\":false,\"version\":3,\"changes\":[]}");
                assertThat(summary(current)).isEqualTo("version 3, APPLIED, max-pods 9");

                assertThat(cli.run("config-apply", "-c", other, "--hand-back").exitCode())
                        .isZero();
                eventually().until(() -> summary(current), "version 5, WATCHED, max-pods 3"::equals);
            }
            var elsewhere = new ServiceSettings(environment).with("PODPOOL_TOPIC_PREFIX", "other.");
            assertThat(new Cli(elsewhere.environment())
                            .run("config-apply", "-c", other)
                            .err())
                    .contains("no podpool has run at");
            assertThat(cli.run("doctor").out()).contains("0 problems");
        }
    }
}
