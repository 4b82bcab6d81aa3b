package dev.podpool.commands;

import static dev.podpool.commands.ShellSession.number;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.commands.OutputSink.Channel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a command's output over one connection after another, with every byte once. */
final class OutputFollower {
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration FIRST_NUDGE = Duration.ofMillis(5);
    private static final Duration LAST_NUDGE = Duration.ofSeconds(1);
    private static final int CONFIRM_EVERY_BYTES = 1 << 20;

    private final PodLocator pod;
    private final String id;
    private final OutputSink sink;
    private final boolean confirming;
    private @Nullable Invocation unstarted;
    private OutputOffsets reached;
    private OutputOffsets confirmed;

    /** @param confirming whether the pod may drop what the sink has taken */
    OutputFollower(
            PodLocator pod,
            String id,
            @Nullable Invocation invocation,
            OutputOffsets from,
            OutputSink sink,
            boolean confirming) {
        this.pod = pod;
        this.id = id;
        this.sink = sink;
        this.confirming = confirming;
        unstarted = invocation;
        reached = from;
        confirmed = from;
    }

    /** Empty if only a later call, which confirms what has been read, can go on. */
    Optional<CommandEnd> follow(Duration patience) throws InterruptedException {
        var reconnection = new Reconnection(pod, patience);
        while (true) {
            String calls = (unstarted == null ? "" : PodScript.start(unstarted)) + "follow " + reached;
            try (var session = ShellSession.open(pod, id, calls)) {
                List<String> first = session.answer();
                unstarted = null;
                confirmed = new OutputOffsets(number(first, 1), number(first, 2));
                reached = confirmed;
                sink.attached();
                return read(session, number(first, 3), reconnection);
            } catch (IOException e) {
                // Connecting again would confirm what the sink has taken.
                if (!confirming && !reached.equals(confirmed)) {
                    return Optional.empty();
                }
                reconnection.failed(e);
            }
        }
    }

    private Optional<CommandEnd> read(ShellSession session, long window, Reconnection reconnection)
            throws IOException, InterruptedException {
        MarkedOutput stdout = output(Channel.STDOUT);
        MarkedOutput stderr = output(Channel.STDERR);
        CommandEnd end = null;
        Duration nudge = FIRST_NUDGE;
        boolean batch = false;
        while (end == null || !stdout.complete() || !stderr.complete()) {
            if (!confirming && (stdout.stalled(window) || stderr.stalled(window))) {
                return Optional.empty();
            }
            List<String> words = session.poll(batch ? nudge : HEARTBEAT);
            if (words == null) {
                nudge = nudge.compareTo(LAST_NUDGE) < 0 ? nudge.multipliedBy(2) : nudge;
                words = askForSignOfLife(session);
            }
            switch (words.isEmpty() ? "" : words.get(0)) {
                case "1", "2" -> {
                    reconnection.succeeded();
                    copy(session, number(words, 1), words.get(0).equals("1") ? stdout : stderr, end != null);
                    nudge = FIRST_NUDGE;
                }
                case "batch", "idle" -> {
                    batch = words.get(0).equals("batch");
                    reconnection.succeeded();
                }
                case "exit" -> end = end(words);
                case "lost" -> {
                    return Optional.of(CommandEnd.notKnown("the processes that watch over the command were killed,"
                            + " or had no room for its output"));
                }
                default -> throw ShellSession.garbled();
            }
        }
        return Optional.of(end);
    }

    private List<String> askForSignOfLife(ShellSession session) throws IOException, InterruptedException {
        session.send(UTF_8.encode("\n"));
        for (long waited = 0; waited < ShellSession.SILENCE.toSeconds(); waited += HEARTBEAT.toSeconds()) {
            pod.check();
            List<String> words = session.poll(HEARTBEAT);
            if (words != null) {
                return words;
            }
        }
        throw ShellSession.silent();
    }

    private void copy(ShellSession session, long length, MarkedOutput output, boolean ended)
            throws IOException, InterruptedException {
        for (long left = length; left > 0; ) {
            ByteBuffer part = session.bytes(left);
            left -= part.remaining();
            output.take(part, ended);
        }
        if (confirming && reached.total() - confirmed.total() >= CONFIRM_EVERY_BYTES) {
            confirmed = reached;
            session.send(UTF_8.encode(confirmed + "\n"));
        }
    }

    private MarkedOutput output(Channel channel) {
        return new MarkedOutput(PodScript.endMark(id), bytes -> {
            reached = channel == Channel.STDOUT
                    ? new OutputOffsets(reached.stdout() + bytes.remaining(), reached.stderr())
                    : new OutputOffsets(reached.stdout(), reached.stderr() + bytes.remaining());
            sink.output(channel, bytes);
        });
    }

    private static CommandEnd end(List<String> words) {
        int code = (int) number(words, 1);
        return switch (words.size() > 2 ? words.get(2) : "") {
            case "timeout" -> CommandEnd.timedOut();
            case "memory" -> {
                // Without a limit, the kernel gives "max" or a number near the largest.
                boolean limited = words.size() > 3 && words.get(3).matches("\\d{1,15}");
                yield CommandEnd.exited(
                        code,
                        "a process was killed because the node ran out of memory"
                                + (limited ? " (limit " + (number(words, 3) >> 20) + " MiB)" : ""));
            }
            default -> CommandEnd.exited(code, "");
        };
    }
}
