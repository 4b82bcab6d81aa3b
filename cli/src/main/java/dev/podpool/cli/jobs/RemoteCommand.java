package dev.podpool.cli.jobs;

import static java.util.Objects.requireNonNull;

import dev.podpool.api.CommandOutput;
import dev.podpool.api.InputProgress;
import dev.podpool.api.NewCommand;
import dev.podpool.api.NewSignal;
import dev.podpool.cli.FileErrors;
import dev.podpool.cli.Json;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ApiException;
import dev.podpool.cli.client.Outage;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command in a node, followed through the HTTP API until its end is known, with every byte once. */
public final class RemoteCommand {
    /** The server sends a line every three seconds. */
    private static final Duration STREAM_SILENCE = Duration.ofSeconds(12);

    private static final Duration CALL_SILENCE = Duration.ofSeconds(45);
    private static final int FIRST_ROOM = 4 << 20;

    /** Output up to this size is left in the pod, since dropping it takes another call. */
    private static final int HARMLESS_BYTES = 256 << 10;

    /** Writes a command's standard input. */
    @FunctionalInterface
    public interface InputSource {
        void writeTo(OutputStream input) throws IOException;
    }

    private final RemoteNode node;
    private final NewCommand command;
    private final String path;
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final long[] offsets = new long[2];
    private final byte[] buffer = new byte[64 << 10];
    private final BytePipe input = new BytePipe();
    private volatile @Nullable RuntimeException inputFailure;
    private volatile boolean ended;

    /** The command must have an id. */
    public RemoteCommand(RemoteNode node, NewCommand command) {
        this.node = node;
        this.command = command;
        path = "/commands/" + requireNonNull(command.id());
    }

    /** A command with a new id and no other settings. */
    public static NewCommand plain(List<String> arguments, @Nullable String input, boolean openInput) {
        return new NewCommand(arguments, UUID.randomUUID().toString(), Map.of(), null, input, openInput, null, null);
    }

    /** Returns the last line, whose result is known. Anything else is thrown, after an attempt to stop the command. */
    public CommandOutput run(@Nullable InputSource source, OutputStream out, OutputStream err) {
        if (source != null) {
            inBackground(() -> produce(source));
            inBackground(this::upload);
        }
        Outage outage = node.outage();
        CommandOutput end = null;
        try {
            while (end == null) {
                end = outage.outlast(() -> follow(List.of(out, err), outage));
            }
        } catch (UncheckedIOException e) {
            signal("TERM", Objects.requireNonNullElse(command.graceSeconds(), 10));
            throw e;
        } finally {
            ended = true;
            input.fail(new IOException("the command has ended"));
            started.complete(null);
        }
        RuntimeException failure = inputFailure;
        if (failure != null) {
            throw failure;
        }
        if (!Boolean.TRUE.equals(end.known())) {
            throw new IllegalStateException(end.reason());
        }
        return end;
    }

    /** Returns null if the server has ended the stream so that the output can be confirmed. */
    private @Nullable CommandOutput follow(List<OutputStream> outputs, Outage outage) {
        Api api = node.api().givingUpAfter(STREAM_SILENCE);
        Api.BodyReader<CommandOutput> reader = body -> read(new BufferedInputStream(body), outputs, outage);
        CommandOutput last = started.isDone()
                ? api.exchange(
                        "GET",
                        node.path(path, "resumable", true, "raw", true, "stdout", offsets[0], "stderr", offsets[1]),
                        null,
                        reader)
                : api.exchange(
                        "POST", node.path("/commands", "resumable", true, "raw", true), Api.json(command), reader);
        if (last.exitCode() == null && !"".equals(last.reason())) {
            throw new ApiException(ApiException.NO_ANSWER, String.valueOf(last.reason()), null);
        }
        return last.exitCode() == null ? null : last;
    }

