package dev.podpool.system.releases;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.Standalone;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.HttpRequester;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Starts from the data folder that 0.1.0 left, with the config and the pods that it had. Node 2 is held, node 3 is in use
 * by the request {@code running}, node 4 is warm, and {@code waiting} waits at its tenant's limit. The archive is never changed.
 */
class ReleasedDataIT {
    private static final String NAMESPACE = "podpool-0-1-0";

    private final Cluster cluster = Cluster.shared();
    private final KubernetesClient admin = cluster.admin();

    @TempDir
    Path folder;

    @BeforeEach
    void restoreTheInstallation() throws Exception {
        String archive = Path.of(
                        getClass().getResource("standalone-0.1.0.tar.gz").toURI())
                .toString();
        Programs.run(List.of("tar", "-xzf", archive, "--no-same-owner", "-C", folder.toString()));
        removeTheNamespace();
        eventually().until(() -> admin.namespaces().withName(NAMESPACE).get() == null);
        admin.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(NAMESPACE)
                        .endMetadata()
                        .build())
                .create();
        eventually()
                .until(() -> admin.serviceAccounts()
                                .inNamespace(NAMESPACE)
                                .withName("default")
                                .get()
                        != null);
        cluster.dev(
                "kubectl",
                "create",
                "-n",
                NAMESPACE,
                "-f",
                folder.resolve("pods.json").toString());
        eventually().until(() -> admin.pods().inNamespace(NAMESPACE).list().getItems().stream()
                .allMatch(Readiness::isPodReady));
    }

    @AfterEach
    void removeTheNamespace() {
        admin.namespaces().withName(NAMESPACE).delete();
    }

    @Test
    void nodesInUseAndHeldAndTheLineAreAllThere() throws Exception {
        // The warm node is not looked at, since it is replaced once it is older than max-ready-age.
        Map<String, String> before = new HashMap<>(podUids());
        before.remove("0000000004");
        var settings = new ServiceSettings(Map.of(
                "KUBECONFIG", cluster.kubeconfig().toString(),
                "PODPOOL_CONFIG", folder.resolve("nodepool.yaml").toString(),
                "PODPOOL_HTTP_PORT", "0"));
        String token = Files.readString(folder.resolve("data/admin-token")).strip();
        try (var podpool = Standalone.start(settings, folder.resolve("data"), 0);
                var http = new HttpRequester(podpool.url(), token);
                var client = new PodpoolClient(podpool.kafka())) {
            eventually().until(podpool::ready);
            JsonNode nodes = get(http.call("GET", "/v1/nodes", ""));
            assertThat(nodes.findValuesAsText("state")).startsWith("held", "in-use");
            assertThat(nodes.at("/0/hold/reason").asText()).isEqualTo("a flaky test");
            assertThat(get(client.await("running")).getNodes())
                    .extracting(GrantedNode::getId)
                    .containsExactly("0000000003");
            assertThat(get(client.explain("waiting")).getStatus().getReason())
                    .contains("max-pods of tenant blue: 1 of 1");
            assertThat(podUids()).containsAllEntriesOf(before);

            get(client.release("running"));

            assertThat(get(client.await("waiting")).getNodes())
                    .singleElement()
                    .extracting(GrantedNode::getId)
                    .isNotIn(before.keySet());
            eventually().untilAsserted(() -> assertThat(podUids())
                    .containsEntry("0000000002", before.get("0000000002"))
                    .doesNotContainKey("0000000003"));
        }
    }

    /** By node id. */
    private Map<String, String> podUids() {
        return admin.pods().inNamespace(NAMESPACE).list().getItems().stream()
                .map(Pod::getMetadata)
                .collect(Collectors.toMap(pod -> pod.getLabels().get("nodepool_node_id"), ObjectMeta::getUid));
    }
}
