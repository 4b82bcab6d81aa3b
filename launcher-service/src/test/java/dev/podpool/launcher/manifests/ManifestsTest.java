package dev.podpool.launcher.manifests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Template;
import dev.podpool.launcher.Nodes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestsTest {
    private final Node node = Nodes.launching(Driver.KUBERNETES);
    private final Template template = node.getLaunch().getTemplate();

    private static JsonNode json(String text) throws JsonProcessingException {
        return Manifests.JSON.readTree(text);
    }

    @Test
    void aPodIsItsSpecUnchangedUnderLayeredLabels() throws JsonProcessingException {
        template.setPodSpec("{\"containers\": [{\"name\": \"job\"}], \"fieldOfTheFuture\": [1]}");
        template.setKubernetesLabels(Map.of("team", "ci", "tenant", "static", "nodepool_node_id", "forged"));
        template.setDynamicLabels(Map.of(
                "tenant", "{request.tenant_name}",
                "event", "{request.event_id}",
                "faulty", "{request.nothing}",
                "podpool.dev/node", "{request.id}"));
        template.setAnnotations(Map.of("note", "any text", "podpool.dev/run", "forged"));
        node.setRequestId("r1");
        node.setTenant("blue");
        node.setRun("first");
        node.getLaunch()
                .setRequest(NodesRequested.newBuilder()
                        .setId("r1")
                        .setLabels(List.of("fedora"))
                        .setTenant("blue")
                        .setMetadata(Map.of("event_id", "e1"))
                        .build());

        assertThat(Manifests.pod(node)).isEqualTo(json("""
                {"apiVersion": "v1", "kind": "Pod",
                 "metadata": {
                   "name": "fedora-0000000007-abcd1234-1",
                   "labels": {
                     "team": "ci", "tenant": "blue", "event": "e1",
                     "nodepool_node_id": "0000000007", "nodepool_provider_name": "main",
                     "nodepool_pool_name": "ci", "nodepool_node_label": "fedora",
                     "podpool.dev/installation": "abcd1234", "podpool.dev/node": "0000000007",
                     "podpool.dev/attempt": "1", "podpool.dev/tenant": "blue"},
                   "annotations": {
                     "note": "any text", "podpool.dev/quick-stop": "true", "podpool.dev/run": "first",
                     "podpool.dev/container": "job", "kubectl.kubernetes.io/default-container": "job",
                     "karpenter.sh/do-not-disrupt": "true", "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
                     "podpool.dev/label": "fedora", "podpool.dev/provider": "main", "podpool.dev/pool": "ci",
                     "podpool.dev/request": "r1", "podpool.dev/tenant": "blue"}},
                 "spec": {"containers": [{"name": "job"}], "fieldOfTheFuture": [1]}}
                """));
    }

    @Test
    void aWarmNodeHasNoLabelThatNeedsARequest() {
        template.setDynamicLabels(Map.of("tenant", "{request.tenant_name}"));

        assertThat(Manifests.pod(node).at("/metadata/labels").has("tenant")).isFalse();
    }

    @Test
    void claimsKeepTheirLabelsAndGetTheNodes() {
        template.setPodSpec("""
                {"volumes": [{"emptyDir": {}},
                             {"ephemeral": {"volumeClaimTemplate": {"metadata": {"labels": {"backup": "no"}}}}}]}""");

        JsonNode labels = Manifests.pod(node).at("/spec/volumes/1/ephemeral/volumeClaimTemplate/metadata/labels");

        assertThat(labels.fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("backup", Manifests.INSTALLATION, Manifests.NODE, Manifests.ATTEMPT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | {"containers": [{}]}
            false | {"terminationGracePeriodSeconds": 30}
            false | {"containers": [{"lifecycle": {"preStop": {}}}]}
            """)
    void aPodThatAsksForTimeToStopGetsIt(boolean quick, String spec) {
        template.setPodSpec(spec);

        assertThat(Manifests.pod(node).at("/metadata/annotations").has(Manifests.QUICK_STOP))
                .isEqualTo(quick);
    }

    @ParameterizedTest
    @CsvSource(
            nullValues = "none",
            value = {"none", "''", "role=ci"})
    void eachPlatformGetsItsOwnSelectorAnnotation(String selector) {
        node.getLaunch().setNamespaceNodeSelector(selector);

        assertThat(Manifests.namespace(node, "ci")
                        .at("/metadata/annotations/scheduler.alpha.kubernetes.io~1node-selector")
                        .textValue())
                .isEqualTo(selector);
        assertThat(Manifests.projectPatch(node)
                        .at("/metadata/annotations/openshift.io~1node-selector")
                        .textValue())
                .isEqualTo(selector);
    }
}
