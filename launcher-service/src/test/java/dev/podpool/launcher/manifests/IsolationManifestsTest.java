package dev.podpool.launcher.manifests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Driver;
import dev.podpool.events.Isolation;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.launcher.Nodes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads a policy as Kubernetes defines it, since the test cluster's network enforces none. */
class IsolationManifestsTest {
    private record Workload(JsonNode podLabels, JsonNode namespaceLabels) {}

    private static Node node(String tenant, NodeKind kind) {
        Node node = Nodes.launching(Driver.KUBERNETES);
        node.setKind(kind);
        node.setTenant(tenant);
        node.setIsolation(new Isolation(List.of()));
        return node;
    }

    /** A job that has a namespace labels its pod as blue's, whoever it is. */
    private static Workload workload(String tenant, NodeKind kind) {
        JsonNode none = Manifests.JSON.createObjectNode();
        if (kind == null) {
            return new Workload(none, none);
        }
        JsonNode pod = Manifests.pod(node(kind == NodeKind.POD ? tenant : "blue", NodeKind.POD))
                .at("/metadata/labels");
        return new Workload(
                pod,
                kind == NodeKind.POD
                        ? none
                        : Manifests.namespace(node(tenant, kind), "ci").at("/metadata/labels"));
    }

    private static boolean matches(JsonNode selector, JsonNode labels) {
        return selector.path("matchLabels").propertyStream().allMatch(pair -> pair.getValue()
                        .equals(labels.get(pair.getKey())))
                && selector.path("matchExpressions")
                        .valueStream()
                        .noneMatch(absent -> labels.has(absent.path("key").asText()));
    }

    @ParameterizedTest(name = "{0} {1} to {2} {3}: {4}")
    @CsvSource(textBlock = """
            blue,  POD,       blue, POD,       true
            green, POD,       blue, POD,       false
            Blue,  POD,       blue, POD,       false
                 , POD,       blue, POD,       false
            green, POD,           , POD,       false
                 ,    ,       blue, POD,       true
                 ,    ,           , POD,       true
            blue,  NAMESPACE, blue, POD,       true
            green, NAMESPACE, blue, POD,       false
            blue,  POD,       blue, NAMESPACE, true
            green, POD,       blue, NAMESPACE, false
            green, NAMESPACE, green, NAMESPACE, true
            """)
    void onlyOtherTenantsAreKeptOut(String from, NodeKind fromKind, String to, NodeKind toKind, boolean open) {
        JsonNode spec =
                IsolationManifests.policy(node(to, toKind)).orElseThrow().path("spec");
        Workload source = workload(from, fromKind);

        assertThat(matches(spec.path("podSelector"), workload(to, toKind).podLabels()))
                .isTrue();
        assertThat(spec.at("/ingress/0/from")
                        .valueStream()
                        .anyMatch(peer -> !peer.has("ipBlock")
                                && matches(peer.path("namespaceSelector"), source.namespaceLabels())
                                && matches(peer.path("podSelector"), source.podLabels())))
                .isEqualTo(open);
    }

    @Test
    void addressesOutsideThePodNetworksStayOpen() {
        Node node = node("blue", NodeKind.POD);
        node.setIsolation(new Isolation(List.of("10.42.0.0/16")));

        assertThat(IsolationManifests.policy(node).orElseThrow().findValues("ipBlock"))
                .map(JsonNode::toString)
                .containsExactly("{\"cidr\":\"0.0.0.0/0\",\"except\":[\"10.42.0.0/16\"]}", "{\"cidr\":\"::/0\"}");
    }
}
