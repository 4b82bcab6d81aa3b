package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.EnumNames;
import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.api.NewHold;
import dev.podpool.api.NodeInfo;
import dev.podpool.door.ApiViews;
import dev.podpool.door.View;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

@Controller("/v1/nodes")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "nodes")
final class NodeController {
    private static final int ID_DIGITS = 10;

    private final AllocatorCalls allocator;

    NodeController(AllocatorCalls allocator) {
        this.allocator = allocator;
    }

    /** Lists the nodes that count against limits. */
    @Get
    CompletableFuture<List<NodeInfo>> listNodes(Caller caller) {
        return allocator.listings(caller).thenApply(Listings::nodes);
    }

    /** Shows a node. The zeros that its id starts with may be left out. */
    @Get("/{id}")
    CompletableFuture<NodeInfo> getNode(Caller caller, String id) {
        return allocator.view().thenApply(view -> ApiViews.node(find(view, caller, id)));
    }

    /** Deletes a node, which also ends a hold. */
    @Delete("/{id}")
    CompletableFuture<NodeInfo> delete(Caller caller, String id) {
        return change(caller, id, nodeId -> new NodeDeletionRequested(nodeId, null, null));
    }

    /** Keeps a node and its volumes after its request is released. */
    @Post("/{id}/hold")
    CompletableFuture<NodeInfo> hold(Caller caller, String id, @Body @Nullable NewHold body) {
        NewHold hold = requireNonNullElse(body, new NewHold(null, null, null));
        return change(
                caller,
                id,
                nodeId -> new NodeHeld(
                        nodeId,
                        requireNonNullElse(hold.owner(), caller.name()),
                        requireNonNullElse(hold.reason(), ""),
                        requireNonNullElse(hold.seconds(), 0),
                        null,
                        null));
    }

    /** Shows a node with its credential, while its request is fulfilled and if that asked for credentials. */
    @Get("/{id}/credential")
    CompletableFuture<GrantedNodeInfo> credential(Caller caller, String id) {
        return allocator.view().thenApply(view -> {
            Node node = find(view, caller, id);
            return Optional.ofNullable(node.getRequestId()).flatMap(view::request).stream()
                    .filter(status -> caller.owns(status.getTenant()))
                    .flatMap(status -> status.getNodes().stream())
                    .filter(granted -> granted.getId().equals(node.getId()))
                    .map(granted -> withCredential(requireNonNull(node.getRequestId()), granted))
                    .filter(granted -> granted.credential() != null)
                    .findFirst()
                    .orElseThrow(() -> new ProblemException(
                            HttpStatus.CONFLICT,
                            "node " + node.getId() + " has no credential here; a node has one while its request is"
                                    + " fulfilled, if that asked this API for credentials"));
        });
    }

    private GrantedNodeInfo withCredential(String requestId, GrantedNode node) {
        return ApiViews.grantedNode(requestId, node, allocator.credential(requestId, node));
    }

    private CompletableFuture<NodeInfo> change(Caller caller, String id, Function<String, SpecificRecord> command) {
        return allocator
                .view()
                .thenCompose(view -> {
                    Node node = find(view, caller, id);
                    // One that is only promised to the tenant could be another's when the command arrives.
                    if (!caller.admin()
                            && (node.getState() == NodeState.LAUNCHING || node.getState() == NodeState.READY)) {
                        throw new ProblemException(
                                HttpStatus.CONFLICT,
                                "node %s is %s and not yet handed out; cancel its request instead"
                                        .formatted(node.getId(), EnumNames.of(node.getState())));
                    }
                    return allocator.send(command.apply(node.getId()));
                })
                .thenApply(reply -> ApiViews.node(requireNonNull(reply.getNode())));
    }

    private static Node find(View view, Caller caller, String id) {
        return view.node("0".repeat(Math.max(0, ID_DIGITS - id.length())) + view.nodeId(id))
                .filter(node -> caller.owns(node.getTenant()))
                .orElseThrow(() -> ProblemException.unknown("node", id));
    }
}
