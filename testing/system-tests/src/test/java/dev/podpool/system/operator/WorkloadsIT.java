package dev.podpool.system.operator;

import static dev.podpool.testbed.OperatedCluster.ACCOUNT;
import static dev.podpool.testbed.OperatedCluster.IMAGE_PREFIX;
import static dev.podpool.testbed.OperatedCluster.patiently;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.operator.resource.Zuul;
import dev.podpool.testbed.OperatedCluster;
import dev.podpool.testbed.OperatedCluster.Replica;
import dev.podpool.testbed.OperatedCluster.Tenancy;
import dev.podpool.testbed.Scratch;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The life of one installation on a real kubelet, under an operator that has rights in that namespace only. The images
 * hold {@code stand-in.sh}, which gets ready only where it finds the files that the real program reads.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WorkloadsIT {
    private static final String OLD_LAUNCHER = "nodepool-launcher-this-cluster";

    private static OperatedCluster cluster;
    private static Replica operator;
    private static Tenancy zuul;
    private static String podProvider;

    @BeforeAll
    static void install() throws IOException {
        cluster = new OperatedCluster();
        loadStandIns();
        zuul = cluster.newNamespace();
        cluster.cluster()
                .dev(
                        "kubectl",
                        "create",
                        "rolebinding",
                        ACCOUNT,
                        "-n",
                        zuul.name(),
                        "--clusterrole",
                        ACCOUNT,
                        "--serviceaccount",
                        ACCOUNT + ":" + ACCOUNT);
        operator = cluster.startOperator(cluster.settings().with("PODPOOL_OPERATOR_NAMESPACES", zuul.name()));
        Zuul example = zuul.example();
        podProvider = zuul.secret("nodepool", "nodepool.yaml");
        zuul.setSecret("nodepool", "nodepool.yaml", "providers: [{name: this-cluster, driver: static}]");
        zuul.setSecret("gerrit", "sshkey", "key");
        zuul.setSecret("kube", "kube.config", "{}");
        zuul.setSecret("registry", "registry.yaml", "registry: {users: []}");
        zuul.create(example, """
                imagePrefix: %s
                zuulImageVersion: absent
                zuulPreviewImageVersion: '1'
                zuulRegistryImageVersion: '1'
                nodepoolImageVersion: '1'
                zookeeper: {storageClassName: fast}
                scheduler: {storageClassName: standard}
                registry: {count: 1, storageClassName: slow, config: {secretName: registry}}
                merger: {count: 1}
                preview: {count: 1}
                connections: {review: {driver: gerrit, secretName: gerrit}}
                externalConfig: {kubernetes: {secretName: kube}}
                jobVolumes: [{context: trusted, access: ro, path: /certs, volume: {name: certs, configMap: {name: kube-root-ca.crt}}}]
                """.formatted(IMAGE_PREFIX));
    }

    @AfterAll
    static void stop() {
        operator.close();
        cluster.close();
    }

    /** The next test waits for the scheduler, which Kubernetes alone would leave on the wrong image. */
    @Test
    @Order(0)
    void aWrongImageIsNamed() {
        patiently().untilAsserted(() -> assertThat(zuul.condition("ZuulReady"))
                .startsWith("ImagePullBackOff: ")
                .contains("Pod zuul-scheduler-0 cannot pull the image " + IMAGE_PREFIX + "/zuul-scheduler:absent"));
        zuul.change("zuulImageVersion: '1'");
    }

    @Test
    @Order(1)
    void everyWorkloadStartsAndClaimsBindToThreeClasses() {
        // Real storage applies the pod's fsGroup; this cluster's host folders do not.
        for (int member = 0; member < 3; member++) {
            String volume = zuul.bound("data-zookeeper-" + member).getSpec().getVolumeName();
            cluster.cluster()
                    .dev(
                            "enter",
                            "chmod",
                            "777",
                            cluster.admin()
                                    .persistentVolumes()
                                    .withName(volume)
                                    .require()
                                    .getSpec()
                                    .getHostPath()
                                    .getPath());
        }

        awaitReady();

        assertThat(List.of("data-zookeeper-0", "zuul-scheduler-zuul-scheduler-0", "zuul-registry-zuul-registry-0"))
                .extracting(claim -> zuul.bound(claim).getSpec().getStorageClassName())
                .containsExactly("fast", "standard", "slow");
        assertThat(pods()).hasSize(12);
        assertThat(exec("zookeeper-2", "zookeeper", "cat /data/myid")).isEqualTo("3");
        assertThat(exec("zuul-executor-0", "executor", "id -u; touch /var/lib/zuul/x; grep ' /certs ' /proc/mounts"))
                .containsPattern("10001\n.* /certs \\S+ ro");
    }

    @Test
    @Order(2)
    void aTenantConfigIsCheckedAndThenLoadedWithoutARestart() {
        Map<String, String> before = pods();

        zuul.setSecret("tenants", "main.yaml", "- tenant: {misspelt: newcomer}");
        awaitWithFreshFiles("zuul-scheduler-0", "Ready", "InvalidTenantConfig: - tenant: {misspelt: newcomer}");
        zuul.setSecret("tenants", "main.yaml", "- tenant: {name: newcomer}");
        awaitWithFreshFiles("zuul-scheduler-0", "Ready", "True");

        assertThat(exec("zuul-scheduler-0", "reconfigure", "cat /tmp/reconfigured"))
                .isEqualTo("- tenant: {name: newcomer}");
        assertThat(pods()).isEqualTo(before);
    }

    private static void awaitWithFreshFiles(String pod, String condition, String expected) {
        patiently().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            // Any change to a pod makes the kubelet refresh its volumes now, and not within a minute.
            zuul.patch(Pod.class, pod, "metadata: {annotations: {refresh: '%s'}}".formatted(System.nanoTime()));
            assertThat(zuul.condition(condition)).isEqualTo(expected);
        });
    }

    @Test
    @Order(3)
    void aPodProvidersStockLauncherStaysUntilItsLastNodeIsGone() {
        zuul.setSecret("nodepool", "nodepool.yaml", podProvider);

        patiently().untilAsserted(() -> assertThat(zuul.condition("LaunchersReady"))
                .contains("Provider this-cluster is draining"));
        String launcher = patiently().until(WorkloadsIT::drainingPod, name -> !name.isEmpty());
        assertThat(exec(launcher, "launcher", "cat /etc/nodepool/nodepool.yaml"))
                .contains("max-concurrency: 0");
        patiently()
                .until(
                        () -> cluster.admin()
                                .v1()
                                .events()
                                .inNamespace(zuul.name())
                                .withField("involvedObject.name", launcher)
                                .withField("reason", "Unhealthy")
                                .list()
                                .getItems(),
                        failedProbes -> !failedProbes.isEmpty());
        assertThat(zuul.resource(Deployment.class, OLD_LAUNCHER).get()).isNotNull();

        exec(launcher, "launcher", "touch /tmp/finished");

        awaitReady();
        assertThat(zuul.resource(Deployment.class, OLD_LAUNCHER).get()).isNull();
        assertThat(zuul.bound("data-podpool-0").getSpec().getStorageClassName()).isEqualTo("standard");
    }

    @Test
    @Order(4)
    void theLaunchersAreNotReadyWhilePodpoolCannotLaunch() {
        exec(
                "podpool-0",
                "doctor",
                "printf 'ok   fine\\nproblem  no rights\\n  cure: grant them\\n' >/check/diagnosis");
        zuul.setSecret("nodepool", "nodepool.yaml", podProvider + "# Changed");

        awaitWithFreshFiles("podpool-0", "LaunchersReady", "CannotLaunch: problem no rights cure: grant them");
    }

    @Test
    @Order(5)
    void anExecutorThatCannotStopGoesWithItsZuul() {
        exec("zuul-executor-0", "executor", "touch /tmp/hang");

        zuul.resource(Zuul.class, "zuul").delete();

        patiently().until(() -> !pods().containsKey("zuul-executor-0"));
    }

    private static String drainingPod() {
        return cluster
                .admin()
                .pods()
                .inNamespace(zuul.name())
                .withLabel("app.kubernetes.io/name", "nodepool")
                .withField("status.phase", "Running")
                .list()
                .getItems()
                .stream()
                .filter(pod -> pod.getSpec().getContainers().get(0).getReadinessProbe() != null)
                .map(pod -> pod.getMetadata().getName())
                .findAny()
                .orElse("");
    }

    private static void awaitReady() {
        patiently().atMost(Duration.ofMinutes(4)).untilAsserted(() -> assertThat(zuul.condition("Ready"))
                .isEqualTo("True"));
    }

    private static void loadStandIns() throws IOException {
        try (var root = new Scratch();
                var script = WorkloadsIT.class.getResourceAsStream("stand-in.sh")) {
            Path bin = Files.createDirectories(root.resolve("usr/local/bin"));
            Files.copy(script, bin.resolve("stand-in"));
            bin.resolve("stand-in").toFile().setExecutable(true, false);
            for (String name : List.of(
                    "zuul-admin",
                    "python3",
                    "podpool",
                    "zuul-scheduler",
                    "zuul-executor",
                    "zuul-merger",
                    "zkServer.sh",
                    "standalone",
                    "openssl",
                    "nodepool",
                    "sleep")) {
                Files.createSymbolicLink(bin.resolve(name), Path.of("stand-in"));
            }
            String first = IMAGE_PREFIX + "/podpool:1";
            cluster.cluster().dev("image", first, root.resolve("").toString());
            for (String name : List.of(
                    "zuul-scheduler",
                    "zuul-executor",
                    "zuul-merger",
                    "zuul-web",
                    "zuul-fingergw",
                    "zuul-preview",
                    "zuul-registry",
                    "nodepool-launcher",
                    "zookeeper",
                    "mariadb")) {
                cluster.cluster()
                        .dev(
                                "enter",
                                "ctr",
                                "--namespace",
                                "k8s.io",
                                "images",
                                "tag",
                                first,
                                IMAGE_PREFIX + "/" + name + ":1");
            }
        }
    }

    private static String exec(String pod, String container, String script) {
        return cluster.cluster()
                .dev("kubectl", "exec", "-n", zuul.name(), pod, "-c", container, "--", "sh", "-ec", script);
    }

    /** Names and UIDs. */
    private static Map<String, String> pods() {
        return cluster.admin().pods().inNamespace(zuul.name()).list().getItems().stream()
                .collect(toMap(pod -> pod.getMetadata().getName(), pod -> pod.getMetadata()
                        .getUid()));
    }
}
