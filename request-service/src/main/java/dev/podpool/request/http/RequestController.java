package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.Explanation;
import dev.podpool.api.NewPriority;
import dev.podpool.api.NewRequest;
import dev.podpool.api.Renewal;
import dev.podpool.api.RequestInfo;
import dev.podpool.client.Configs;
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
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.view.ListFilter;
import io.micronaut.http.HttpRequest;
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
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

@Controller("/v1/requests")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "requests")
final class RequestController {
    private static final int DEFAULT_PRIORITY = 200;
    private static final int MAX_WAIT_SECONDS = 600;

    private final AllocatorCalls allocator;
    private final AllocatorLink link;

    private final TenantLimits limits;
    private final CredentialOpener credentials;
    private final HeavyReads reads;

    RequestController(
            AllocatorCalls allocator,
            AllocatorLink link,
            TenantLimits limits,
            CredentialOpener credentials,
            HeavyReads reads) {
        this.allocator = allocator;
        this.link = link;
        this.limits = limits;
        this.credentials = credentials;
        this.reads = reads;
    }

    /**
     * Asks for nodes. It answers once the allocator has recorded the request.
     *
     * @param wait Seconds to wait for an outcome, at most 600.
     */
    @Post
    CompletableFuture<RequestInfo> create(
            HttpRequest<?> call, Caller caller, @Body NewRequest request, @QueryValue @Nullable Integer wait) {
        return await(call, caller, patience(wait), null, () -> allocator
                .send(caller, command(caller, request))
                .thenApply(AllocatorCalls::status));
    }

    /**
     * Lists the requests that have not ended.
     *
     * @param state One or more, with commas.
     * @param provider Those that have nodes there, or wait for it by name.
     */
    @Get
    @ApiResponse(
            responseCode = "200",
            description = "The requests, by priority and age.",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            array = @ArraySchema(schema = @Schema(implementation = RequestInfo.class))))
    CompletableFuture<HttpResponse<Flux<byte[]>>> listRequests(
            Caller caller,
            @QueryValue @Nullable String tenant,
            @QueryValue @Nullable String label,
            @QueryValue @Nullable String state,
            @QueryValue @Nullable String requestor,
            @QueryValue @Nullable String provider) {
        var filter = new ListFilter(tenant, label, state, requestor, provider);
        return allocator
                .listings(caller)
                .thenCompose(
                        listings -> reads.listing(caller, () -> reads.jsonArray(caller, listings.requests(filter))));
    }

    /**
     * Shows a request, until 7 days after it ended.
     *
     * @param wait Seconds to wait for an outcome, at most 600.
     * @param after A revision. The wait then lasts until the request has a later one, or has ended.
     */
    @Get("/{id}")
    CompletableFuture<RequestInfo> getRequest(
            HttpRequest<?> call,
            Caller caller,
            String id,
            @QueryValue @Nullable Integer wait,
            @QueryValue @Nullable Integer after) {
        return await(call, caller, patience(wait), after, () -> allocator.request(caller, id));
    }

    /**
     * Cancels a request, or gives back its nodes.
     *
     * @param ifState Refuses with 409 if the request is open and no longer in this state.
     */
    @Delete("/{id}")
    CompletableFuture<RequestInfo> release(Caller caller, String id, @QueryValue @Nullable String ifState) {
        return change(caller, id, own -> new RequestReleased(own, caller.actor(), ifState));
    }

    /** Starts a fulfilled request's lease afresh. */
    @Post("/{id}/renew")
    CompletableFuture<RequestInfo> renew(Caller caller, String id, @Body @Nullable Renewal renewal) {
        return change(
                caller,
                id,
                own -> new LeaseRenewed(own, renewal == null ? null : renewal.leaseSeconds(), caller.actor()));
    }

    /** Moves a waiting request in the line. */
    @Post("/{id}/priority")
    CompletableFuture<RequestInfo> revise(Caller caller, String id, @Body NewPriority revision) {
        checkPriority(caller, revision.priority());
        return change(
                caller,
                id,
                own -> new PriorityRevised(own, revision.priority(), revision.relativePriority(), caller.actor()));
    }

    /** Says what blocks a request at this moment, and its place in line. */
    @Get("/{id}/explanation")
    CompletableFuture<Explanation> explain(Caller caller, String id) {
        return allocator
                .sendAbout(caller, id, StatusAsked::new)
                .thenApply(reply ->
                        new Explanation(ApiViews.request(AllocatorCalls.status(reply)), reply.getPlaceInLine()));
    }

    private CompletableFuture<RequestInfo> change(Caller caller, String id, Function<String, SpecificRecord> command) {
        return allocator
                .sendAbout(caller, id, command)
                .thenApply(reply -> ApiViews.request(AllocatorCalls.status(reply)));
    }

    /** A long poll takes its slot first, so that a refusal never follows a request that was accepted. */
    private CompletableFuture<RequestInfo> await(
            HttpRequest<?> call,
            Caller caller,
            Duration patience,
            @Nullable Integer after,
            Supplier<CompletableFuture<RequestStatus>> first) {
        Predicate<RequestStatus> until = status -> after == null
                ? !RequestStates.isPending(status.getState())
                : status.getRevision() > after || RequestStates.isFinished(status.getState());
        CompletableFuture<RequestStatus> latest = patience.isZero()
                ? first.get().thenCompose(known -> link.view().await(known, until, patience))
                : limits.occupying(caller, CallSlot.LONG_POLL, () -> first.get().thenCompose(known -> {
                    CompletableFuture<RequestStatus> outcome = link.view().await(known, until, patience);
                    Runnable stopWatching = CallGate.ifClientLeaves(call, () -> outcome.complete(known));
                    return outcome.whenComplete((status, failure) -> stopWatching.run());
                }));
        return latest.thenComposeAsync(status -> credentials.show(caller, status), link.workers());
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
                .setCredentialKey(Boolean.TRUE.equals(request.credentials()) ? credentials.publicKey() : null)
                .setRequestor(requireNonNullElse(request.requestor(), caller.name()))
                .setMetadata(metadata)
                .setBy(caller.actor());
        Optional.ofNullable(caller.admin() ? request.tenant() : caller.tenant()).ifPresent(command::setTenant);
        command.setPriority(requireNonNullElse(request.priority(), Math.max(DEFAULT_PRIORITY, mostUrgent(caller))));
        Optional.ofNullable(request.relativePriority()).ifPresent(command::setRelativePriority);
        Optional.ofNullable(request.leaseSeconds()).ifPresent(command::setLeaseSeconds);
        Optional.ofNullable(request.maxWaitSeconds()).ifPresent(command::setMaxWaitSeconds);
        return command.build();
    }

    private void checkPriority(Caller caller, @Nullable Integer priority) {
        int most = mostUrgent(caller);
        if (priority != null && priority < most) {
            throw new ProblemException(
                    HttpStatus.FORBIDDEN,
                    "only an admin may ask for a priority under " + most + ", the min-priority of this tenant");
        }
    }

    private int mostUrgent(Caller caller) {
        String tenant = caller.tenant();
        return caller.admin() || tenant == null
                ? Integer.MIN_VALUE
                : link.view()
                        .config()
                        .map(inForce ->
                                Configs.tenant(inForce.getConfig(), tenant).getMinPriority())
                        .orElse(DEFAULT_PRIORITY);
    }
}
