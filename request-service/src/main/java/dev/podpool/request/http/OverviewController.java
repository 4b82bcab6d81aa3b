package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.Overview;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.DoorService;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.kubernetes.Finding;
import dev.podpool.request.access.Caller;
import dev.podpool.request.access.TokenWatcher;
import dev.podpool.request.overview.OverviewScan;
import dev.podpool.request.overview.OverviewScan.Answers;
import dev.podpool.request.overview.SearchWords;
import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Controller("/v1/overview")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "pools")
final class OverviewController {
    private static final int MAX_ROWS = 5_000;
    private static final Duration TICK = Duration.ofMillis(500);

    /** A quiet stream sends this often. With the patience, it keeps within the 10 s after which the page gives up. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(3);

    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** A stream rests this many times as long as its last pass took, so a huge backlog costs no more of a core. */
    private static final int RESTS_PER_PASS = 20;

    private final AllocatorCalls allocator;
    private final AllocatorLink link;
    private final StreamLimits limits;
    private final HeavyReads reads;
    private final DoorService doors;
    private final TokenWatcher tokens;

    OverviewController(
            AllocatorCalls allocator,
            AllocatorLink link,
            StreamLimits limits,
            HeavyReads reads,
            DoorService doors,
            TokenWatcher tokens) {
        this.allocator = allocator;
        this.link = link;
        this.limits = limits;
        this.reads = reads;
        this.doors = doors;
        this.tokens = tokens;
    }

    /**
     * Streams what the status page shows, as server-sent events: at most twice a second, and at least every 10 s.
     *
     * @param filter Words that the requests and nodes must mention.
     * @param limit How many requests and nodes to send, of each. Default 100, at most 5000. The queue stops at 1000.
     */
    @Get(produces = MediaType.TEXT_EVENT_STREAM)
    Flux<Overview> overview(Caller caller, @QueryValue @Nullable String filter, @QueryValue @Nullable Integer limit) {
        int rows = requireNonNullElse(limit, 100);
        if (rows < 0 || rows > MAX_ROWS) {
            throw ProblemException.invalid("limit must be from 0 to " + MAX_ROWS);
        }
        if (filter != null && filter.length() > SearchWords.MAX_LENGTH) {
            throw ProblemException.invalid("filter must be at most " + SearchWords.MAX_LENGTH + " characters");
        }
        var feed = new OverviewFeed(caller, new SearchWords(requireNonNullElse(filter, "")), rows);
        return limits.apply(
                caller,
                Flux.interval(Duration.ZERO, TICK)
                        .onBackpressureDrop()
                        .concatMap(tick -> feed.isDue() ? feed.next() : Mono.empty(), 0));
    }

    private List<Finding> conditions() {
        return Stream.concat(
                        doors.conditions().stream(),
                        tokens.notices().stream().map(notice -> Finding.warning("Tokens", notice, "")))
                .toList();
    }

    /** One stream. Its steps follow each other, on different threads. */
    private final class OverviewFeed {
        private final Caller caller;
        private final SearchWords words;
        private final int rows;
        private final Mono<Optional<RequestStatus>> named;
        private volatile long changesSeen = -1;
        private volatile long lastPass = System.nanoTime();
        private volatile long passNanos;

        OverviewFeed(Caller caller, SearchWords words, int rows) {
            this.caller = caller;
            this.words = words;
            this.rows = rows;
            // A request that ends later is among the recent ones, so one answer is enough.
            named = words.asId()
                    .map(id -> Mono.fromFuture(() -> allocator.find(caller, id), true)
                            .cacheInvalidateIf(found -> false))
                    .orElse(Mono.just(Optional.empty()));
        }

        boolean isDue() {
            long rested = System.nanoTime() - lastPass;
            return rested >= HEARTBEAT.toNanos()
                    || (link.view().changes() != changesSeen && rested >= RESTS_PER_PASS * passNanos);
        }

        Mono<Overview> next() {
            return inTime(Mono.fromFuture(link::current, true)).hasElement().flatMap(caughtUp -> working(this::scan)
                    .flatMap(scan -> (caughtUp ? answers(scan) : Mono.<Answers>empty())
                            .singleOptional()
                            .flatMap(answers -> working(() -> scan.overview(answers.orElse(null), conditions())))));
        }

        private OverviewScan scan() {
            changesSeen = link.view().changes();
            long start = System.nanoTime();
            var scan = new OverviewScan(link.view(), caller, words, rows);
            lastPass = System.nanoTime();
            passNanos = lastPass - start;
            return scan;
        }

        private Mono<Answers> answers(OverviewScan scan) {
            Mono<List<PlaceInLine>> line = Mono.justOrEmpty(scan.question())
                    .flatMap(question -> Mono.fromFuture(allocator.send(caller, question), true))
                    .map(Reply::getLine)
                    .defaultIfEmpty(List.of());
            return inTime(Mono.zip(line, named, Answers::new));
        }

        private <T> Mono<T> working(Supplier<T> step) {
            return Mono.fromSupplier(() -> reads.paced(caller, step)).subscribeOn(reads.scheduler());
        }
    }

    /** Empty if Kafka or the allocator does not answer. */
    private static <T> Mono<T> inTime(Mono<T> answer) {
        return answer.onErrorComplete().take(PATIENCE);
    }
}
