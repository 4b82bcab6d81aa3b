package dev.podpool.system.operator;

import static dev.podpool.testbed.OperatedCluster.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.operator.resource.OtherOperators.Certificate;
import dev.podpool.operator.resource.OtherOperators.PerconaXtraDBCluster;
import dev.podpool.operator.resource.Zuul;
import dev.podpool.testbed.OperatedCluster.Tenancy;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the operator does with storage and databases, of which it must lose nothing. */
class DataIT extends WithOperator {
    @Test
    void aMissingClassIsNamedAndChangesOfStorageLoseNothing() {
        Tenancy zuul = example("launcher: {storageClassName: growing}");
        patiently().untilAsserted(() -> assertThat(zuul.condition("Ready"))
                .isEqualTo("MissingStorageClass: Storage class growing, for podpool, does not exist"));
        cluster.admin()
                .resource(
                        "{\"apiVersion\": \"storage.k8s.io/v1\", \"kind\": \"StorageClass\", \"metadata\": {\"name\": \"growing\"}, \"provisioner\": \"kubernetes.io/host-path\", \"allowVolumeExpansion\": true}")
                .create();
        String claim = uid(zuul.bound("data-podpool-0"));
        String pod = uid(zuul.get(Pod.class, "podpool-0"));
        zuul.bound(SCHEDULER_CLAIM);

        zuul.change(
                "{launcher: {storageSize: 60Gi}, scheduler: {storageClassName: fast, count: 2}, executor: {storageClassName: fast}}");

        patiently().untilAsserted(() -> {
            assertThat(zuul.condition("StorageUpToDate"))
                    .isEqualTo(
                            "OldStorageClass: Claim " + SCHEDULER_CLAIM + " remains on class 'standard', not 'fast'");
            assertThat(zuul.get(StatefulSet.class, "zuul-scheduler")
                            .getSpec()
                            .getVolumeClaimTemplates()
                            .get(0)
                            .getSpec()
                            .getStorageClassName())
                    .isEqualTo("fast");
            assertThat(zuul.get(PersistentVolumeClaim.class, "data-podpool-0")
                            .getSpec()
                            .getResources()
                            .getRequests()
                            .get("storage"))
                    .hasToString("60Gi");
            assertThat(zuul.get(Pod.class, "zuul-executor-0").getSpec().getVolumes())
                    .anyMatch(volume -> volume.getPersistentVolumeClaim() != null);
            assertThat(zuul.get(StatefulSet.class, "podpool")
                            .getSpec()
                            .getVolumeClaimTemplates()
                            .toString())
                    .contains("60Gi");
            assertThat(zuul.get(Pod.class, "podpool-0").hasOwnerReferenceFor(zuul.get(StatefulSet.class, "podpool")))
                    .isTrue();
        });
        assertThat(uid(zuul.bound("data-podpool-0"))).isEqualTo(claim);
        assertThat(uid(zuul.get(Pod.class, "podpool-0"))).isEqualTo(pod);
    }

    @Test
    void deletingTheResourceKeepsTheDataForTheNext() {
        Tenancy zuul = example("{}");
        String claim = uid(zuul.bound(SCHEDULER_CLAIM));
        String conf = zuul.secret("zuul-config", "zuul.conf");
        String certificate = zuul.secret("zookeeper-client-tls", "tls.crt");
        Zuul again = new Zuul();
        again.getMetadata().setName("zuul");
        again.getMetadata().setNamespace(zuul.name());
        again.setSpec(zuul.get(Zuul.class, "zuul").getSpec());

        zuul.resource(Zuul.class, "zuul").delete();
        patiently()
                .until(() -> cluster.admin()
                                .pods()
                                .inNamespace(zuul.name())
                                .list()
                                .getItems()
                                .isEmpty()
                        && zuul.resource(Secret.class, "zuul-config").get() == null);
        zuul.create(again, "{}");

        assertThat(zuul.secret("zuul-config", "zuul.conf")).isEqualTo(conf);
        assertThat(zuul.secret("zookeeper-client-tls", "tls.crt")).isEqualTo(certificate);
        assertThat(uid(zuul.bound(SCHEDULER_CLAIM))).isEqualTo(claim);
    }

    @Test
    void operatorsThatAreInstalledWhileItRunsAreUsed() {
        installAddon("cert-manager.io", "Issuer", "{}");
        installAddon("cert-manager.io", "Certificate", "{}");
        installAddon(
                "pxc.percona.com", "PerconaXtraDBCluster", "{users: {x-kubernetes-preserve-unknown-fields: true}}");

        Tenancy zuul = example("database: {allowUnsafeConfig: false, storageClassName: fast}");

        assertThat(zuul.get(PerconaXtraDBCluster.class, "db-cluster").getSpec().findValuesAsText("storageClassName"))
                .containsOnly("fast");
        patiently().untilAsserted(() -> assertThat(zuul.condition("CertificatesReady"))
                .contains("cert-manager has not issued secret ca-cert"));
        zuul.patch(Certificate.class, "zookeeper-client", "spec: {commonName: other}");
        zuul.patch(PerconaXtraDBCluster.class, "db-cluster", "status: {state: ready}");
        patiently().untilAsserted(() -> {
            assertThat(zuul.get(Certificate.class, "zookeeper-client")
                            .getSpec()
                            .get("commonName")
                            .asText())
                    .isEqualTo("client");
            assertThat(zuul.condition("DatabaseReady")).isEqualTo("True");
        });
    }

    @Test
    void theExistingOperatorsInstallationIsAdoptedWithClaimsKeystoreAndDatabase() throws IOException {
        installAddon("pxc.percona.com", "PerconaXtraDBCluster", "{}");
        operator.close();
        Tenancy zuul = example("{}");
        try (var file = getClass().getResourceAsStream("adopted.yaml")) {
            zuul.apply(new String(file.readAllBytes(), UTF_8)
                    .replace("uid: OWNER", "uid: " + uid(zuul.get(Zuul.class, "zuul"))));
        }
        List<HasMetadata> before = List.of(
                zuul.bound(SCHEDULER_CLAIM),
                zuul.bound("data-zookeeper-2"),
                zuul.get(StatefulSet.class, "zuul-scheduler"),
                zuul.get(StatefulSet.class, "zookeeper"),
                zuul.get(Service.class, "zuul-fingergw"));
        PerconaXtraDBCluster database = zuul.get(PerconaXtraDBCluster.class, "db-cluster");

        operator = cluster.startOperator(cluster.settings());

        patiently().untilAsserted(() -> assertThat(zuul.condition("Ready")).startsWith("Progressing"));
        assertThat(zuul.secret("zuul-config", "zuul.conf"))
                .contains("password=oldKeystorePassword\n", "zuul:oldDatabasePassword@db-cluster-haproxy/zuul\n");
        assertThat(before)
                .allSatisfy(object ->
                        assertThat(uid(cluster.admin().resource(object).get())).isEqualTo(uid(object)));
        assertThat(zuul.get(PerconaXtraDBCluster.class, "db-cluster").getMetadata())
                .isEqualTo(database.getMetadata());
        assertThat(zuul.condition("DatabaseReady")).isEqualTo("True");
        assertThat(zuul.get(StatefulSet.class, "zookeeper")
                        .getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getLivenessProbe())
                .isNull();
        assertThat(zuul.get(Service.class, "zuul-fingergw")
                        .getSpec()
                        .getPorts()
                        .get(0)
                        .getTargetPort()
                        .getStrVal())
                .isEqualTo("zuul-fingergw");
        assertThat(zuul.resource(Deployment.class, "nodepool-launcher-gone").get())
                .isNull();
    }
}
