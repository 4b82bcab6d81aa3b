package dev.podpool.request.http;

import static dev.podpool.request.http.CommandStream.JSON_LINES;
import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.api.CommandOutput;
import dev.podpool.api.InputProgress;
import dev.podpool.api.NewCommand;
import dev.podpool.api.NewSignal;
import dev.podpool.commands.CommandEnd;
import dev.podpool.commands.InputReceipt;
import dev.podpool.commands.Invocation;
import dev.podpool.commands.OutputOffsets;
import dev.podpool.commands.StopSignal;
import dev.podpool.request.access.Caller;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.ServerHttpRequest;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Runs commands in nodes. A request's id can stand for its one node. */
@Controller("/v1/nodes/{node}/commands")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "commands")
final class CommandController {
    static final int MAX_INPUT_BYTES = 16 << 20;

    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** A client that resumes has a patience of its own, and should hear of an outage soon. */
    private static final Duration RESUMING_PATIENCE = Duration.ofSeconds(5);

    private record Reading(OutputOffsets from, boolean resumable, boolean raw) {}

    private final CommandAccess access;
    private final ObjectMapper json;

    CommandController(CommandAccess access, ObjectMapper json) {
        this.access = access;
        this.json = json;
    }

    /**
     * Starts a command, and streams its output and its end. The command goes on if the connection does not.
     *
     * @param container Default: the job's. Later calls about the command must name the same one.
     * @param resumable The pod keeps all output until a later call reads past it. The stream may then end early.
     * @param raw Output follows its line as it is, and not in Base64.
     */
    @Post(produces = {JSON_LINES, MediaType.ALL})
    @ApiResponse(
            responseCode = "200",
            description = "One JSON object to a line. Empty lines keep the connection open.",
            content = @Content(mediaType = JSON_LINES, schema = @Schema(implementation = CommandOutput.class)))
    CompletableFuture<HttpResponse<Flux<byte[]>>> startCommand(
            Caller caller,
            String node,
            @Body NewCommand command,
            @QueryValue @Nullable String container,
            @QueryValue(defaultValue = "false") boolean resumable,
            @QueryValue(defaultValue = "false") boolean raw) {
        String id = requireNonNullElse(command.id(), UUID.randomUUID().toString());
        var reading = new Reading(OutputOffsets.START, resumable, raw);
        return stream(caller, node, container, id, CommandAccess.invocation(command), reading);
    }

    /**
     * Takes up a command's stream again. The pod drops the output that lies before the offsets.
     *
     * @param stdout How many bytes of standard output the client has.
     * @param stderr How many bytes of standard error the client has.
     */
    @Get(
            value = "/{id}",
            produces = {JSON_LINES, MediaType.ALL})
    @ApiResponse(
            responseCode = "200",
            description = "As for the start.",
            content = @Content(mediaType = JSON_LINES, schema = @Schema(implementation = CommandOutput.class)))
    CompletableFuture<HttpResponse<Flux<byte[]>>> followCommand(
            Caller caller,
            String node,
            String id,
            @QueryValue @Nullable String container,
            @QueryValue(defaultValue = "0") long stdout,
            @QueryValue(defaultValue = "0") long stderr,
            @QueryValue(defaultValue = "false") boolean resumable,
            @QueryValue(defaultValue = "false") boolean raw) {
        var reading = new Reading(new OutputOffsets(offset(stdout), offset(stderr)), resumable, raw);
        return stream(caller, node, container, id, null, reading);
    }

