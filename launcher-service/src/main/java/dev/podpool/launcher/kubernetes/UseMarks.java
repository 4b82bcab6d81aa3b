package dev.podpool.launcher.kubernetes;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_CREATED;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Node;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.AccessManifests;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.NodeUse;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Writes on a node's pod or namespace who has it, and reads that back. An account that may not patch it leaves a
 * service account beside it, whose name it can later test by trying to create it again.
 */
public record UseMarks(ApiServer api, Node node, NodePart main) {
    private static final String DRY_RUN = "?dryRun=All";

    /** Ends well also if the account may do neither. {@link #check} then trusts no node. */
    public CompletableFuture<?> write() {
        return patch("", PartMarks.patch(node, main.uid()))
                .thenCompose(patched ->
                        patched.isPresent() || PartMarks.holderOf(node).equals(PartMarks.NOBODY)
                                ? completedFuture(0)
                                : createMarker(""));
    }

    public CompletableFuture<NodeUse> check() {
        return patch(DRY_RUN, ApiServer.JSON.createObjectNode())
                .thenCombine(createMarker(DRY_RUN), (patched, status) -> {
                    NodeUse marked = NodeUse.by(
                            patched.map(object -> PartCalls.marksOf(object).holder())
                                    .orElse(null));
                    if (status == HTTP_CONFLICT && marked.equals(NodeUse.NONE)) {
                        return new NodeUse(null, "it was handed to a job");
                    }
                    return patched.isPresent() || status == HTTP_CREATED
                            ? marked
                            : new NodeUse(
                                    null,
                                    "it cannot be told whether a job has had it, because the account of context "
                                            + api.name() + " may not patch it; apply the roles in deploy/rbac again");
                });
    }

    /** Gives the object, or nothing if the cluster will not have it patched. */
    private CompletableFuture<Optional<JsonNode>> patch(String query, JsonNode patch) {
        String path = main.is(NodePart.Kind.POD)
                ? ApiServer.core(main.namespace(), "pods/" + main.name())
                : SiteDriver.NAMESPACES + "/" + main.name();
        return api.callIfAllowed("PATCH", path + query, patch)
                .thenApply(Optional::of)
                .exceptionally(failure -> {
                    CallRefusedException.unless(failure, UseMarks::isFinal);
                    return Optional.empty();
                });
    }

    /** Gives the HTTP status. */
    private CompletableFuture<Integer> createMarker(String query) {
        JsonNode marker = new AccessManifests(node, main.namespace(), main.uid()).useMarker();
        return api.callIfAllowed("POST", ApiServer.core(main.namespace(), "serviceaccounts") + query, marker)
                .thenApply(made -> HTTP_CREATED)
                .exceptionally(failure -> {
                    CallRefusal refusal = CallRefusedException.refusal(failure);
                    if (!isFinal(refusal)) {
                        ApiServer.unlessExists(failure);
                    }
                    return refusal.code();
                });
    }

    private static boolean isFinal(CallRefusal refusal) {
        return !refusal.is(CallRefusal.Kind.BUSY) && refusal.code() > HTTP_UNAUTHORIZED;
    }
}
