package dev.podpool.testbed;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterIT {
    private final Cluster cluster = Cluster.shared();

    @Test
    void aPodWritesToAVolumeThatGoesWithIt() {
        String namespace = cluster.newNamespace("volume");
        var pod = cluster.admin().pods().inNamespace(namespace).resource(podWithVolume());
        pod.create();
        pod.waitUntilReady(2, MINUTES);

        assertThat(cluster.exec(namespace, "job", "sh", "-c", "ls /data; echo kept >/data/file; cat /data/file"))
                .isEqualTo("kept\n");
        assertThatThrownBy(() -> cluster.exec(namespace, "job", "cat", "/missing"))
                .hasMessageContaining("No such file");

        String volume = cluster.admin()
                .persistentVolumeClaims()
                .inNamespace(namespace)
                .withName("job-data")
                .require()
                .getSpec()
                .getVolumeName();
        pod.delete();
        await().atMost(2, MINUTES)
                .until(() ->
                        cluster.admin().persistentVolumes().withName(volume).get() == null);
    }

    @Test
    void anAccountHasOnlyTheRightsItWasGiven() {
        String namespace = cluster.newNamespace("rights");
        Path kubeconfig = cluster.kubeconfigFor(
                namespace, List.of(Cluster.rule("", "pods", "list")), List.of(Cluster.rule("", "nodes", "list")));

        try (var client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
                .build()) {
            assertThat(client.pods().inNamespace(namespace).list().getItems()).isEmpty();
            assertThat(client.nodes().list().getItems()).hasSize(1);
            assertThatThrownBy(() -> client.pods().inNamespace("default").list())
                    .hasMessageContaining("forbidden");
        }
    }

    @Test
    void aPrivateClusterHasItsOwnSelectorSurvivesAnApiRestartAndLeavesNothing() {
        Path state;
        try (var own = Cluster.start("--control-plane-only", "--default-node-selector", "region=east");
                var kubelet = new InstantKubelet(own.admin())) {
            state = own.kubeconfig().getParent();
            own.restartApi(Duration.ZERO);
            var pod = own.admin()
                    .pods()
                    .inNamespace("default")
                    .resource(new PodBuilder(podWithVolume())
                            .editSpec()
                            .withSchedulerName(InstantKubelet.SCHEDULER_NAME)
                            .endSpec()
                            .build());
            pod.create();

            assertThat(pod.waitUntilReady(2, MINUTES).getSpec().getNodeSelector())
                    .isEqualTo(Map.of("region", "east"));
        }
        assertThat(state).doesNotExist();
    }

    private Pod podWithVolume() {
        return Serialization.unmarshal("""
                metadata: {name: job}
                spec:
                  terminationGracePeriodSeconds: 0
                  containers:
                    - name: job
                      image: %s
                      imagePullPolicy: Never
                      command: [sleep, "600"]
                      volumeMounts: [{name: data, mountPath: /data}]
                  volumes:
                    - name: data
                      ephemeral:
                        volumeClaimTemplate:
                          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                """.formatted(cluster.image()), Pod.class);
    }
}
