package dev.podpool.system.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.SealedCredential;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Installs the chart on a real API server. The cluster has no node, so its pods are admitted and do not run. */
class HelmIT {
    private static final Path CHART = Programs.home().resolve("deploy/helm/podpool");
    private static final Path CONFIG = Programs.home().resolve("examples/nodepool.yaml");
    private static final String KAFKA = "--set=kafka.bootstrapServers=kafka:9092";

    @AutoClose
    private static final Cluster CLUSTER = Cluster.start("--control-plane-only");

    private final KubernetesClient admin = CLUSTER.admin();
    private final String namespace = CLUSTER.newNamespace("podpool");

    @Test
    void theRestrictedPodSecurityLevelAdmitsEveryPod() throws IOException {
        CLUSTER.dev("kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
        install(
                KAFKA,
                "--set-file=config=" + CONFIG,
                "--set=kafka.secret=sasl,kubeconfigSecret=clusters,tokensSecret=tokens",
                "--set=requestService.secretMounts.zookeeper=/tls,launcherService.env.PODPOOL_LAUNCHER_CALLS=64");

        var pods = Installation.eventually()
                .until(() -> admin.pods().inNamespace(namespace).list().getItems(), all -> all.size() == 5);
        assertThat(pods)
                .extracting(pod -> pod.getMetadata().getName())
                .contains("podpool-request-0", "podpool-request-1", "podpool-launcher-0", "podpool-launcher-1");
        assertThat(pods).allSatisfy(pod -> assertThat(
                        pod.getSpec().getContainers().get(0).getEnv())
                .filteredOn(variable -> variable.getName().equals("PODPOOL_INSTANCE_ID"))
                .extracting(variable -> variable.getValueFrom().getFieldRef().getFieldPath())
                .containsExactly("metadata.name"));
        ConfigMap config = admin.configMaps()
                .inNamespace(namespace)
                .withName("podpool-reconciler")
                .require();
        assertThat(config.getData()).containsEntry("nodepool.yaml", Files.readString(CONFIG));
    }

    @Test
    void eachServiceHasItsOwnRightsAndNoMore() throws IOException {
        String pool = CLUSTER.newNamespace("pool");
        install(KAFKA, "--set=rbac.namespaces={%s},rbac.nodeSelectorNamespaces={%s}".formatted(pool, pool));

        for (String file : List.of("openshiftpods", "openshiftpods-credentials")) {
            try (var yaml = Files.newInputStream(Programs.home().resolve("deploy/rbac/" + file + ".yaml"))) {
                Role installed = admin.rbac()
                        .roles()
                        .inNamespace(pool)
                        .withName(namespace + "-podpool-" + file)
                        .require();
                assertThat(installed.getRules())
                        .isEqualTo(((Role) admin.load(yaml).items().get(0)).getRules());
            }
        }
        assertThat(whoMay("create", "pods", pool, "")).containsExactly("launcher");
        assertThat(whoMay("patch", "namespaces", "", pool)).containsExactly("reconciler");
        assertThat(whoMay("create", "pods", namespace, "")).isEmpty();
        assertThat(whoMay("patch", "namespaces", "", "default")).isEmpty();

        install(KAFKA, "--set=rbac.launcher={kubernetes,kubernetes-credentials}");
        assertThat(whoMay("create", "namespaces", "", "")).containsExactly("launcher");
    }

    @Test
    void theSecretsThatItMakesWorkAndOutlastAnUpgrade() {
        install(KAFKA, "--set=rbac.launcher={openshift}");
        var secret = admin.secrets().inNamespace(namespace).withName("podpool-secrets");
        Map<String, String> first = secret.require().getData();

        var key = SealingKey.parse(new String(Base64.getDecoder().decode(first.get("sealing-key")), UTF_8));
        var credential = new Credential("https://cluster", null, false, "a token");
        assertThat(key.open(new SealedCredential(credential.sealTo(key.publicKey()), null)))
                .isEqualTo(credential);

        install(KAFKA, "--set=rbac.launcher={openshift},requestService.replicas=3");
        assertThat(secret.require().getData()).isEqualTo(first).containsKey("admin-token");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kafka.bootstrapServers=,rbac.namespaces={ci} | set kafka.bootstrapServers
            requestService.replicas=1                    | set rbac.namespaces
            rbac.namespaces={OWN}                        | apart from its pools
            rbac.launcher={kubernets}                    | no role in a file named kubernets.yaml
            requestService.relpicas=1                    | relpicas
            """)
    void namesWhatIsWrongWithItsValues(String values, String message) {
        assertThatThrownBy(() -> install(KAFKA, "--set=" + values.replace("OWN", namespace)))
                .hasMessageContaining(message);
    }

    private void install(String... options) {
        var command = new ArrayList<>(Programs.withTools(
                List.of("helm"),
                "helm",
                "upgrade",
                "--install",
                "podpool",
                CHART.toString(),
                "--namespace=" + namespace,
                "--kubeconfig=" + CLUSTER.kubeconfig()));
        command.addAll(List.of(options));
        Programs.run(command);
    }

    /** An empty {@code within} means the whole cluster, and an empty {@code name} any object. */
    private List<String> whoMay(String verb, String resource, String within, String name) {
        return Stream.of("request", "launcher", "reconciler")
                .filter(service -> admin.authorization()
                        .v1()
                        .subjectAccessReview()
                        .create(new SubjectAccessReviewBuilder()
                                .withNewSpec()
                                .withUser("system:serviceaccount:%s:podpool-%s".formatted(namespace, service))
                                .withNewResourceAttributes()
                                .withVerb(verb)
                                .withResource(resource)
                                .withNamespace(within)
                                .withName(name)
                                .endResourceAttributes()
                                .endSpec()
                                .build())
                        .getStatus()
                        .getAllowed())
                .toList();
    }
}
