package dev.podpool.launcher.manifests;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What podpool writes on a pod or namespace, so that the cluster still knows whose it is after podpool has lost data.
 *
 * @param run the run of the allocator that reserved its node. Null on what release 0.1.0 made
 * @param holder the request that it was handed to, {@link #NOBODY} or {@link #HOLD}. Null until it is marked
 * @param quickStop whether its spec leaves the grace period to podpool
 * @param inputs the version that each secret, config map and variable had when a warm pod was made
 */
public record PartMarks(@Nullable String run, @Nullable String holder, boolean quickStop, Map<String, String> inputs) {
    public static final String NOBODY = "";

    /** Stands for the hold of a node that had no request. No request can have this id. */
    public static final String HOLD = "(hold)";

    static final String RUN = "podpool.dev/run";
    static final String REQUEST = "podpool.dev/request";

    /** An annotation holds the tenant's name as written, and a Kubernetes label what is valid of it. */
    static final String TENANT = "podpool.dev/tenant";

    private static final String INPUTS = "podpool.dev/inputs";
    private static final Pattern INPUT = Pattern.compile("((?:secrets|configmaps|variables)/[\\w.-]+)=([^,]+)");
    private static final String SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict";
    private static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";

    /** OpenShift keeps only the description of a project request. */
    private static final Pattern RUN_IN_DESCRIPTION = Pattern.compile(", run (\\w+)$");

    public static PartMarks read(Map<String, String> annotations) {
        var described = RUN_IN_DESCRIPTION.matcher(annotations.getOrDefault("openshift.io/description", ""));
        return new PartMarks(
                described.find() ? described.group(1) : annotations.get(RUN),
                annotations.containsKey(REQUEST) || !annotations.containsKey(SAFE_TO_EVICT)
                        ? annotations.get(REQUEST)
                        : NOBODY,
                annotations.containsKey(Manifests.QUICK_STOP),
                INPUT.matcher(annotations.getOrDefault(INPUTS, ""))
                        .results()
                        .collect(Collectors.toMap(
                                input -> input.group(1), input -> input.group(2), (one, same) -> one)));
    }

    public static void addInputs(ObjectNode pod, Map<String, String> versions) {
        if (!versions.isEmpty()) {
            String text = versions.entrySet().stream()
                    .map(input -> input.getKey() + "=" + input.getValue())
                    .sorted()
                    .collect(Collectors.joining(","));
            Manifests.put(pod, "annotations", Map.of(INPUTS, text));
        }
    }

    /** The holder that the node's record names. */
    public static String holderOf(Node node) {
        return requireNonNullElse(node.getRequestId(), node.getState() == NodeState.HELD ? HOLD : NOBODY);
    }

    /** A merge patch that names the node's holder or, for a warm node, lets autoscalers evict it. */
    public static ObjectNode patch(Node node, String uid) {
        ObjectNode patch = Manifests.JSON.createObjectNode();
        patch.putObject("metadata").put("uid", uid);
        if (holderOf(node).equals(NOBODY)) {
            Manifests.put(patch, "annotations", Map.of(SAFE_TO_EVICT, "true"));
        }
        return addHolder(patch, node);
    }

    static ObjectNode addHolder(ObjectNode object, Node node) {
        String holder = holderOf(node);
        if (!holder.equals(NOBODY)) {
            Manifests.put(
                    object, "annotations", Map.of(REQUEST, holder, SAFE_TO_EVICT, "false", DO_NOT_DISRUPT, "true"));
        }
        if (node.getTenant() != null) {
            Manifests.put(object, "annotations", Map.of(TENANT, node.getTenant()));
            Manifests.put(object, "labels", Map.of(TENANT, ObjectNames.labelValue(node.getTenant())));
        }
        return object;
    }

    static ObjectNode addRun(ObjectNode object, Node node) {
        if (node.getRun() != null) {
            Manifests.put(object, "annotations", Map.of(RUN, node.getRun()));
        }
        return object;
    }

    static String projectDescription(Node node) {
        return "Node " + node.getId() + " of podpool " + node.getInstallation()
                + (node.getRun() == null ? "" : ", run " + node.getRun());
    }
}
