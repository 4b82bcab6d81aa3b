package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.Event;
import dev.podpool.door.ApiViews;
import dev.podpool.events.ConfigActivated;
import dev.podpool.events.Node;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import dev.podpool.request.access.Caller;
import dev.podpool.request.history.LogReader;
import dev.podpool.request.history.LogReader.Entry;
import dev.podpool.request.history.RequestTimeline;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

@Controller("/v1/events")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "history")
final class HistoryController {
    private static final String JSON_LINES = "application/x-ndjson";

    /** A request's first events are stamped by another clock than its creation, so reading starts a little early. */
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(5);

    /** What one call wants of the history. */
    private record Selection(Caller caller, @Nullable RequestTimeline timeline, boolean follow, boolean config) {
        boolean includes(SpecificRecord event) {
            boolean visible = event instanceof Node node
                    ? caller.owns(node.getTenant())
                    : event instanceof RequestStatus status
                            ? caller.owns(status.getTenant())
                            : event instanceof ConfigActivated && config && caller.admin();
            return visible && (timeline == null || timeline.includes(event));
        }

        boolean isComplete(LogReader reader) {
            return (timeline != null && timeline.over()) || !(follow || reader.behind());
        }
    }

    private final AllocatorCalls allocator;
    private final LogReader.Source logs;
    private final StreamLimits limits;
    private final HeavyReads reads;

    HistoryController(AllocatorCalls allocator, LogReader.Source logs, StreamLimits limits, HeavyReads reads) {
        this.allocator = allocator;
        this.logs = logs;
        this.limits = limits;
        this.reads = reads;
    }

    /**
     * Replays what happened, one JSON object to a line. Empty lines keep the connection open.
     *
     * @param request Only this request and its nodes.
     * @param since Default: the request's start; without a request, an hour ago, or now if following.
     * @param follow Goes on with new events; for one request, until it has ended and its nodes are gone.
     * @param config Adds the changes of the config, for an admin.
     */
    @Get(produces = JSON_LINES)
    @ApiResponse(
            responseCode = "200",
            description = "The events, oldest first.",
            content = @Content(mediaType = JSON_LINES, schema = @Schema(implementation = Event.class)))
    CompletableFuture<HttpResponse<Flux<byte[]>>> events(
            Caller caller,
            @QueryValue @Nullable String request,
            @QueryValue @Nullable String since,
            @QueryValue @Nullable Boolean follow,
            @QueryValue @Nullable Boolean config) {
        Instant asked = time("since", since);
        boolean following = Boolean.TRUE.equals(follow);
        Instant start = asked != null || following ? asked : Instant.now().minus(Duration.ofHours(1));
        // What can be refused is refused before the stream begins, an outage of Kafka included.
        CompletableFuture<Flux<byte[]>> lines = request != null && asked == null
                ? allocator
                        .request(caller, request)
                        .thenApply(status -> read(
                                status.getCreatedAt().minus(CLOCK_SLACK),
                                new Selection(caller, new RequestTimeline(status.getId()), following, false)))
                : allocator
                        .view()
                        .thenApply(view -> read(
                                start,
                                new Selection(
                                        caller,
                                        request == null ? null : new RequestTimeline(view.requestId(request)),
                                        following,
                                        Boolean.TRUE.equals(config))));
        return lines.thenApply(
                body -> HttpResponse.ok(limits.apply(caller, body)).contentType(JSON_LINES));
    }

    /** Reads only as fast as the client takes it. */
    private Flux<byte[]> read(@Nullable Instant since, Selection wanted) {
        return Flux.<byte[], LogReader>generate(
                        () -> reads.paced(wanted.caller(), () -> logs.open(Topic.HISTORY, since, key -> true)),
                        (reader, sink) -> {
                            if (wanted.isComplete(reader)) {
                                sink.complete();
                            } else {
                                sink.next(reads.paced(wanted.caller(), () -> lines(reader.next(), wanted)));
                            }
                            return reader;
                        },
                        reader -> reads.scheduler().schedule(reader::close))
                .subscribeOn(reads.scheduler())
                .onErrorMap(KafkaException.class, failure -> ProblemException.unavailable(null));
    }

    private byte[] lines(List<Entry> entries, Selection wanted) {
        return entries.stream()
                .filter(entry -> wanted.includes(entry.event()))
                .map(entry -> reads.json(event(entry)))
                .collect(Collectors.joining("\n", "", "\n"))
                .getBytes(UTF_8);
    }

    private static Event event(Entry entry) {
        if (entry.event() instanceof Node node) {
            return new Event(entry.time(), author(node.getChangedBy()), null, ApiViews.node(node), null);
        }
        if (entry.event() instanceof RequestStatus status) {
            return new Event(entry.time(), author(status.getChangedBy()), ApiViews.request(status), null, null);
        }
        var config = (ConfigActivated) entry.event();
        return new Event(
                entry.time(),
                author(config.getChangedBy()),
                null,
                null,
                new Event.ConfigInfo(config.getVersion(), config.getDrained()));
    }

    private static String author(@Nullable String changedBy) {
        return requireNonNullElse(changedBy, "podpool");
    }

    static @Nullable Instant time(String name, @Nullable String text) {
        try {
            return text == null
                    ? null
                    : Instant.ofEpochMilli(Instant.parse(text).toEpochMilli());
        } catch (RuntimeException e) {
            throw ProblemException.invalid(name + " must be a time such as 2027-01-31T12:00:00Z");
        }
    }
}
