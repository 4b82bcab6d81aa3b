package dev.podpool.request.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.api.CommandOutput;
import dev.podpool.commands.OutputSink;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** The body of an answer about a command. Its writer waits for the client, so the heap holds only a few lines. */
final class CommandStream implements OutputSink {
    static final String JSON_LINES = "application/x-ndjson";

    private static final Duration HEARTBEAT = Duration.ofSeconds(3);
    private static final int LINES_AHEAD = 8;

    /** Micronaut closes a connection that has been idle for less than this. */
    private static final Duration READER_PATIENCE = Duration.ofMinutes(12);

    private final Sinks.Many<byte[]> lines = Sinks.many().unicast().onBackpressureBuffer();
    private final Semaphore room = new Semaphore(LINES_AHEAD);
    private final CompletableFuture<Boolean> begun = new CompletableFuture<>();
    private final ObjectMapper json;
    private final String id;
    private final boolean raw;
    private boolean announced;
    private boolean cancelled;
    private @Nullable Thread writer;

    CommandStream(ObjectMapper json, String id, boolean raw) {
        this.json = json;
        this.id = id;
        this.raw = raw;
    }

    /** Completes when the command is found, or is slow to be. A failure before then is an ordinary error answer. */
    CompletableFuture<Flux<byte[]>> body() {
        Flux<byte[]> beats = Flux.interval(HEARTBEAT).onBackpressureDrop().map(tick -> new byte[] {'\n'});
        Flux<byte[]> own = lines.asFlux().doOnNext(line -> room.release());
        return begun.completeOnTimeout(true, HEARTBEAT.toMillis(), TimeUnit.MILLISECONDS)
                .thenApply(ready -> Flux.merge(LINES_AHEAD, own, beats)
                        .takeWhile(line -> line.length > 0)
                        .doOnCancel(this::cancel));
    }

    /** The thread that is interrupted when the client leaves; null when there is none any more. */
    synchronized void writtenBy(@Nullable Thread thread) {
        writer = thread;
        if (cancelled) {
            cancel();
        }
    }

    private synchronized void cancel() {
        cancelled = true;
        if (writer != null) {
            writer.interrupt();
        }
    }

    @Override
    public void attached() {
        if (!announced) {
            announced = true;
            write(encode(new CommandOutput(id, null, null, null, null, null, null, null), ByteBuffer.allocate(0)));
            begun.complete(true);
        }
    }

    @Override
    public void output(Channel channel, ByteBuffer bytes) {
        boolean out = channel == Channel.STDOUT;
        Integer count = raw ? bytes.remaining() : null;
        String text =
                raw ? null : US_ASCII.decode(Base64.getEncoder().encode(bytes)).toString();
        var line = out
                ? new CommandOutput(null, text, null, count, null, null, null, null)
                : new CommandOutput(null, null, text, null, count, null, null, null);
        write(encode(line, bytes));
    }

    /** Returns false if the answer has begun, so that only a last line can tell of the failure. */
    boolean refuse(Throwable failure) {
        return begun.completeExceptionally(failure);
    }

    void end(CommandOutput last) {
        begun.complete(true);
        var unused = lines.tryEmitNext(encode(last, ByteBuffer.allocate(0)));
        unused = lines.tryEmitNext(new byte[0]);
    }

    private void write(byte[] line) {
        try {
            if (!room.tryAcquire(READER_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    || lines.tryEmitNext(line).isFailure()) {
                throw new CancellationException("the client does not read");
            }
        } catch (InterruptedException e) {
            throw new CancellationException("the client has left");
        }
    }

    private byte[] encode(CommandOutput line, ByteBuffer following) {
        try {
            byte[] head = json.writeValueAsBytes(line);
            return ByteBuffer.allocate(head.length + 1 + following.remaining())
                    .put(head)
                    .put((byte) '\n')
                    .put(following)
                    .array();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
