package dev.podpool.system.kubelet;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.KubeletSettingsWanted;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.kubelet.KubeletReconciler;
import dev.podpool.kubelet.ModelSettings;
import dev.podpool.reconciler.ReconcilerService;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows a model with a real broker, and a cluster whose kubelet reports swap. */
class KubeletReconcilerIT {
    private static final String HOST = "node-1.ci.example";

    private static Cluster cluster;

    private final Path folder;
    private final ExampleModel model;
    private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();
    private final Map<String, KubeletSettingsWanted> published = new ConcurrentHashMap<>();
    private final AtomicInteger records = new AtomicInteger();

    KubeletReconcilerIT(@TempDir Path folder) throws IOException {
        this.folder = folder;
        model = ExampleModel.copyTo(folder.resolve("model"));
    }

    @BeforeAll
    static void startNodeWithSwap() {
        cluster = Cluster.start();
        cluster.dev("enter", "sh", "-ec", """
                sed 's/^SwapTotal:.*/SwapTotal: 1048576 kB/' /proc/meminfo >/run/meminfo
                mount --bind /run/meminfo /proc/meminfo
                /run/cluster/restart-kubelet --max-pods=110 --file-check-frequency=5000ms""");
        cluster.admin()
                .nodes()
                .withName("node-1")
                .waitUntilCondition(node -> node.getStatus().getNodeInfo().getSwap() != null, 2, MINUTES);
        // A host that only class_mapping knows, and whose kubelet is down.
        cluster.admin()
                .resource(new NodeBuilder()
                        .withNewMetadata()
                        .withName("cmp77")
                        .endMetadata()
                        .build())
                .create();
    }

    @AfterAll
    static void stopNode() {
        cluster.close();
    }

    @Test
    void oneChangedLineReachesEveryHostAndClearsTheWarnings() throws IOException {
        try (var broker = new EmbeddedBroker(folder.resolve("kafka"), EmbeddedBroker.freePort())) {
            Kafka kafka = Kafka.at(broker.address());
            TopicSetup.ensure(kafka);
            var settings = settings(cluster.kubeconfig(), true)
                    .with("PODPOOL_KAFKA_BOOTSTRAP_SERVERS", broker.address())
                    .with("PODPOOL_MODEL_SECONDS", "1");
            try (var follower = follow(kafka);
                    var reconciler = ReconcilerService.start(
                            settings,
                            metrics,
                            List.of(new KubeletReconciler(
                                    settings, settings.as(ModelSettings.class), kafka, metrics)))) {
                eventually(() -> {
                    assertThat(published)
                            .containsOnlyKeys(
                                    "ctl01.ci.example",
                                    "cmp01.ci.example",
                                    "cmp02.ci.example",
                                    "cmp77.ci.example",
                                    HOST);
                    assertThat(findings("swap")).isEqualTo(1);
                    assertThat(drift()).isEqualTo(1);
                });
                assertThat(published.values()).allMatch(KubeletSettingsWanted::getFailSwapOn);
                assertThat(published.toString()).doesNotContain(ExampleModel.PASSWORD);

                model.setFailOnSwap("[broken");
                eventually(() -> assertThat(findings("model")).isPositive());

                model.setFailOnSwap("False");
                eventually(() -> {
                    assertThat(published.values()).noneMatch(KubeletSettingsWanted::getFailSwapOn);
                    assertThat(findings("swap")).isZero();
                    assertThat(drift()).isZero();
                });

                Files.delete(model.nodeFile());
                eventually(() -> assertThat(published).doesNotContainKey(HOST));
                assertThat(records).as("each host twice, and one tombstone").hasValue(11);
                assertThat(reconciler.healthy()).isTrue();
            }
        }
    }

    @Test
    void doctorShowsSwapAndDrift() throws IOException {
        assertThat(doctor(settings(cluster.kubeconfig(), true)))
                .contains(
                        "warning    host node-1.ci.example: has 1024 MiB of swap",
                        "set False at classes/cluster/ci/init.yml:6",
                        "problem    host node-1.ci.example: failSwapOn is false, and the model wants true",
                        "unchecked  host cmp77.ci.example: cannot check for drift");
    }

    @Test
    void driftIsCheckedOnlyWhereSwitchedOnAndMissingRightsAreNamed() throws IOException {
        Path kubeconfig = cluster.kubeconfigFor("default", List.of(), List.of(Cluster.rule("", "nodes", "list")));

        assertThat(doctor(settings(kubeconfig, false))).contains("MiB of swap").doesNotContain("for drift");
        assertThat(doctor(settings(kubeconfig, true))).containsOnlyOnce("the account may not get nodes/proxy");
    }

    private ServiceSettings settings(Path kubeconfig, boolean drift) {
        return new ServiceSettings(Map.of(
                "KUBECONFIG", kubeconfig.toString(),
                "PODPOOL_MODEL", model.folder().toString(),
                "PODPOOL_KUBELET_DRIFT", String.valueOf(drift)));
    }

    private String doctor(ServiceSettings settings) throws IOException {
        Path config =
                Files.writeString(folder.resolve("nodepool.yaml"), """
                providers:
                  - name: ci
                    driver: openshiftpods
                    context: %s
                    pools: [{name: default, labels: [{name: job, image: "%s"}]}]
                """.formatted(cluster.context(), cluster.image()));
        return new Cli(settings.environment()).run("doctor", "-c", config).out();
    }

    private Follower follow(Kafka kafka) {
        return Follower.fromStart(
                kafka,
                (topic, host, event) -> {
                    records.incrementAndGet();
                    published.compute(host, (key, old) -> (KubeletSettingsWanted) event);
                },
                Topic.KUBELET_SETTINGS);
    }

    private double findings(String kind) {
        return metrics.get("podpool.kubelet.findings").tag("kind", kind).gauge().value();
    }

    private double drift() {
        return metrics.get("podpool.kubelet.drift").tag("host", HOST).gauge().value();
    }

    private static void eventually(ThrowingRunnable assertion) {
        Installation.eventually().ignoreExceptions().untilAsserted(assertion);
    }
}
