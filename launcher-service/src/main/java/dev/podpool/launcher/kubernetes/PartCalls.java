package dev.podpool.launcher.kubernetes;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.PodUsage;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.PodJudge;
import dev.podpool.launcher.rules.Verdict;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Makes, reads and deletes the parts of one node. */
public record PartCalls(ApiServer api, Node node) {

    private static final Pattern BY_RBAC = Pattern.compile("cannot (get|delete) resource");

    public CompletableFuture<NodePart> makePod(PodCreator creator) {
        return creator.create(node, false).thenApply(made -> made(Kind.POD, made, Verdict.PENDING));
    }

    /** What the cluster would reserve for the pod after admission. */
    public CompletableFuture<Map<String, Double>> measurePod(PodCreator creator) {
        return creator.create(node, true).thenApply(admitted -> PodUsage.of(admitted.path("spec")));
    }

    public CompletableFuture<NodePart> makeNamespace() {
        String name = SiteDriver.namespaceOf(node);
        SiteDriver.NamespaceRecipe recipe = driver().recipe(node, name).orElseThrow();
        return api.create(recipe.path(), recipe.body(), path(Kind.NAMESPACE, name, name))
                .thenCompose(made ->
                        recipe.patch() == null || !Objects.equals(marksOf(made).run(), node.getRun())
                                ? completedFuture(made)
                                : api.call("PATCH", SiteDriver.NAMESPACES + "/" + name, recipe.patch())
                                        .thenApply(patched -> made))
                .thenApply(made -> made(Kind.NAMESPACE, made, Verdict.READY));
    }

    /** The node's namespace and pods as they are now: those that are known, and those that may have been made. */
    public CompletableFuture<List<NodePart>> read(List<NodePart> known) {
        String namespace = SiteDriver.namespaceOf(node);
        Map<String, CompletableFuture<Optional<NodePart>>> reads = new HashMap<>();
        for (NodePart part : known) {
            if (!part.is(Kind.CLAIM)) {
                read(reads, part.kind(), part.attempt(), part.namespace(), part.name());
            }
        }
        if (!driver().sharesNamespace()) {
            read(reads, Kind.NAMESPACE, 0, namespace, namespace);
        }
        if (node.getKind() == NodeKind.POD) {
            for (int attempt = Math.max(1, node.getAttempt() - 1); attempt <= node.getAttempt(); attempt++) {
                read(reads, Kind.POD, attempt, namespace, ObjectNames.pod(node, attempt));
            }
        }
        return all(List.copyOf(reads.values()))
                .thenApply(found -> found.stream().flatMap(Optional::stream).toList());
    }

    private void read(
            Map<String, CompletableFuture<Optional<NodePart>>> reads,
            Kind kind,
            int attempt,
            String namespace,
            String name) {
        Class<? extends HasMetadata> type = kind == Kind.POD ? Pod.class : GenericKubernetesResource.class;
        reads.computeIfAbsent(path(kind, namespace, name), path -> api.call("GET", path, null)
                .thenApply(json -> api.client().getKubernetesSerialization().convertValue(json, type))
                .thenApply(object -> Optional.of(of(kind, object, new ObjectNames.Origin(node.getId(), attempt))))
                .exceptionally(failure -> {
                    CallRefusedException.unless(failure, this::absent);
                    return Optional.empty();
                }));
    }

    /** Deletes each of these very objects, never a namesake, and returns those that were gone already. */
    public CompletableFuture<List<NodePart>> delete(List<NodePart> parts, boolean force) {
        return all(parts.stream().map(part -> delete(part, force)).toList())
                .thenApply(gone -> gone.stream().flatMap(Optional::stream).toList());
    }

    private CompletableFuture<Optional<NodePart>> delete(NodePart part, boolean force) {
        ObjectNode options = deleteOptions();
        options.putObject("preconditions").put("uid", part.uid());
        if (force || part.marks().quickStop()) {
            options.put("gracePeriodSeconds", force ? 0 : 1);
        }
        return api.call("DELETE", path(part.kind(), part.namespace(), part.name()), options)
                .thenApply(deleted -> Optional.<NodePart>empty())
                .exceptionallyCompose(failure -> {
                    CallRefusal refusal = CallRefusedException.refusal(failure);
                    if (absent(refusal) || refusal.message().contains("UID in precondition")) {
                        return completedFuture(Optional.of(part));
                    }
                    // Deleting a claim only saves waiting for the garbage collector.
                    CallRefusedException.unless(failure, denied -> denied.code() == 403 && part.is(Kind.CLAIM));
                    return completedFuture(Optional.empty());
                });
    }

