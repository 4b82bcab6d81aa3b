package dev.podpool.system.operator;

import static dev.podpool.testbed.OperatedCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.operator.resource.Zuul;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.OperatedCluster.Tenancy;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a resource's fields, be they good or bad. */
class SpecIT extends WithOperator {
    @Test
    void aResourceWithNoSpecIsToldAllThatItLacks() {
        Tenancy zuul = cluster.newNamespace();

        zuul.apply("{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, metadata: {name: zuul}, spec: null}");

        patiently().untilAsserted(() -> assertThat(zuul.condition("Ready"))
                .contains(
                        "spec.scheduler.config.secretName",
                        "spec.launcher.config.secretName",
                        "spec.connections",
                        "spec.database.secretName",
                        "Percona",
                        "allowUnsafeConfig"));
        patiently().until(() -> events(zuul).stream()
                .anyMatch(event -> event.startsWith("NoDatabase: Choose a database")));
        assertThat(cluster.cluster().dev("kubectl", "get", "zuul", "-n", zuul.name()))
                .containsPattern("NAME +READY +REASON.*\nzuul +False +NoDatabase");
    }

    @Test
    void aResourceThatOnlyAnOlderSchemaAllowedIsToldWhatIsWrong() {
        Tenancy zuul = cluster.newNamespace();
        operator.close();
        cluster.admin()
                .apiextensions()
                .v1()
                .customResourceDefinitions()
                .withName("zuuls.operator.zuul-ci.org")
                .edit(definition -> {
                    var fields = definition
                            .getSpec()
                            .getVersions()
                            .get(0)
                            .getSchema()
                            .getOpenAPIV3Schema()
                            .getProperties()
                            .get("spec")
                            .getProperties();
                    fields.put("connections", fields.get("env"));
                    return definition;
                });
        patiently()
                .ignoreExceptions()
                .untilAsserted(
                        () -> zuul.apply(
                                "{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, metadata: {name: zuul}, spec: {connections: {a: text}}}"));
        cluster.install("deploy/crds/zuuls.yaml");

        operator = cluster.startOperator(cluster.settings());

        patiently().untilAsserted(() -> assertThat(zuul.condition("Accepted"))
                .isEqualTo("InvalidConfig: spec.connections.a has a value of the wrong type"));
    }

    @Test
    void theExampleAsTypedGivesPodpoolAllItsRights(@TempDir Path folder) throws IOException {
        cluster.cluster()
                .dev(
                        "kubectl",
                        "apply",
                        "-f",
                        Programs.home().resolve("examples/zuul.yaml").toString());
        var zuul = new Tenancy(cluster.admin(), "zuul");
        String account = zuul.get(StatefulSet.class, "podpool")
                .getSpec()
                .getTemplate()
                .getSpec()
                .getServiceAccountName();
        var server = cluster.admin().getConfiguration();
        var inPod = new Cli(Map.of(
                "KUBECONFIG", folder.resolve("none").toString(),
                "KUBERNETES_SERVICE_HOST", "127.0.0.1",
                "KUBERNETES_SERVICE_PORT",
                        String.valueOf(URI.create(server.getMasterUrl()).getPort()),
                "KUBERNETES_CERTS_CA_FILE",
                        Files.write(folder.resolve("ca"), Base64.getDecoder().decode(server.getCaCertData()))
                                .toString(),
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
                        Files.writeString(
                                        folder.resolve("token"),
                                        cluster.cluster().dev("kubectl", "create", "token", "-n", "zuul", account))
                                .toString()));
        Path config = Files.writeString(
                folder.resolve("nodepool.yaml"), zuul.secret("podpool-generated-config", "nodepool.yaml"));

        assertThat(inPod.run("doctor", "-c", config).text())
                .contains("has the rights to launch nodes", "has the rights to make a credential for each node");
    }

    @Test
    void theForksFieldsAreAcceptedAndAMissingAccountIsNamed() {
        Tenancy zuul = example("""
                launcher: {type: both, count: 2, connection_filter: aws, serviceAccountName: absent}
                executor: {resources: {limits: {cpu: 2}}, tolerations: [{operator: Exists}]}
                """);

        assertThat(zuul.get(StatefulSet.class, "zuul-launcher").getSpec().getReplicas())
                .isEqualTo(2);
        assertThat(zuul.get(Pod.class, "zuul-executor-0").getStatus().getQosClass())
                .isEqualTo("Burstable");
        patiently().untilAsserted(() -> assertThat(zuul.condition("LaunchersReady"))
                .startsWith("FailedCreate: ")
                .contains("serviceaccount \"absent\" not found"));
    }

    @Test
    void brokenResourcesDisturbNoOther() {
        Tenancy refused = example("jobVolumes: [{context: trusted, access: ro, path: /a, volume: {name: Not_A_Name}}]");
        Tenancy malformed = example("env: 7");
        Tenancy good = example("{}");
        good.get(StatefulSet.class, "zuul-executor");
        good.apply("{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, metadata: {name: another}}");

        patiently().untilAsserted(() -> {
            assertThat(refused.condition("ZuulReady"))
                    .startsWith("Refused: StatefulSet zuul-executor")
                    .contains("Not_A_Name");
            assertThat(malformed.condition("Ready")).startsWith("InvalidConfig: spec.env");
            assertThat(events(good)).contains("NamespaceTaken: A namespace holds one Zuul, and this one holds zuul");
            assertThat(good.condition("Ready")).startsWith("Progressing");
        });
        assertThatThrownBy(() -> good.change("executor: {count: 0}"))
                .hasMessageContaining("greater than or equal to 1");
    }

    @Test
    void pythonReadsZuulConfBackToTheSameValues() throws IOException {
        Map<String, String> values = ConfigParser.awkwardValues(20270102);

        Tenancy zuul = cluster.newNamespace();
        Zuul resource = zuul.example();
        values.forEach(resource.getSpec().withObject("/connections/odd")::put);

        zuul.create(resource, "{}");

        Map<String, Map<String, String>> read = ConfigParser.read(zuul.secret("zuul-config", "zuul.conf"));
        assertThat(read.get("connection \"odd\"")).containsAllEntriesOf(values).hasSize(values.size() + 1);
        assertThat(read)
                .containsOnlyKeys(
                        "keystore",
                        "zookeeper",
                        "scheduler",
                        "database",
                        "web",
                        "fingergw",
                        "executor",
                        "connection \"odd\"",
                        "connection \"opendev\"");
    }

    @Test
    void aRealEnsembleStartsFromTheSettingsAndAcceptsTheClientCertificate() throws IOException {
        try (var ensemble = new Ensemble(example("{}"))) {
            patiently().untilAsserted(() -> assertThat(ensemble.probeMembers())
                    .containsExactlyInAnyOrder("Mode: leader", "Mode: follower", "Mode: follower"));

            assertThat(ensemble.writeAndReadWithKazoo("hello")).isEqualTo("hello");
        }
    }
}
