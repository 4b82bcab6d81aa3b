package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.CapacityInfo;
import dev.podpool.api.Overview;
import dev.podpool.door.AllocatorLink;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Controller("/v1")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "pools")
final class PoolController {
    private static final Duration REFRESH = Duration.ofMillis(500);
    private static final int REFRESHES_PER_HEARTBEAT = 8;
    private static final int MAX_ROWS = 5_000;

    /** What tells one overview from the next. The beat makes a quiet stream send something now and then. */
    private record Moment(long changes, boolean current, long beat) {}

    private final AllocatorCalls allocator;
    private final AllocatorLink link;
    private final StreamLimits limits;
    private final HeavyReads reads;

    PoolController(AllocatorCalls allocator, AllocatorLink link, StreamLimits limits, HeavyReads reads) {
        this.reads = reads;
        this.allocator = allocator;
        this.link = link;
        this.limits = limits;
    }

    /** Lists providers, pools and configured tenants with their limits and use. */
    @Get("/pools")
    CompletableFuture<List<CapacityInfo>> listPools(Caller caller) {
        return allocator.listings(caller).thenApply(Listings::capacity);
    }

    /**
     * Streams what the status page shows, as server-sent events, at most twice a second.
     *
     * @param filter Words that the requests and nodes must mention.
     * @param limit How many requests and nodes to send, of each. Default 100, at most 5000.
     */
    @Get(value = "/overview", produces = MediaType.TEXT_EVENT_STREAM)
    Flux<Overview> overview(Caller caller, @QueryValue @Nullable String filter, @QueryValue @Nullable Integer limit) {
        int rows = requireNonNullElse(limit, 100);
        if (rows < 0 || rows > MAX_ROWS) {
            throw ProblemException.invalid("limit must be from 0 to " + MAX_ROWS);
        }
        var listings = new Listings(link.view(), caller);
        return limits.apply(
                caller,
                Flux.interval(Duration.ZERO, REFRESH)
                        .onBackpressureDrop()
                        .concatMap(this::moment, 0)
                        .distinctUntilChanged()
                        .concatMap(
                                moment -> Mono.fromCallable(() -> reads.paced(
                                                caller,
                                                () -> listings.overview(
                                                        requireNonNullElse(filter, ""), rows, moment.current())))
                                        .subscribeOn(reads.scheduler()),
                                0));
    }

    private Mono<Moment> moment(long tick) {
        return Mono.fromFuture(link.current()
                .handle((view, failure) ->
                        new Moment(link.view().changes(), failure == null, tick / REFRESHES_PER_HEARTBEAT)));
    }
}
