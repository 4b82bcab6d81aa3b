package dev.podpool.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.NodeKind;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One thing that RBAC can allow. The launcher and {@code podpool doctor} ask a cluster for the same ones.
 *
 * @param resource as in {@code pods} or {@code pods/exec}
 * @param name of the one object that it is about, or empty for all
 */
public record Right(String verb, String group, String resource, String name) {
    public static final String RBAC = "rbac.authorization.k8s.io";
    public static final String REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

    /** What a job may do with its pod. Clients open a stream with POST (SPDY) or with GET (WebSocket). */
    public static final List<Right> OF_JOBS = all(
            on("", "pods", "get"),
            on("", "pods/log", "get"),
            on("", "pods/exec", "get", "create"),
            on("", "pods/portforward", "get", "create"));

    public static List<Right> on(String group, String resource, String... verbs) {
        return Stream.of(verbs)
                .map(verb -> new Right(verb, group, resource, ""))
                .toList();
    }

    @SafeVarargs
    public static List<Right> all(List<Right>... groups) {
        List<Right> all = new ArrayList<>();
        for (List<Right> group : groups) {
            all.addAll(group);
        }
        return List.copyOf(all);
    }

    /** What it takes to make credentials for such nodes. RBAC lets an account grant only what it has or may bind. */
    public static List<Right> forCredentials(NodeKind kind) {
        return all(
                on("", "serviceaccounts", "create", "delete"),
                on("", "serviceaccounts/token", "create"),
                on(RBAC, "rolebindings", "create"),
                kind == NodeKind.POD
                        ? all(on(RBAC, "roles", "create"), OF_JOBS)
                        : List.of(new Right("bind", RBAC, "clusterroles", clusterRole(kind))));
    }

    /** The role of a job that gets a whole namespace. */
    public static String clusterRole(NodeKind kind) {
        return kind == NodeKind.PROJECT ? "admin" : "edit";
    }

    /** The body, for {@link #REVIEWS}, that asks whether the caller has this right. An empty namespace means all. */
    public Map<String, ?> review(String namespace) {
        String[] path = resource.split("/");
        var attributes = Map.of(
                "namespace", namespace,
                "verb", verb,
                "group", group,
                "resource", path[0],
                "subresource", path.length > 1 ? path[1] : "",
                "name", name);
        return Map.of("spec", Map.of("resourceAttributes", attributes));
    }

    /** Asks the cluster whether the client's account has this right. An empty namespace means all. */
    public boolean isHeldBy(KubernetesClient account, String namespace) {
        return account.getKubernetesSerialization()
                .unmarshal(account.raw(REVIEWS, "POST", review(namespace)), JsonNode.class)
                .at("/status/allowed")
                .asBoolean();
    }

    @Override
    public String toString() {
        return (verb + " " + resource + " " + name).strip();
    }
}
