package dev.podpool.launcher.manifests;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The NetworkPolicy that keeps other tenants' pods from a node. Policies can only allow, so it lists all else: the
 * tenant's own nodes, pods that are not podpool's, and addresses outside the pod networks.
 */
public final class IsolationManifests {
    /** Marks a namespace that a job gets whole. The job chooses its pods' labels, so only the namespace's count. */
    static final String JOB_NAMESPACE = "podpool.dev/job-namespace";

    /** Some network plugins match pods by address too, so these must be left out of what is open to all. */
    private static final List<String> PRIVATE_NETWORKS = List.of(
            "10.0.0.0/8",
            "172.16.0.0/12",
            "192.168.0.0/16",
            "100.64.0.0/10",
            "198.18.0.0/15",
            "240.0.0.0/4",
            "fc00::/7");

    private IsolationManifests() {}

    /** Nothing if the node is not to be isolated, or is a namespace that nobody has yet. */
    public static Optional<ObjectNode> policy(Node node) {
        String tenant = node.getTenant() == null ? null : ObjectNames.labelValue(node.getTenant());
        if (node.getIsolation() == null || (tenant == null && node.getKind() != NodeKind.POD)) {
            return Optional.empty();
        }
        String name = "podpool-" + node.getInstallation() + "-"
                + (tenant == null ? "warm" : ObjectNames.distinctSlug(tenant));
        ObjectNode policy = Manifests.object("networking.k8s.io/v1", "NetworkPolicy", name);
        Manifests.put(policy, "labels", Map.of(Manifests.INSTALLATION, node.getInstallation()));
        ObjectNode spec = policy.putObject("spec");
        ObjectNode targets = spec.putObject("podSelector");
        if (node.getKind() == NodeKind.POD) {
            require(targets, Manifests.INSTALLATION, node.getInstallation());
            require(targets, PartMarks.TENANT, tenant);
        }
        spec.putArray("policyTypes").add("Ingress");
        ArrayNode from = spec.putArray("ingress").addObject().putArray("from");
        require(podsOutsideJobNamespaces(from), Manifests.NODE, null);
        if (tenant != null) {
            require(podsOutsideJobNamespaces(from), PartMarks.TENANT, tenant);
            require(from.addObject().putObject("namespaceSelector"), PartMarks.TENANT, tenant);
        }
        List<String> networks = node.getIsolation().getPodNetworks().isEmpty()
                ? PRIVATE_NETWORKS
                : node.getIsolation().getPodNetworks();
        for (String all : List.of("0.0.0.0/0", "::/0")) {
            ObjectNode block = from.addObject().putObject("ipBlock").put("cidr", all);
            networks.stream()
                    .filter(network -> network.contains(":") == all.contains(":"))
                    .forEach(network -> block.withArrayProperty("except").add(network));
        }
        return Optional.of(policy);
    }

    private static ObjectNode podsOutsideJobNamespaces(ArrayNode from) {
        ObjectNode peer = from.addObject();
        require(peer.putObject("namespaceSelector"), JOB_NAMESPACE, null);
        return peer.putObject("podSelector");
    }

    /** @param value null if the Kubernetes label must be absent */
    private static void require(ObjectNode selector, String key, @Nullable String value) {
        if (value == null) {
            selector.withArrayProperty("matchExpressions")
                    .addObject()
                    .put("key", key)
                    .put("operator", "DoesNotExist");
        } else {
            selector.withObjectProperty("matchLabels").put(key, value);
        }
    }
}
