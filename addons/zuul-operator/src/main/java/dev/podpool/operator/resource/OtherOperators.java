package dev.podpool.operator.resource;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** Resources of other operators, which a cluster may or may not have. */
public final class OtherOperators {
    private OtherOperators() {}

    @Group("cert-manager.io")
    @Version("v1")
    public static class Issuer extends CustomResource<JsonNode, JsonNode> implements Namespaced {}

    @Group("cert-manager.io")
    @Version("v1")
    public static class Certificate extends CustomResource<JsonNode, JsonNode> implements Namespaced {}

    @Group("pxc.percona.com")
    @Version("v1")
    public static class PerconaXtraDBCluster extends CustomResource<JsonNode, JsonNode> implements Namespaced {}
}
