package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.EnumNames;
import dev.podpool.api.NewHold;
import dev.podpool.api.NodeInfo;
import dev.podpool.door.ApiViews;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.ListFilter;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

@Controller("/v1/nodes")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "nodes")
final class NodeController {
    private final AllocatorCalls allocator;
    private final HeavyReads reads;

    NodeController(AllocatorCalls allocator, HeavyReads reads) {
        this.allocator = allocator;
        this.reads = reads;
    }

    /**
     * Lists the nodes that count against limits.
     *
     * @param state One or more, with commas.
     */
    @Get
    @ApiResponse(
            responseCode = "200",
            description = "The nodes, by id.",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            array = @ArraySchema(schema = @Schema(implementation = NodeInfo.class))))
    CompletableFuture<HttpResponse<Flux<byte[]>>> listNodes(
            Caller caller,
            @QueryValue @Nullable String tenant,
            @QueryValue @Nullable String label,
            @QueryValue @Nullable String state,
            @QueryValue @Nullable String requestor,
            @QueryValue @Nullable String provider) {
        var filter = new ListFilter(tenant, label, state, requestor, provider);
        return allocator
                .listings(caller)
                .thenCompose(listings -> reads.listing(caller, () -> reads.jsonArray(caller, listings.nodes(filter))));
    }

    /** Shows a node. The zeros that its id starts with may be left out. */
    @Get("/{id}")
    CompletableFuture<NodeInfo> getNode(Caller caller, String id) {
        return allocator.view().thenApply(view -> ApiViews.node(NodeAccess.visible(view, caller, id), view));
    }

    /**
     * Deletes a node, which also ends a hold.
     *
     * @param ifState Refuses with 409 unless the node is still in this state.
     */
    @Delete("/{id}")
    CompletableFuture<NodeInfo> delete(Caller caller, String id, @QueryValue @Nullable String ifState) {
        return change(caller, id, nodeId -> new NodeDeletionRequested(nodeId, caller.actor(), ifState));
    }

    /**
     * Keeps a node and its volumes after its request is released.
     *
     * @param ifState Refuses with 409 unless the node is still in this state.
     */
    @Post("/{id}/hold")
    CompletableFuture<NodeInfo> hold(
            Caller caller, String id, @Body @Nullable NewHold body, @QueryValue @Nullable String ifState) {
        NewHold hold = requireNonNullElse(body, new NewHold(null, null, null));
        return change(
                caller,
                id,
                nodeId -> new NodeHeld(
                        nodeId,
                        requireNonNullElse(hold.owner(), caller.name()),
                        requireNonNullElse(hold.reason(), ""),
                        requireNonNullElse(hold.seconds(), 0),
                        caller.actor(),
                        ifState));
    }

    private CompletableFuture<NodeInfo> change(Caller caller, String id, Function<String, SpecificRecord> command) {
        return allocator.view().thenCompose(view -> {
            Node node = NodeAccess.visible(view, caller, id);
            // One that is only promised to the tenant could be another's when the command arrives.
            if (!caller.admin() && (node.getState() == NodeState.LAUNCHING || node.getState() == NodeState.READY)) {
                throw new ProblemException(
                        HttpStatus.CONFLICT,
                        "node %s is %s and not yet handed out; cancel its request instead"
                                .formatted(node.getId(), EnumNames.of(node.getState())));
            }
            return allocator
                    .send(caller, command.apply(node.getId()))
                    .thenApply(reply -> ApiViews.node(requireNonNull(reply.getNode()), view));
        });
    }
}
