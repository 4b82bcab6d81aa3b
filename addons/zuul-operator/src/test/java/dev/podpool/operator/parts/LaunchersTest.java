package dev.podpool.operator.parts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.config.ConfigFiles;
import dev.podpool.config.ConfigLoader;
import dev.podpool.events.ZooKeeperServer;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatusBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatusBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchersTest {
    private static final String OLD = "nodepool-launcher-pods";

    private final Scene scene = new Scene();

    @Test
    void podProvidersGoToPodpoolAndEachOtherToAStockLauncher() {
        scene.reconcile();

        assertThat(scene.templates())
                .containsKeys("podpool", "nodepool-launcher-cloud")
                .doesNotContainKey(OLD);
        assertThat(scene.text("podpool-generated-config", "nodepool.yaml")).isEqualTo(Scene.PROVIDERS);
        var zooKeeper = ConfigLoader.load(podpoolFile("nodepool.yaml"), podpoolFile("zookeeper.yaml"), Map.of())
                .config()
                .getZookeeper();
        assertThat(zooKeeper.getServers()).containsExactly(new ZooKeeperServer("zookeeper.ci", 2281, ""));
        assertThat(zooKeeper.getKey()).isEqualTo("/tls/client/tls.key");
        assertThat(shard("cloud").get("providers").findValuesAsText("name")).containsExactly("cloud");
    }

    @Test
    void anEditRestartsNoLauncher() {
        assertThat(scene.restartsAfter(() -> config(Scene.PROVIDERS.replace("min-ready: 2", "min-ready: 3"))))
                .isEmpty();
        assertThat(shard("cloud").at("/labels/0/min-ready").asInt()).isEqualTo(3);
        assertThat(scene.text("podpool-generated-config", "nodepool.yaml")).contains("min-ready: 3");
    }

    @Test
    void aRemovedProviderLosesItsLauncherAndItsSecret() {
        scene.reconcile();
        config(Scene.PROVIDERS.replace("name: cloud", "name: Other_Cloud")).reconcile();

        assertThat(scene.list(Deployment.class))
                .extracting(launcher -> launcher.getMetadata().getName())
                .filteredOn(name -> name.startsWith("nodepool"))
                .singleElement()
                .asString()
                .matches("nodepool-launcher-other-cloud-[0-9a-f]{8}");
        assertThat(scene.get(Secret.class, "nodepool-config-main-cloud")).isEmpty();
    }

    @Test
    void aMissingSecretRemovesNothing() {
        scene.reconcile().delete(Secret.class, "nodepool").reconcile();

        assertThat(scene.problems())
                .containsExactly(
                        "MissingSecret: Secret nodepool with nodepool.yaml does not exist (spec.launcher.config.secretName)");
        assertThat(scene.templates()).containsKeys("podpool", "nodepool-launcher-cloud");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `# nothing`                                                 | must hold one YAML document, not 0
            providers: []                                               | has no providers
            providers: [                                                | nodepool.yaml:1: not valid YAML
            providers: {a: b}                                           | providers must be a list
            providers: [{cloud: a}]                                     | a provider has no name
            providers: [{name: cloud}, {name: a, driver: kubernetes, max-podz: 1}] | max-pods
            providers: [{name: cloud}, {name: a, driver: Kubernetes}]   | did you mean
            providers: [&a {<<: *a}]                                    | nodepool.yaml:1: no anchor
            """)
    void aBadFileIsNamedAndTheLastGoodOneStays(String text, String message) {
        scene.reconcile();
        config(text).reconcile();

        assertThat(scene.problems()).anyMatch(problem -> problem.contains(message));
        assertThat(scene.templates()).containsKeys("podpool", "nodepool-launcher-cloud");
        assertThat(scene.text("podpool-generated-config", "nodepool.yaml")).isEqualTo(Scene.PROVIDERS);
    }

    @Test
    void aBadPodProviderCostsANewZuulNoOtherProvider() {
        config(Scene.PROVIDERS + "  - {name: bad, driver: kubernetes, max-podz: 1}")
                .reconcile()
                .reconcile();

        assertThat(scene.problems()).singleElement().asString().contains("nodepool.yaml:8: unknown key");
        assertThat(scene.templates()).containsKeys("podpool", "nodepool-launcher-cloud");
        assertThat(scene.text("podpool-generated-config", "nodepool.yaml"))
                .contains("name: pods")
                .doesNotContain("bad");
    }

    @Test
    void anOldLauncherIsNotDrainedForAProviderThatPodpoolRefuses() {
        config(Scene.PROVIDERS + "  - {name: bad, driver: static}").reconcile();
        config(Scene.PROVIDERS + "  - {name: bad, driver: kubernetes, max-podz: 1}");
        reconcileWithReadyPodpool();

        assertThat(shard("bad").at("/providers/0").has("max-concurrency")).isFalse();
    }

    @Test
    void theLastOfTwoStockProvidersWithOneNameCounts() {
        config(Scene.PROVIDERS + "  - {name: cloud, cloud: first, cloud: later}")
                .reconcile();

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.text("nodepool-config-main-cloud", "nodepool.yaml"))
                .contains("later")
                .doesNotContain("elsewhere");
    }

    @ParameterizedTest
    @CsvSource({"nodepool, true, false", "both, true, true", "zuul-launcher, false, true"})
    void theTypeChoosesTheLaunchers(String type, boolean nodepool, boolean zuuls) {
        scene.spec("launcher: {type: both, count: 2, connection_filter: aws}").reconcile();
        assertThat(scene.set("zuul-launcher").getSpec().getReplicas()).isEqualTo(2);
        assertThat(scene.zuulConf()).contains("[launcher]\nconnection_filter=aws\n");

        var running =
                scene.spec("launcher: {type: %s}".formatted(type)).reconcile().templates();

        assertThat(scene.problems()).isEmpty();
        assertThat(List.of("podpool", "nodepool-launcher-cloud", "zuul-launcher"))
                .extracting(running::containsKey)
                .containsExactly(nodepool, nodepool, zuuls);
    }

    @Test
    void aShardKeepsSpellingsVariablesAndWhatAnchorsBringIn() {
        config("""
                providers:
                  - &first {name: a, driver: static, rate: 1e3, since: 2017-12-12, mode: 0x10, auto: yes, word: 'no'}
                  - <<: *first
                    name: b
                    max-concurrency: %(NODEPOOL_MAX)
                """).reconcile();

        assertThat(scene.text("nodepool-config-main-b", "nodepool.yaml"))
                .contains(
                        "driver: static",
                        "rate: 1e3",
                        "since: 2017-12-12",
                        "mode: 0x10",
                        "auto: yes",
                        "word: 'no'",
                        "max-concurrency: %(NODEPOOL_MAX)\n")
                .doesNotContain("name: a");
    }

    @Test
    void twoHundredStockLaunchersAreTheLimit() {
        assertThat(config(staticProviders(200)).reconcile().problems()).isEmpty();
        assertThat(config(staticProviders(201)).reconcile().problems())
                .singleElement()
                .asString()
                .contains("limit of 200");
    }

    private static String staticProviders(int count) {
        return "providers: "
                + IntStream.range(0, count)
                        .mapToObj("{name: p%s, driver: static}"::formatted)
                        .toList();
    }

    @Test
    void withoutAnImagePodProvidersAreRefused() {
        scene.images = new OperatorImages(Optional.empty(), "zookeeper:1", "mariadb:1");

        assertThat(scene.reconcile().problems()).singleElement().asString().contains("PODPOOL_OPERATOR_PODPOOL_IMAGE");
    }

    @Test
    void anOldLauncherIsDrainedOnlyOncePodpoolIsReadyAndRemovedOnlyOnceEmpty() {
        config(Scene.PROVIDERS.replace("driver: kubernetes", "driver: static")).reconcile();
        Deployment serving = readyOldLauncher();

        config(Scene.PROVIDERS).reconcile().reconcile();
        assertThat(scene.get(Deployment.class, OLD)).containsSame(serving);

        reconcileWithReadyPodpool();
        reconcileWithReadyPodpool();
        assertThat(shard("pods").at("/providers/0/max-concurrency").toString()).isEqualTo("0");
        assertThat(shard("pods").at("/labels/0").toString())
                .isEqualTo("{\"name\":\"small\",\"min-ready\":0,\"max-ready-age\":1}");
        assertThat(shard("cloud").at("/labels/0/min-ready").asInt()).isEqualTo(2);
        assertThat(scene.templates()).containsKey(OLD);

        readyOldLauncher();
        reconcileWithReadyPodpool();
        assertThat(scene.templates()).doesNotContainKey(OLD);
    }

    private Deployment readyOldLauncher() {
        Deployment launcher = scene.get(Deployment.class, OLD).orElseThrow();
        launcher.setStatus(new DeploymentStatusBuilder()
                .withReplicas(1)
                .withUpdatedReplicas(1)
                .withReadyReplicas(1)
                .build());
        return launcher;
    }

    private void reconcileWithReadyPodpool() {
        scene.set("podpool")
                .setStatus(new StatefulSetStatusBuilder()
                        .withReplicas(1)
                        .withUpdatedReplicas(1)
                        .withReadyReplicas(1)
                        .build());
        scene.reconcile();
    }

    private ConfigFiles podpoolFile(String name) {
        return new ConfigFiles(name, Map.of(name, scene.text("podpool-generated-config", name)), List.of());
    }

    private Scene config(String text) {
        return scene.secret("nodepool", "nodepool.yaml", text);
    }

    private JsonNode shard(String provider) {
        return Scene.YAML.unmarshal(scene.text("nodepool-config-main-" + provider, "nodepool.yaml"), JsonNode.class);
    }
}