    private CompletableFuture<HttpResponse<Flux<byte[]>>> stream(
            Caller caller,
            String node,
            @Nullable String container,
            String id,
            @Nullable Invocation invocation,
            Reading reading) {
        var stream = new CommandStream(json, id, reading.raw());
        var unused = access.call(caller, node, container, id, command -> {
                    stream.writtenBy(Thread.currentThread());
                    try {
                        return reading.resumable()
                                ? command.followKeeping(invocation, reading.from(), stream, RESUMING_PATIENCE)
                                        .map(CommandAccess::line)
                                        .orElse(CommandOutput.unfinished(""))
                                : CommandAccess.line(command.follow(invocation, reading.from(), stream, PATIENCE));
                    } finally {
                        stream.writtenBy(null);
                    }
                })
                .whenComplete((last, failure) -> {
                    if (failure == null) {
                        stream.end(last);
                    } else if (!stream.refuse(failure)) {
                        stream.end(lastLine(CommandAccess.cause(failure), reading.resumable()));
                    }
                });
        return stream.body().thenApply(body -> HttpResponse.ok(body)
                .contentType(reading.raw() ? MediaType.APPLICATION_OCTET_STREAM : JSON_LINES)
                // Without this, nginx holds output back.
                .header("X-Accel-Buffering", "no"));
    }

    private static CommandOutput lastLine(Throwable failure, boolean resumable) {
        String reason = String.valueOf(failure.getMessage());
        boolean lasting =
                failure instanceof ProblemException problem && problem.getStatus() != HttpStatus.SERVICE_UNAVAILABLE;
        return resumable && !lasting
                ? CommandOutput.unfinished(reason)
                : CommandAccess.line(CommandEnd.notKnown(reason));
    }

    /**
     * Adds up to 16 MiB to the standard input of a command that was started with openInput. The command takes all of
     * the body or none of it, and the answer tells which.
     *
     * @param offset How many bytes came before. A repeat changes nothing.
     * @param last Whether the input ends with this body.
     */
    @Post(value = "/{id}/input", consumes = MediaType.ALL)
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_OCTET_STREAM,
                            schema = @Schema(type = "string", format = "binary")))
    CompletableFuture<InputProgress> writeInput(
            Caller caller,
            HttpRequest<?> request,
            String node,
            String id,
            @QueryValue @Nullable String container,
            @QueryValue(defaultValue = "0") long offset,
            @QueryValue(defaultValue = "false") boolean last) {
        var body = ((ServerHttpRequest<?>) request).byteBody();
        long length = body.expectedLength()
                .orElseThrow(() -> new ProblemException(HttpStatus.LENGTH_REQUIRED, "send a Content-Length"));
        long at = offset(offset);
        InputStream bytes = body.toInputStream();
        return access.call(caller, node, container, id, command -> {
                    InputReceipt receipt = command.write(at, bytes, length, last);
                    bytes.transferTo(OutputStream.nullOutputStream());
                    return new InputProgress(receipt.received(), receipt.room(), receipt.closed());
                })
                .whenComplete((progress, failure) -> {
                    try {
                        bytes.close();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    /** Signals a command and its children, unless it has ended. */
    @Post("/{id}/signal")
    CompletableFuture<HttpResponse<Void>> signalCommand(
            Caller caller, String node, String id, @QueryValue @Nullable String container, @Body NewSignal body) {
        StopSignal signal = Arrays.stream(StopSignal.values())
                .filter(known -> known.name().equals(body.signal()))
                .findFirst()
                .orElseThrow(() ->
                        ProblemException.invalid("signal must be one of " + Arrays.toString(StopSignal.values())));
        Duration grace = CommandAccess.seconds(body.graceSeconds());
        return access.call(caller, node, container, id, command -> {
            command.stop(signal, grace);
            return HttpResponse.noContent();
        });
    }

    /** Kills a command if it still runs, and drops its output. */
    @Delete("/{id}")
    CompletableFuture<HttpResponse<Void>> discardCommand(
            Caller caller, String node, String id, @QueryValue @Nullable String container) {
        return access.call(caller, node, container, id, command -> {
            command.discard();
            return HttpResponse.noContent();
        });
    }

    private static long offset(long value) {
        if (value < 0 || value > 1L << 59) {
            throw ProblemException.invalid("an offset must be a count of bytes");
        }
        return value;
    }
}
