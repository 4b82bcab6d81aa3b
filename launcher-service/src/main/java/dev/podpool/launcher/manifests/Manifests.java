package dev.podpool.launcher.manifests;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Launch;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Template;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A launching node's pod and namespace. They are plain JSON, so a spec keeps the fields that no model here knows. */
public final class Manifests {
    public static final String INSTALLATION = "podpool.dev/installation";
    public static final String NODE = "podpool.dev/node";
    public static final String ATTEMPT = "podpool.dev/attempt";

    /** Marks a pod whose spec asks for no time to stop. Its idle shell may ignore SIGTERM, and would hold a slot. */
    public static final String QUICK_STOP = "podpool.dev/quick-stop";

    /** Names the job's container, since admission may put a sidecar first. */
    public static final String CONTAINER = "podpool.dev/container";

    public static final String DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";

    static final ObjectMapper JSON = new ObjectMapper();

    private Manifests() {}

    public static ObjectNode pod(Node node) {
        Template template = launch(node).getTemplate();
        JsonNode spec = parse(template.getPodSpec());
        for (JsonNode volume : spec.path("volumes")) {
            if (volume.at("/ephemeral/volumeClaimTemplate") instanceof ObjectNode claim) {
                put(PartMarks.addRun(claim, node), "labels", ownerLabels(node));
            }
        }
        ObjectNode pod = object("v1", "Pod", ObjectNames.pod(node, node.getAttempt()));
        String job = template.getAnnotations()
                .getOrDefault(DEFAULT_CONTAINER, spec.at("/containers/0/name").asText());
        put(pod, "annotations", template.getAnnotations());
        put(pod, "annotations", Map.of(CONTAINER, job, DEFAULT_CONTAINER, job));
        put(describe(pod, node), "labels", ownerLabels(node));
        if (!spec.has("terminationGracePeriodSeconds") && spec.findValue("preStop") == null) {
            put(pod, "annotations", Map.of(QUICK_STOP, "true"));
        }
        return pod.set("spec", spec);
    }

    public static ObjectNode namespace(Node node, String name) {
        return furnish(object("v1", "Namespace", name), node, "scheduler.alpha.kubernetes.io");
    }

    /** OpenShift takes only name, display name and description from it, so a project is known by its name alone. */
    public static ObjectNode projectRequest(Node node, String name) {
        return describe(object("project.openshift.io/v1", "ProjectRequest", name), node)
                .put("description", PartMarks.projectDescription(node));
    }

    /** A merge patch that gives a new project's namespace what a ProjectRequest cannot. */
    public static ObjectNode projectPatch(Node node) {
        return furnish(JSON.createObjectNode(), node, "openshift.io");
    }

    private static ObjectNode furnish(ObjectNode namespace, Node node, String selectorDomain) {
        String selector = launch(node).getNamespaceNodeSelector();
        if (selector != null) {
            put(namespace, "annotations", Map.of(selectorDomain + "/node-selector", selector));
        }
        if (node.getKind() != NodeKind.POD) {
            put(namespace, "labels", Map.of(IsolationManifests.JOB_NAMESPACE, "true"));
        }
        return describe(namespace, node);
    }

    static ObjectNode object(String apiVersion, String kind, String name) {
        ObjectNode object =
                JSON.createObjectNode().put("apiVersion", apiVersion).put("kind", kind);
        object.putObject("metadata").put("name", name);
        return object;
    }

    static Map<String, String> ownerLabels(Node node) {
        return Map.of(
                INSTALLATION, node.getInstallation(), NODE, node.getId(), ATTEMPT, String.valueOf(node.getAttempt()));
    }

    static void put(ObjectNode object, String section, Map<String, String> entries) {
        entries.forEach(object.withObjectProperty("metadata").withObjectProperty(section)::put);
    }

    /** Layers the labels as Nodepool does, later ones winning. Annotations keep the names as they were written. */
    private static ObjectNode describe(ObjectNode object, Node node) {
        Template template = launch(node).getTemplate();
        Map<String, String> labels = new LinkedHashMap<>(template.getKubernetesLabels());
        template.getDynamicLabels().forEach((key, format) -> PythonFormat.format(format, formatNames(node))
                .ifPresent(value -> labels.put(key, ObjectNames.labelValue(value))));
        labels.put("nodepool_node_id", node.getId());
        labels.put(
                "nodepool_provider_name", ObjectNames.labelValue(node.getSite().getProvider()));
        labels.put("nodepool_pool_name", ObjectNames.labelValue(node.getSite().getPool()));
        labels.put("nodepool_node_label", ObjectNames.labelValue(node.getLabel()));
        labels.put(INSTALLATION, node.getInstallation());
        labels.put(NODE, node.getId());
        put(object, "labels", labels);

        Map<String, String> annotations = new LinkedHashMap<>();
        annotations.put("podpool.dev/label", node.getLabel());
        annotations.put("podpool.dev/provider", node.getSite().getProvider());
        annotations.put("podpool.dev/pool", node.getSite().getPool());
        put(object, "annotations", annotations);
        return PartMarks.addHolder(PartMarks.addRun(object, node), node);
    }

    /** The request under the names that Nodepool gives its fields. A warm node has none. */
    private static Map<String, ?> formatNames(Node node) {
        NodesRequested request = launch(node).getRequest();
        if (request == null) {
            return Map.of();
        }
        Map<String, Object> fields = new HashMap<>();
        fields.put("id", request.getId());
        fields.put("labels", request.getLabels());
        fields.put("requestor", request.getRequestor());
        fields.put("requestor_data", request.getMetadata());
        fields.put("relative_priority", request.getRelativePriority());
        fields.put("event_id", request.getMetadata().getOrDefault("event_id", "None"));
        fields.put("created_time", BigDecimal.valueOf(node.getCreatedAt().toEpochMilli(), 3));
        fields.put("tenant_name", request.getTenant());
        return Map.of("request", fields);
    }

    private static Launch launch(Node node) {
        return requireNonNull(node.getLaunch());
    }

    private static JsonNode parse(@Nullable String podSpec) {
        try {
            return JSON.readTree(podSpec);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the label's pod spec is not JSON: " + e.getOriginalMessage(), e);
        }
    }
}