    /** Those of the parts that the API server no longer has. It lists, since the account may not get claims. */
    public static CompletableFuture<List<NodePart>> missing(ApiServer api, SiteDriver driver, List<NodePart> parts) {
        return all(parts.stream()
                        .map(part -> {
                            String kind = part.is(Kind.POD) ? "pods" : "persistentvolumeclaims";
                            String path = part.is(Kind.NAMESPACE)
                                    ? driver.namespaces()
                                    : ApiServer.core(part.namespace(), kind);
                            return api.call("GET", path + "?fieldSelector=metadata.name%3D" + part.name(), null)
                                    .thenApply(listing -> Optional.of(part).filter(asked -> listing.path("items")
                                            .valueStream()
                                            .noneMatch(item -> item.at("/metadata/uid")
                                                    .asText()
                                                    .equals(asked.uid()))));
                        })
                        .toList())
                .thenApply(gone -> gone.stream().flatMap(Optional::stream).toList());
    }

    static ObjectNode deleteOptions() {
        return JsonNodeFactory.instance
                .objectNode()
                .put("apiVersion", "v1")
                .put("kind", "DeleteOptions")
                .put("propagationPolicy", "Background");
    }

    /** The rights to a project go with it, so on OpenShift it is RBAC that answers about one that is gone. */
    private boolean absent(CallRefusal refusal) {
        return refusal.code() == 404
                || (refusal.code() == 403
                        && driver().rightsComeWithNamespace()
                        && BY_RBAC.matcher(refusal.message()).find());
    }

    private SiteDriver driver() {
        return SiteDriver.of(node.getSite());
    }

    private String path(Kind kind, String namespace, String name) {
        return switch (kind) {
            case POD -> ApiServer.core(namespace, "pods/" + name);
            case CLAIM -> ApiServer.core(namespace, "persistentvolumeclaims/" + name);
            case NAMESPACE -> driver().namespaces() + "/" + name;
        };
    }

    /** The answer to a create is not worth reading in full: a watch brings the same object. */
    private NodePart made(Kind kind, JsonNode object, Verdict verdict) {
        JsonNode metadata = object.path("metadata");
        return new NodePart(
                kind,
                node.getId(),
                kind == Kind.POD ? node.getAttempt() : 0,
                SiteDriver.namespaceOf(node),
                metadata.path("name").asText(),
                metadata.path("uid").asText(),
                metadata.has("deletionTimestamp")
                        ? Duration.ofSeconds(
                                metadata.path("deletionGracePeriodSeconds").asLong())
                        : null,
                verdict,
                null,
                marksOf(object),
                null);
    }

    static PartMarks marksOf(JsonNode object) {
        Map<String, String> annotations = new HashMap<>();
        object.at("/metadata/annotations").forEachEntry((key, value) -> annotations.put(key, value.asText()));
        return PartMarks.read(annotations);
    }

    static NodePart of(Kind kind, HasMetadata object, ObjectNames.Origin origin) {
        ObjectMeta metadata = object.getMetadata();
        Pod pod = object instanceof Pod itself ? itself : null;
        return new NodePart(
                kind,
                origin.nodeId(),
                origin.attempt(),
                kind == Kind.NAMESPACE ? metadata.getName() : metadata.getNamespace(),
                metadata.getName(),
                metadata.getUid(),
                metadata.getDeletionTimestamp() == null
                        ? null
                        : Duration.ofSeconds(requireNonNullElse(metadata.getDeletionGracePeriodSeconds(), 0L)),
                pod == null ? PodJudge.judge(metadata) : PodJudge.judge(pod),
                pod == null ? null : pod.getSpec().getNodeName(),
                PartMarks.read(metadata.getAnnotations()),
                pod == null ? null : PodJudge.jobContainer(pod));
    }

    /** Ends when all have ended, so that none is still in flight after a failure. */
    static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }
}