    private CommandOutput read(InputStream body, List<OutputStream> outputs, Outage outage) throws IOException {
        while (true) {
            var text = new ByteArrayOutputStream();
            for (int next; (next = body.read()) != '\n'; text.write(next)) {
                if (next < 0) {
                    throw new EOFException("the connection ended before the command did");
                }
            }
            if (text.size() == 0) {
                continue;
            }
            CommandOutput line = Json.MAPPER.readValue(text.toByteArray(), CommandOutput.class);
            if (line.reason() != null) {
                return line;
            } else if (line.stdoutBytes() != null) {
                copy(body, line.stdoutBytes(), outputs, 0);
            } else if (line.stderrBytes() != null) {
                copy(body, line.stderrBytes(), outputs, 1);
            } else if (line.id() != null) {
                started.complete(null);
                outage.over();
            }
        }
    }

    private void copy(InputStream body, int length, List<OutputStream> outputs, int stream) throws IOException {
        for (int left = length, count; left > 0; left -= count) {
            count = body.read(buffer, 0, Math.min(left, buffer.length));
            if (count < 0) {
                throw new EOFException("the connection ended before the command did");
            }
            try {
                outputs.get(stream).write(buffer, 0, count);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot pass on the command's output: " + FileErrors.describe(e), e);
            }
            offsets[stream] += count;
        }
    }

    private void produce(InputSource source) {
        try {
            source.writeTo(input);
            input.close();
        } catch (IOException e) {
            input.fail(e);
        } catch (RuntimeException e) {
            input.fail(new IOException(e.getMessage(), e));
        }
    }

    /** A command must never take input that was cut short for all of it, so after a failure it is killed. */
    private void upload() {
        started.join();
        try {
            sendAll();
        } catch (IOException | ApiException e) {
            if (!ended) {
                String cause = e instanceof IOException local ? FileErrors.describe(local) : e.getMessage();
                inputFailure = new IllegalStateException("cannot pass on the input: " + cause, e);
                signal("KILL", null);
            }
        }
    }

    private void sendAll() throws IOException {
        Outage outage = node.outage();
        var progress = new InputProgress(0, FIRST_ROOM, false);
        for (long start = 0; !progress.closed(); start = progress.received()) {
            BytePipe.Batch batch = input.take();
            long end = start + batch.bytes().remaining();
            for (int full = 0; !ended && !progress.closed() && (progress.received() < end || batch.last()); ) {
                long offset = progress.received();
                int length = (int) Math.min(progress.room(), end - offset);
                var part = ByteBuffer.wrap(batch.bytes().array(), (int) (offset - start), length);
                progress = outage.outlast(() -> send(offset, part, batch.last() && offset + length == end));
                full = progress.received() > offset || progress.closed() ? 0 : full + 1;
                if (full > 0) {
                    Outage.pause(full);
                }
            }
        }
    }

    private InputProgress send(long offset, ByteBuffer part, boolean last) {
        return node.api()
                .givingUpAfter(CALL_SILENCE)
                .exchange(
                        "POST",
                        node.path(path + "/input", "offset", offset, "last", last),
                        new Api.Payload("application/octet-stream", part),
                        body -> Json.MAPPER.readValue(body, InputProgress.class));
    }

    /** Signals the command once it has started, unless it has ended. A failure is said, and not thrown. */
    public void signal(String name, @Nullable Integer graceSeconds) {
        started.join();
        try {
            node.outage()
                    .outlast(
                            () -> ended || call("POST", path + "/signal", Api.json(new NewSignal(name, graceSeconds))));
        } catch (ApiException e) {
            node.progress().warn("cannot send SIG" + name + " to the command: " + e.getMessage());
        }
    }

    /** Frees the room that the output takes in a pod that lives on. */
    public void discardOutput() {
        if (offsets[0] + offsets[1] > HARMLESS_BYTES) {
            try {
                call("DELETE", path, null);
            } catch (ApiException e) {
                node.progress().say("the command's output stays in the node: " + e.getMessage());
            }
        }
    }

    private boolean call(String method, String rest, Api.@Nullable Payload payload) {
        return node.api().givingUpAfter(CALL_SILENCE).exchange(method, node.path(rest), payload, body -> true);
    }

    static void inBackground(Runnable task) {
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }
}
