package dev.podpool.launcher.manifests;

import static dev.podpool.kubernetes.Right.RBAC;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.kubernetes.Right;
import java.time.Duration;

/**
 * The objects behind a job's credential. Those of a pod are owned by it, so they go even if no launcher runs.
 *
 * @param uid that of the pod or the namespace that the job gets
 */
public record AccessManifests(Node node, String namespace, String uid) {

    /** A lease can be renewed and a hold extended without end. It is the account's deletion that ends a token. */
    private static final Duration TOKEN_LIFE = Duration.ofDays(365);

    public String name() {
        return ObjectNames.pod(node, node.getAttempt());
    }

    /** A node that is held after its request has another account, so that the job's tokens can end. */
    public static String accountName(Node node, boolean ofHold) {
        return ObjectNames.pod(node, node.getAttempt()) + (ofHold ? "-held" : "");
    }

    public String accountName() {
        return accountName(node, node.getRequestEnded());
    }

    public ObjectNode account() {
        return owned("v1", "ServiceAccount", accountName()).put("automountServiceAccountToken", false);
    }

    /** Only a pod's job has a role of its own. */
    public ObjectNode role() {
        ObjectNode role = owned(RBAC + "/v1", "Role", name());
        ArrayNode rules = role.putArray("rules");
        for (Right right : Right.OF_JOBS) {
            ObjectNode rule = rules.addObject();
            rule.putArray("apiGroups").add(right.group());
            rule.putArray("resources").add(right.resource());
            rule.putArray("resourceNames").add(name());
            rule.putArray("verbs").add(right.verb());
        }
        return role;
    }

    public ObjectNode binding() {
        boolean pod = node.getKind() == NodeKind.POD;
        ObjectNode binding = owned(RBAC + "/v1", "RoleBinding", accountName());
        binding.putObject("roleRef")
                .put("apiGroup", RBAC)
                .put("kind", pod ? "Role" : "ClusterRole")
                .put("name", pod ? name() : Right.clusterRole(node.getKind()));
        binding.putArray("subjects")
                .addObject()
                .put("kind", "ServiceAccount")
                .put("name", accountName())
                .put("namespace", namespace);
        return binding;
    }

    public ObjectNode tokenRequest() {
        ObjectNode request = Manifests.object("authentication.k8s.io/v1", "TokenRequest", accountName());
        request.putObject("spec").put("expirationSeconds", TOKEN_LIFE.toSeconds());
        return request;
    }

    /** An account without rights. That it exists shows that a job has had the node, where the node cannot be patched. */
    public ObjectNode useMarker() {
        ObjectNode marker = account();
        marker.withObjectProperty("metadata").put("name", name() + "-used");
        return marker;
    }

    private ObjectNode owned(String apiVersion, String kind, String objectName) {
        ObjectNode object = Manifests.object(apiVersion, kind, objectName);
        Manifests.put(object, "labels", Manifests.ownerLabels(node));
        if (node.getKind() == NodeKind.POD) {
            object.withObjectProperty("metadata")
                    .putArray("ownerReferences")
                    .addObject()
                    .put("apiVersion", "v1")
                    .put("kind", "Pod")
                    .put("name", name())
                    .put("uid", uid);
        }
        return object;
    }
}
