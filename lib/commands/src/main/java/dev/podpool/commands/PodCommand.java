package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.commands.CommandException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A command in a node, known by an id that its starter chooses. This object holds no state, so another one, in another
 * process, can take the command up. Every method blocks, is safe to repeat, and fails with a {@link CommandException}.
 */
public final class PodCommand {
    private static final Duration CALL_PATIENCE = Duration.ofSeconds(30);
    private static final int INPUT_STEP = 32 << 10;
    private static final int LAST_OUTPUT_CHARACTERS = 4_000;

    private final PodLocator pod;
    private final String id;

    public PodCommand(PodLocator pod, String id) {
        if (!id.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new IllegalArgumentException("a command's id must be up to 64 of A-Z, a-z, 0-9 and . _ -");
        }
        this.pod = pod;
        this.id = id;
    }

    /** Starts the command unless that was done before. It pauses when 16 MiB of an output lie unread. */
    public void start(Invocation invocation) throws InterruptedException {
        call(PodScript.start(invocation) + "look");
    }

    public boolean exists() throws InterruptedException {
        try {
            call("look");
            return true;
        } catch (CommandException e) {
            if (e.kind() != Kind.UNKNOWN) {
                throw e;
            }
            return false;
        }
    }

    /** Waits for the end, through outages of any length, and keeps only the last of the output. */
    public CommandEnd await() throws InterruptedException {
        var last = new StringBuilder();
        OutputSink sink = (channel, bytes) ->
                last.append(UTF_8.decode(bytes)).delete(0, Math.max(0, last.length() - LAST_OUTPUT_CHARACTERS));
        CommandEnd end;
        try {
            end = follow(null, OutputOffsets.UNREAD, sink, ChronoUnit.FOREVER.getDuration());
        } catch (CommandException e) {
            end = CommandEnd.notKnown(String.valueOf(e.getMessage()));
        }
        return new CommandEnd(end.exitCode(), end.known(), end.reason(), last.toString());
    }

    /**
     * Hands all output to the sink. The pod drops what the sink has taken.
     *
     * @param invocation what to start first, over the same connection, unless that was done before
     * @param patience how long the pod may be out of reach
     */
    public CommandEnd follow(@Nullable Invocation invocation, OutputOffsets from, OutputSink sink, Duration patience)
            throws InterruptedException {
        return new OutputFollower(pod, id, invocation, from, sink, true)
                .follow(patience)
                .orElseThrow();
    }

    /**
     * As {@link #follow}, for a sink that may lose what it takes: the pod drops only what lies before {@code from}.
     * The result is empty when the pod keeps no more, and the caller goes on with later offsets.
     */
    public Optional<CommandEnd> followKeeping(
            @Nullable Invocation invocation, OutputOffsets from, OutputSink sink, Duration patience)
            throws InterruptedException {
        return new OutputFollower(pod, id, invocation, from, sink, false).follow(patience);
    }

    /** Adds to standard input. The pod takes all of the bytes or none, and the receipt tells which. It tries once. */
    public InputReceipt write(long offset, InputStream bytes, long length, boolean last) throws InterruptedException {
        try (var session = ShellSession.open(pod, id, "put " + offset + " " + length + (last ? " last" : ""))) {
            List<String> answer = session.answer();
            if (answer.equals(List.of("send"))) {
                for (byte[] part = bytes.readNBytes(INPUT_STEP); part.length > 0; part = bytes.readNBytes(INPUT_STEP)) {
                    session.send(ByteBuffer.wrap(part));
                }
                answer = session.answer();
            }
            return answer.equals(List.of("closed"))
                    ? new InputReceipt(offset + length, 0, true)
                    : new InputReceipt(ShellSession.number(answer, 1), ShellSession.number(answer, 2), false);
        } catch (IOException e) {
            pod.check();
            throw new CommandException(Kind.UNREACHABLE, "cannot pass the input on to the pod");
        }
    }

    /**
     * Signals the command and its children, unless it has ended.
     *
     * @param grace when SIGKILL follows; null for never
     */
    public void stop(StopSignal signal, @Nullable Duration grace) throws InterruptedException {
        call("stop " + signal + (grace == null ? "" : " " + grace.toSeconds()));
    }

    /** Kills the command if it still runs, and frees the room that its output takes in the pod. */
    public void discard() throws InterruptedException {
        call("forget");
    }

    /** Starts the command on a terminal. Unlike any other, it does not outlive its connection. */
    public PodTerminal openTerminal(Invocation invocation) throws InterruptedException {
        List<String> staged = call(PodScript.stage(id, invocation));
        try {
            return new PodTerminal(
                    this, pod, pod.open(List.of(PodScript.SHELL, staged.get(staged.size() - 1)), true), invocation);
        } catch (IOException e) {
            throw new CommandException(Kind.UNREACHABLE, "cannot reach the pod: " + e.getMessage());
        }
    }

    private List<String> call(String calls) throws InterruptedException {
        var reconnection = new Reconnection(pod, CALL_PATIENCE);
        while (true) {
            try (var session = ShellSession.open(pod, id, calls)) {
                return session.answer();
            } catch (IOException e) {
                reconnection.failed(e);
            }
        }
    }
}
