package dev.podpool.system.operator;

import static dev.podpool.testbed.OperatedCluster.patiently;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.testbed.OperatedCluster.Replica;
import dev.podpool.testbed.OperatedCluster.Tenancy;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the operator keeps an installation as it should be, and how little it may do. */
class OperatorIT extends WithOperator {
    @Test
    void aSettledInstallationIsNotWrittenNotEvenByANewLeader() {
        Tenancy zuul = example("{}");
        patiently()
                .until(() -> zuul.get(StatefulSet.class, "podpool").getStatus().getReplicas() == 1);
        operator.awaitQuiet();
        double writes = operator.writes();
        long looks = operator.reconciliations();

        zuul.setSecret("unrelated", "key", "value");
        patiently().until(() -> operator.reconciliations() > looks);
        assertThat(operator.writes()).isEqualTo(writes);

        Replica standby = cluster.startOperator(cluster.settings());
        assertThat(standby.leads()).isFalse();
        assertThat(standby.reconciliations()).isZero();
        Map<String, String> versions = secretVersions(zuul);
        operator.close();
        operator = standby;
        patiently().until(() -> standby.leads() && standby.reconciliations() > 0);
        operator.awaitQuiet();

        assertThat(standby.writes()).isZero();
        assertThat(secretVersions(zuul)).isEqualTo(versions);
    }

    @Test
    void driftIsUndoneButOtherPeoplesMarksStay() {
        Tenancy zuul = example("web: {serviceType: NodePort}");
        String keystore = zuul.secret("zuul-keystore", "password");
        String conf = zuul.secret("zuul-config", "zuul.conf");
        Integer nodePort =
                zuul.get(Service.class, "zuul-web").getSpec().getPorts().get(0).getNodePort();
        zuul.get(StatefulSet.class, "podpool");

        zuul.patch(Deployment.class, "zuul-web", """
                metadata: {labels: {team: ci}}
                spec:
                  replicas: 5
                  template:
                    metadata: {annotations: {kubectl.kubernetes.io/restartedAt: noon}}
                    spec: {nodeSelector: {added: byHand}}
                """);
        zuul.patch(Service.class, "zuul-web", "spec: {selector: {added: byHand}}");
        zuul.resource(Service.class, "zuul-executor").delete();
        zuul.resource(Secret.class, "zuul-keystore").delete();
        assertThat(zuul.secret("zuul-keystore", "password")).isEqualTo(keystore);
        zuul.setSecret("zuul-config", "zuul.conf", "damaged");

        patiently().untilAsserted(() -> {
            Deployment web = zuul.get(Deployment.class, "zuul-web");
            assertThat(web.getSpec().getReplicas()).isOne();
            assertThat(web.getSpec().getTemplate().getSpec().getNodeSelector()).isEmpty();
            assertThat(web.getMetadata().getLabels()).containsEntry("team", "ci");
            assertThat(web.getSpec().getTemplate().getMetadata().getAnnotations())
                    .containsValue("noon");
            assertThat(zuul.get(Service.class, "zuul-web").getSpec().getSelector())
                    .doesNotContainKey("added");
            assertThat(zuul.secret("zuul-config", "zuul.conf")).isEqualTo(conf);
            assertThat(events(zuul)).contains("Repaired: Undid a change to Secret zuul-config");
        });
        assertThat(zuul.get(Service.class, "zuul-web")
                        .getSpec()
                        .getPorts()
                        .get(0)
                        .getNodePort())
                .isEqualTo(nodePort);
        assertThat(zuul.get(Service.class, "zuul-executor").getSpec().getClusterIP())
                .isEqualTo("None");
    }

    @Test
    void itLeadsAgainAfterAnOutageThatCostItTheLease() {
        Tenancy zuul = example("{}");
        zuul.get(StatefulSet.class, "podpool");

        var outage = CompletableFuture.runAsync(() -> cluster.cluster().restartApi(Duration.ofSeconds(14)));
        patiently().until(() -> !operator.leads());
        outage.join();
        zuul.change("web: {count: 2}");

        patiently().until(() -> zuul.get(Deployment.class, "zuul-web").getSpec().getReplicas() == 2);
        assertThat(operator.operator().healthy()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "'', persistentvolumeclaims, '', delete",
        "'', pods, exec, create",
        "'', pods, '', create",
        "'', serviceaccounts, token, create",
        "'', namespaces, '', create",
        "rbac.authorization.k8s.io, rolebindings, '', create",
        "storage.k8s.io, storageclasses, '', create",
        "apiextensions.k8s.io, customresourcedefinitions, '', list",
        "operator.zuul-ci.org, zuuls, '', update",
        "pxc.percona.com, perconaxtradbclusters, '', delete",
        "coordination.k8s.io, leases, '', get"
    })
    void itsAccountMayNot(String group, String resource, String subresource, String verb) {
        var review = new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser("system:serviceaccount:podpool-operator:podpool-operator")
                .withNewResourceAttributes()
                .withNamespace("default")
                .withGroup(group)
                .withResource(resource)
                .withSubresource(subresource)
                .withVerb(verb)
                .endResourceAttributes()
                .endSpec()
                .build();

        assertThat(cluster.admin()
                        .authorization()
                        .v1()
                        .subjectAccessReview()
                        .create(review)
                        .getStatus()
                        .getAllowed())
                .isFalse();
    }

    private static Map<String, String> secretVersions(Tenancy zuul) {
        return cluster.admin().secrets().inNamespace(zuul.name()).list().getItems().stream()
                .collect(toMap(secret -> secret.getMetadata().getName(), secret -> secret.getMetadata()
                        .getResourceVersion()));
    }
}
