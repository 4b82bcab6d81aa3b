package dev.podpool.system.config;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorIT {
    private static final String WITH_VOLUME =
            "{name: a, image: a, volume-claims: [{name: work, mount-path: /work, size: 1Gi}]}";

    private final Cluster cluster = Cluster.shared();
    private final String namespace = cluster.newNamespace("doctor");

    @TempDir
    Path folder;

    private Cli.Result doctor(Path kubeconfig, String driver, String providerKeys, String... labels)
            throws IOException {
        Path config = Files.writeString(folder.resolve("nodepool.yaml"), """
                providers:
                  - {name: ci, driver: %s, context: %s, %s pools: [{name: %s, labels: [%s]}]}
                """.formatted(
                        driver, cluster.context(), providerKeys, namespace, String.join(", ", labels)));
        return new Cli(Map.of("KUBECONFIG", kubeconfig.toString())).run("doctor", "-c", config);
    }

    /** An account with the roles that these files of deploy/rbac define. */
    private Path accountWith(String... files) throws IOException {
        List<PolicyRule> local = new ArrayList<>();
        List<PolicyRule> clusterWide = new ArrayList<>();
        for (String file : files) {
            String yaml = Files.readString(Programs.home().resolve("deploy/rbac/" + file + ".yaml"));
            for (var object : cluster.admin().resourceList(yaml).items()) {
                if (object instanceof Role role) {
                    local.addAll(role.getRules());
                } else if (object instanceof ClusterRole role) {
                    clusterWide.addAll(role.getRules());
                }
            }
        }
        return cluster.kubeconfigFor(namespace, local, clusterWide);
    }

    @ParameterizedTest
    @CsvSource({"openshiftpods,pod", "kubernetes,namespace"})
    void theShippedRolesAreEnoughAndWhatTheyCannotCheckIsSaid(String driver, String type) throws IOException {
        Path account = accountWith(driver, driver + "-credentials");

        Cli.Result run = doctor(account, driver, "", WITH_VOLUME, "{name: b, image: b, type: " + type + "}");

        assertThat(run.exitCode()).isZero();
        assertThat(run.out())
                .contains(
                        "0 problems, 0 warnings",
                        "cannot check storage classes: the account may not list storageclasses",
                        "cannot check that nodes match the selectors: the account may not list nodes");
    }

    @Test
    void missingRightsAreNamedWithTheirCure() throws IOException {
        Path account = cluster.kubeconfigFor(namespace, Cluster.rule("", "pods", "get,list,watch"));

        Cli.Result run = doctor(account, "openshiftpods", "", WITH_VOLUME);

        assertThat(run.exitCode()).isOne();
        assertThat(run.out())
                .contains(
                        "to launch nodes: create pods, delete pods\n",
                        "deploy/rbac/openshiftpods.yaml",
                        "to follow volumes: list persistentvolumeclaims",
                        "to keep tenants' pods apart: create networkpolicies",
                        "create serviceaccounts/token",
                        "deploy/rbac/openshiftpods-credentials.yaml, or set the provider's shared-credentials",
                        "cannot try its pods");
    }

    @Test
    void sharedCredentialsMustExistAndReachAPod() throws IOException {
        Path account = accountWith("openshiftpods");

        assertThat(doctor(account, "openshiftpods", "shared-credentials: jobs,", WITH_VOLUME)
                        .out())
                .contains("cannot use shared-credentials", "has no context 'jobs'");
        assertThat(doctor(account, "openshiftpods", "shared-credentials: " + cluster.context() + ",", WITH_VOLUME)
                        .out())
                .contains("to run jobs with shared-credentials: get pods/log")
                .doesNotContain("serviceaccounts/token");
    }

    @Test
    void eachKindOfRefusalIsFoundAndNothingIsMade() throws IOException {
        cluster.admin().namespaces().withName(namespace).patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "baseline"},
                              "annotations": {"openshift.io/node-selector": "a=b"}}}""");

        eventually().untilAsserted(() -> assertThat(doctor(
                                cluster.kubeconfig(),
                                "openshiftpods",
                                "",
                                WITH_VOLUME,
                                "{name: root, image: a, privileged: true}",
                                "{name: unmounted, image: a, volume-mounts: [{name: none, mountPath: /a}]}",
                                "{name: huge, image: a, cpu: 999}",
                                "{name: lacking, image: a, volumes: [{name: a, persistentVolumeClaim: {claimName: cache}}],"
                                        + " env: [{name: A, valueFrom: {secretKeyRef: {name: key, key: a}}}]}",
                                "{name: typo, spec: {containers: [{name: a, image: a, comand: [a]}]}}",
                                "{name: gold, image: a, volume-claims: [{name: a, mount-path: /a, size: 1Gi,"
                                        + " storage-class-name: gold}]}")
                        .out())
                .contains(
                        "label a in ci/" + namespace + ": storage class standard, the cluster's default",
                        "label root in ci/" + namespace + ": the cluster refuses its pod: violates PodSecurity",
                        "volumeMounts[0].name: Not found: \"none\"",
                        "unknown field \"spec.containers[0].comand\"",
                        "storage class gold does not exist",
                        "the cluster ignores openshift.io/node-selector",
                        "of cores, and the pod needs 999",
                        "claim cache does not exist",
                        "secret key does not exist",
                        "5 problems, 3 warnings, 0 unchecked"));
        assertThat(cluster.admin().pods().inNamespace(namespace).list().getItems())
                .isEmpty();
    }
}
