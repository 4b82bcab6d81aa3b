package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.commands.CommandException.Kind;
import dev.podpool.commands.ExecChannel.Message;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of {@code supervisor.sh}, which answers in lines and counted bytes. The pod's word is not trusted. */
final class ShellSession implements AutoCloseable {
    static final Duration SILENCE = Duration.ofSeconds(20);

    private static final int MAX_TEXT = 2_000;
    private static final int MESSAGE_BYTES = 32 << 10;

    private final ExecChannel channel;
    private final String id;
    private final StringBuilder line = new StringBuilder();
    private final StringBuilder errors = new StringBuilder();
    private final StringBuilder status = new StringBuilder();
    private ByteBuffer unread = ByteBuffer.allocate(0);

    private ShellSession(ExecChannel channel, String id) {
        this.channel = channel;
        this.id = id;
    }

    /** Nothing more may be sent until the script has answered, since a shell reads ahead. */
    static ShellSession open(PodLocator pod, String id, String calls) throws IOException, InterruptedException {
        var session = new ShellSession(pod.open(List.of(PodScript.SHELL), false), id);
        try {
            session.send(UTF_8.encode(PodScript.whole(id, calls)));
        } catch (IOException e) {
            // The shell may have ended at once. Reading then tells why.
        } catch (InterruptedException e) {
            session.close();
            throw e;
        }
        return session;
    }

    void send(ByteBuffer bytes) throws IOException, InterruptedException {
        for (int at = bytes.position(); at < bytes.limit(); at += MESSAGE_BYTES) {
            channel.send(ExecChannel.STDIN, bytes.slice(at, Math.min(MESSAGE_BYTES, bytes.limit() - at)));
        }
    }

    /** The words of the next line. */
    List<String> answer() throws IOException, InterruptedException {
        List<String> words = poll(SILENCE);
        if (words == null) {
            throw silent();
        }
        return words;
    }

    /** The words of the next line, or null if none came in time. */
    @Nullable
    List<String> poll(Duration patience) throws IOException, InterruptedException {
        while (fill(patience)) {
            char next = (char) Byte.toUnsignedInt(unread.get());
            if (next == '\n') {
                String text = line.toString();
                line.setLength(0);
                return unlessRefused(text);
            }
            if (line.append(next).length() > MAX_TEXT) {
                throw garbled();
            }
        }
        return null;
    }

    private List<String> unlessRefused(String text) {
        if (text.equals("unknown")) {
            throw new CommandException(Kind.UNKNOWN, "the node has no command " + id + ", or its files were removed");
        }
        if (text.startsWith("refused ")) {
            throw new CommandException(Kind.REFUSED, "command " + id + ":" + text.substring(text.indexOf(' ')));
        }
        return List.of(text.split(" "));
    }

    /** At least one byte, and at most {@code limit}. */
    ByteBuffer bytes(long limit) throws IOException, InterruptedException {
        if (!fill(SILENCE)) {
            throw silent();
        }
        ByteBuffer part = unread.slice(unread.position(), (int) Math.min(limit, unread.remaining()));
        unread.position(unread.position() + part.remaining());
        return part;
    }

    private boolean fill(Duration patience) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (!unread.hasRemaining()) {
            Message message;
            try {
                message = channel.receive(Duration.ofNanos(deadline - System.nanoTime()));
            } catch (EOFException e) {
                throw ended(e);
            }
            if (message == null) {
                return false;
            }
            if (message.stream() == ExecChannel.STDOUT) {
                unread = message.bytes();
                continue;
            }
            StringBuilder text = message.stream() == ExecChannel.STATUS ? status : errors;
            if (text.append(UTF_8.decode(message.bytes())).length() > 10 * MAX_TEXT) {
                throw garbled();
            }
        }
        return true;
    }

    private IOException ended(EOFException end) {
        ExecStatus last = ExecStatus.parse(status.toString());
        if (last.programMissing()) {
            throw new CommandException(Kind.REFUSED, "the node's image has no " + PodScript.SHELL);
        }
        String words = (last.exitCode().isPresent() ? errors.toString() : last.message()).strip();
        return words.isEmpty() ? end : new IOException(words.substring(0, Math.min(words.length(), MAX_TEXT)), end);
    }

    static IOException silent() {
        return new IOException("the pod sent nothing for " + SILENCE.toSeconds() + " s");
    }

    static CommandException garbled() {
        return new CommandException(Kind.REFUSED, "the node's " + PodScript.SHELL + " does not act as a POSIX shell");
    }

    static long number(List<String> words, int index) {
        if (index >= words.size() || !words.get(index).matches("\\d{1,18}")) {
            throw garbled();
        }
        return Long.parseLong(words.get(index));
    }

    @Override
    public void close() {
        channel.close();
    }
}
