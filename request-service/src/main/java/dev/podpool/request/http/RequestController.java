package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.Explanation;
import dev.podpool.api.NewPriority;
import dev.podpool.api.NewRequest;
import dev.podpool.api.Renewal;
import dev.podpool.api.RequestInfo;
import dev.podpool.client.RequestStates;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.ApiViews;
import dev.podpool.door.Door;
import dev.podpool.door.Doors;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

@Controller("/v1/requests")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "requests")
final class RequestController {
    private static final int TOP_TENANT_PRIORITY = 200;
    private static final int MAX_WAIT_SECONDS = 600;

    private final AllocatorCalls allocator;
    private final AllocatorLink link;

    RequestController(AllocatorCalls allocator, AllocatorLink link) {
        this.allocator = allocator;
        this.link = link;
    }

    /**
     * Asks for nodes. It answers once the allocator has recorded the request.
     *
     * @param wait Seconds to wait for an outcome, at most 600.
     */
    @Post
    CompletableFuture<RequestInfo> create(Caller caller, @Body NewRequest request, @QueryValue @Nullable Integer wait) {
        Duration patience = patience(wait);
        return allocator
                .send(command(caller, request))
                .thenCompose(reply -> await(AllocatorCalls.status(reply), patience, null));
    }

    /** Lists the requests that have not ended. */
    @Get
    CompletableFuture<List<RequestInfo>> listRequests(Caller caller) {
        return allocator.listings(caller).thenApply(Listings::requests);
    }

    /**
     * Shows a request, until 7 days after it ended.
     *
     * @param wait Seconds to wait for an outcome, at most 600.
     * @param after A revision. The wait then lasts until the request has a later one, or has ended.
     */
    @Get("/{id}")
    CompletableFuture<RequestInfo> getRequest(
            Caller caller, String id, @QueryValue @Nullable Integer wait, @QueryValue @Nullable Integer after) {
        Duration patience = patience(wait);
        return allocator
                .request(caller, link.view().requestId(id))
                .thenCompose(status -> await(status, patience, after));
    }

    /** Cancels a request, or gives back its nodes. */
    @Delete("/{id}")
    CompletableFuture<RequestInfo> release(Caller caller, String id) {
        return change(caller, new RequestReleased(link.view().requestId(id), null, null));
    }

    /** Starts a fulfilled request's lease afresh. */
    @Post("/{id}/renew")
    CompletableFuture<RequestInfo> renew(Caller caller, String id, @Body @Nullable Renewal renewal) {
        return change(
                caller,
                new LeaseRenewed(link.view().requestId(id), renewal == null ? null : renewal.leaseSeconds(), null));
    }

    /** Moves a waiting request in the line. */
    @Post("/{id}/priority")
    CompletableFuture<RequestInfo> revise(Caller caller, String id, @Body NewPriority revision) {
        checkPriority(caller, revision.priority());
        return change(
                caller,
                new PriorityRevised(link.view().requestId(id), revision.priority(), revision.relativePriority(), null));
    }

    /** Says what blocks a request at this moment, and its place in line. */
    @Get("/{id}/explanation")
    CompletableFuture<Explanation> explain(Caller caller, String id) {
        return allocator
                .sendAbout(caller, new StatusAsked(link.view().requestId(id)))
                .thenApply(reply ->
                        new Explanation(ApiViews.request(AllocatorCalls.status(reply)), reply.getPlaceInLine()));
    }

    private CompletableFuture<RequestInfo> change(Caller caller, SpecificRecord command) {
        return allocator.sendAbout(caller, command).thenApply(reply -> ApiViews.request(AllocatorCalls.status(reply)));
    }

    private CompletableFuture<RequestInfo> await(RequestStatus known, Duration patience, @Nullable Integer after) {
        return link.view()
                .await(
                        known,
                        status -> after == null
                                ? !RequestStates.isPending(status.getState())
                                : status.getRevision() > after || RequestStates.isFinished(status.getState()),
                        patience)
                .thenApplyAsync(
                        status -> ApiViews.request(status, node -> allocator.credential(status.getId(), node)),
                        link.workers());
    }

    private static Duration patience(@Nullable Integer wait) {
        int seconds = requireNonNullElse(wait, 0);
        if (seconds < 0) {
            throw ProblemException.invalid("wait must not be negative");
        }
        return Duration.ofSeconds(Math.min(seconds, MAX_WAIT_SECONDS));
    }

    private NodesRequested command(Caller caller, NewRequest request) {
        if (request.labels() == null || request.labels().stream().anyMatch(Objects::isNull)) {
            throw ProblemException.invalid("labels must be a list of names, such as {\"labels\": [\"fedora\"]}");
        }
        Map<String, String> metadata = requireNonNullElse(request.metadata(), Map.of());
        if (metadata.values().stream().anyMatch(Objects::isNull)) {
            throw ProblemException.invalid("the values of metadata must be strings");
        }
        if (request.tenant() != null && !caller.owns(request.tenant())) {
            throw new ProblemException(HttpStatus.FORBIDDEN, "this token may ask only for tenant " + caller.tenant());
        }
        // A door's next ids can be guessed, and one that was taken would fail another tenant's job.
        Optional<Door> door = Doors.of(request.id());
        if (!caller.admin() && door.isPresent()) {
            throw new ProblemException(
                    HttpStatus.FORBIDDEN,
                    "ids that start with " + door.get().name() + ": are kept for that door's requests");
        }
        checkPriority(caller, request.priority());
        var command = NodesRequested.newBuilder()
                .setId(requireNonNullElse(request.id(), UUID.randomUUID().toString()))
                .setLabels(request.labels())
                .setProvider(request.provider())
                .setCredentialKey(Boolean.TRUE.equals(request.credentials()) ? allocator.publicKey() : null)
                .setRequestor(requireNonNullElse(request.requestor(), caller.name()))
                .setMetadata(metadata);
        Optional.ofNullable(caller.admin() ? request.tenant() : caller.tenant()).ifPresent(command::setTenant);
        Optional.ofNullable(request.priority()).ifPresent(command::setPriority);
        Optional.ofNullable(request.relativePriority()).ifPresent(command::setRelativePriority);
        Optional.ofNullable(request.leaseSeconds()).ifPresent(command::setLeaseSeconds);
        Optional.ofNullable(request.maxWaitSeconds()).ifPresent(command::setMaxWaitSeconds);
        return command.build();
    }

    private static void checkPriority(Caller caller, @Nullable Integer priority) {
        if (priority != null && priority < TOP_TENANT_PRIORITY && !caller.admin()) {
            throw new ProblemException(
                    HttpStatus.FORBIDDEN, "only an admin may ask for a priority under " + TOP_TENANT_PRIORITY);
        }
    }
}
