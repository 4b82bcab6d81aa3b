package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.api.Event;
import dev.podpool.api.TenantUsage;
import dev.podpool.door.ApiViews;
import dev.podpool.events.Node;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.HistoryReader;
import dev.podpool.request.view.HistoryReader.Entry;
import dev.podpool.request.view.RequestTimeline;
import dev.podpool.request.view.UsageTally;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.annotation.PreDestroy;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

@Controller("/v1")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "history")
final class HistoryController {
    private static final String JSON_LINES = "application/x-ndjson";

    /** A request's first events are stamped by another clock than its creation, so reading starts a little early. */
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(5);

    private final Scheduler readers = Schedulers.fromExecutorService(Executors.newCachedThreadPool(), "history");
    private final AllocatorCalls allocator;
    private final Kafka kafka;
    private final StreamLimits limits;
    private final ObjectMapper json;

    HistoryController(AllocatorCalls allocator, Kafka kafka, StreamLimits limits, ObjectMapper json) {
        this.allocator = allocator;
        this.kafka = kafka;
        this.limits = limits;
        this.json = json;
    }

    /**
     * Replays what happened, one JSON object to a line. Empty lines keep the connection open.
     *
     * @param request Only this request and its nodes.
     * @param since Default: the request's start; without a request, an hour ago, or now if following.
     * @param follow Goes on with new events; for one request, until it has ended and its nodes are gone.
     */
    @Get(value = "/events", produces = JSON_LINES)
    @ApiResponse(
            responseCode = "200",
            description = "The events, oldest first.",
            content = @Content(mediaType = JSON_LINES, schema = @Schema(implementation = Event.class)))
    CompletableFuture<HttpResponse<Flux<byte[]>>> events(
            Caller caller,
            @QueryValue @Nullable String request,
            @QueryValue @Nullable String since,
            @QueryValue @Nullable Boolean follow) {
        Optional<Instant> asked = time("since", since);
        boolean following = Boolean.TRUE.equals(follow);
        Instant lately = following ? null : Instant.now().minus(Duration.ofHours(1));
        // What can be refused is refused before the stream begins, an outage of Kafka included.
        CompletableFuture<Flux<List<Entry>>> batches = request != null && asked.isEmpty()
                ? allocator
                        .request(caller, request)
                        .thenApply(status -> read(status.getCreatedAt().minus(CLOCK_SLACK), following))
                : allocator.view().thenApply(current -> read(asked.orElse(lately), following));
        return batches.thenApply(all -> all.map(batch -> keep(batch, entry -> visible(caller, entry))))
                .thenApply(own -> request == null ? own : only(new RequestTimeline(request), own))
                .thenApply(wanted -> HttpResponse.ok(limits.apply(caller, wanted.map(this::lines)))
                        .contentType(JSON_LINES));
    }

    private static Flux<List<Entry>> only(RequestTimeline timeline, Flux<List<Entry>> batches) {
        return batches.map(batch -> keep(batch, entry -> timeline.includes(entry.event())))
                .takeUntil(batch -> timeline.over());
    }

    private static List<Entry> keep(List<Entry> batch, Predicate<Entry> wanted) {
        return batch.stream().filter(wanted).toList();
    }

    /**
     * Sums node-hours and core-hours by tenant, nodes that still exist included.
     *
     * @param since Default: 30 days ago. At most 35 days ago.
     * @param until Default: now.
     */
    @Get("/usage")
    Mono<List<TenantUsage>> usage(
            Caller caller, @QueryValue @Nullable String since, @QueryValue @Nullable String until) {
        Instant now = Instant.now();
        Instant end = time("until", until).filter(now::isAfter).orElse(now);
        Instant oldest = now.minus(Topic.HISTORY.retention());
        Instant start = time("since", since).orElse(now.minus(Duration.ofDays(30)));
        if (start.isBefore(oldest.minus(Duration.ofMinutes(1)))) {
            throw ProblemException.invalid(
                    "the history reaches back " + Topic.HISTORY.retention().toDays() + " days only");
        }
        if (!start.isBefore(end)) {
            throw ProblemException.invalid("since must be in the past, and before until");
        }
        Mono<UsageTally> tallied = Mono.fromFuture(allocator::view, true).flatMap(view -> {
            var tally = new UsageTally(start, end, view.nodes());
            return read(start, false)
                    .doOnNext(batch -> batch.stream()
                            .map(Entry::event)
                            .filter(Node.class::isInstance)
                            .forEach(node -> tally.add((Node) node)))
                    .then(Mono.just(tally));
        });
        return limits.apply(caller, tallied.flux()).next().map(tally -> tally.finish().stream()
                .filter(usage -> caller.owns(usage.tenant()))
                .toList());
    }

    /** Reads only as fast as the client takes it. */
    private Flux<List<Entry>> read(@Nullable Instant since, boolean follow) {
        return Flux.<List<Entry>, HistoryReader>generate(
                        () -> new HistoryReader(kafka, since),
                        (reader, sink) -> step(reader, sink, follow),
                        reader -> readers.schedule(reader::close))
                .subscribeOn(readers)
                .onErrorMap(KafkaException.class, failure -> ProblemException.unavailable(null));
    }

    private static HistoryReader step(HistoryReader reader, SynchronousSink<List<Entry>> sink, boolean follow) {
        if (follow || reader.behind()) {
            sink.next(reader.next());
        } else {
            sink.complete();
        }
        return reader;
    }

    private static Optional<Instant> time(String name, @Nullable String text) {
        try {
            return Optional.ofNullable(text).map(Instant::parse).map(time -> Instant.ofEpochMilli(time.toEpochMilli()));
        } catch (RuntimeException e) {
            throw ProblemException.invalid(name + " must be a time such as 2027-01-31T12:00:00Z");
        }
    }

    private static boolean visible(Caller caller, Entry entry) {
        return entry.event() instanceof Node node
                ? caller.owns(node.getTenant())
                : entry.event() instanceof RequestStatus status && caller.owns(status.getTenant());
    }

    private byte[] lines(List<Entry> entries) {
        var lines = new ByteArrayOutputStream();
        entries.forEach(entry -> {
            Event event = entry.event() instanceof Node node
                    ? new Event(entry.time(), null, ApiViews.node(node))
                    : new Event(entry.time(), ApiViews.request((RequestStatus) entry.event()), null);
            try {
                lines.writeBytes(json.writeValueAsBytes(event));
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
            lines.write('\n');
        });
        return lines.size() == 0 ? new byte[] {'\n'} : lines.toByteArray();
    }

    @PreDestroy
    void close() {
        readers.dispose();
    }
}
