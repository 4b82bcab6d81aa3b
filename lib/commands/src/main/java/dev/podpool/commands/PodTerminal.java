package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.commands.ExecChannel.Message;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** A command on a terminal. One thread reads it, and others may type. */
public final class PodTerminal {
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final int TICKS_PER_PING = 5;

    private final PodCommand command;
    private final PodLocator pod;
    private final ExecChannel channel;
    private final Invocation invocation;
    private final long began = System.nanoTime();
    private final StringBuilder status = new StringBuilder();
    private boolean timedOut;

    PodTerminal(PodCommand command, PodLocator pod, ExecChannel channel, Invocation invocation) {
        this.command = command;
        this.pod = pod;
        this.channel = channel;
        this.invocation = invocation;
    }

    public void type(ByteBuffer keys) throws IOException, InterruptedException {
        channel.send(ExecChannel.STDIN, keys);
    }

    public void resize(int columns, int rows) throws IOException, InterruptedException {
        channel.send(ExecChannel.RESIZE, UTF_8.encode("{\"Width\":" + columns + ",\"Height\":" + rows + "}"));
    }

    /** Makes {@link #read} return. */
    public void hangUp() {
        channel.close();
    }

    /** Reads until the command ends or the connection does. */
    public CommandEnd read(OutputSink sink) throws InterruptedException {
        String cause;
        try (channel) {
            cause = copy(sink);
        } catch (IOException | CommandException e) {
            cause = String.valueOf(e.getMessage());
        }
        ExecStatus end = ExecStatus.parse(status.toString());
        if (end.exitCode().isPresent()) {
            try {
                pod.check();
            } catch (CommandException gone) {
                // The code is then that of the kill, and not the command's.
                return CommandEnd.notKnown(String.valueOf(gone.getMessage()));
            }
            return timedOut
                    ? CommandEnd.timedOut()
                    : CommandEnd.exited(end.exitCode().getAsInt(), "");
        }
        return CommandEnd.notKnown(
                "a terminal cannot be resumed, and " + (end.message().isEmpty() ? cause : end.message()));
    }

    private String copy(OutputSink sink) throws IOException, InterruptedException {
        for (int silentTicks = 0; silentTicks < ShellSession.SILENCE.toSeconds(); ) {
            pod.check();
            Duration timeout = invocation.timeout();
            if (!timedOut && timeout != null && System.nanoTime() - began > timeout.toNanos()) {
                timedOut = true;
                command.stop(StopSignal.TERM, invocation.grace());
            }
            Message message;
            try {
                message = channel.receive(TICK);
            } catch (EOFException e) {
                return "its connection to the pod ended";
            }
            silentTicks = message == null ? silentTicks + 1 : 0;
            if (message == null) {
                if (silentTicks % TICKS_PER_PING == 0) {
                    channel.ping();
                }
            } else if (message.stream() == ExecChannel.STATUS) {
                status.append(UTF_8.decode(message.bytes()));
            } else if (message.bytes().hasRemaining()) {
                sink.output(OutputSink.Channel.STDOUT, message.bytes());
            }
        }
        throw ShellSession.silent();
    }
}
