package dev.podpool.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.api.CommandOutput;
import dev.podpool.api.NewCommand;
import dev.podpool.api.TerminalProtocol;
import dev.podpool.cli.Json;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Joins this process's terminal to one in a node. */
final class RemoteTerminal implements WebSocket.Listener {
    private static final int PING_SECONDS = 5;
    private static final int MOST_UNANSWERED_PINGS = 4;

    private final OutputStream screen = new FileOutputStream(FileDescriptor.out);
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();
    private final CompletableFuture<CommandOutput> end = new CompletableFuture<>();
    private final AtomicInteger unansweredPings = new AtomicInteger();

    private RemoteTerminal() {}

    static CommandOutput run(RemoteNode node, NewCommand command) throws IOException, InterruptedException {
        var terminal = new RemoteTerminal();
        WebSocket socket = node.api().webSocket(node.path("/terminal"), terminal);
        terminal.send(socket, TerminalProtocol.COMMAND, ByteBuffer.wrap(Json.write(command)));
        // Input that is no terminal has no settings, and is passed on as it is.
        Optional<String> settings = stty("-g");
        var restore = new Thread(() -> settings.ifPresent(RemoteTerminal::stty));
        Runtime.getRuntime().addShutdownHook(restore);
        try {
            if (settings.isPresent()) {
                stty("raw", "-echo");
                ProcessSignals.handle("WINCH", number -> terminal.sendSize(socket));
                terminal.sendSize(socket);
            }
            RemoteCommand.inBackground(() -> terminal.sendKeys(socket));
            return terminal.await(socket);
        } finally {
            socket.abort();
            settings.ifPresent(RemoteTerminal::stty);
        }
    }

    private CommandOutput await(WebSocket socket) throws InterruptedException {
        while (true) {
            try {
                CommandOutput last = end.get(PING_SECONDS, TimeUnit.SECONDS);
                if (!Boolean.TRUE.equals(last.known())) {
                    throw new IllegalStateException(last.reason());
                }
                return last;
            } catch (TimeoutException e) {
                var unused = socket.sendPing(ByteBuffer.allocate(0));
                if (unansweredPings.incrementAndGet() > MOST_UNANSWERED_PINGS) {
                    broken("podpool has not answered for " + PING_SECONDS * MOST_UNANSWERED_PINGS + " s");
                }
            } catch (ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private void sendKeys(WebSocket socket) {
        byte[] keys = new byte[4 << 10];
        try {
            for (int count; (count = System.in.read(keys)) >= 0; ) {
                send(socket, TerminalProtocol.KEYS, ByteBuffer.wrap(keys, 0, count));
            }
            // A terminal's input ends with Ctrl-D.
            send(socket, TerminalProtocol.KEYS, ByteBuffer.wrap(new byte[] {4}));
        } catch (IOException e) {
            broken("its keys cannot be read");
        }
    }

    private void sendSize(WebSocket socket) {
        stty("size").map(size -> size.split(" ")).ifPresent(size -> {
            ByteBuffer numbers = ByteBuffer.allocate(4)
                    .putChar((char) Integer.parseInt(size[1]))
                    .putChar((char) Integer.parseInt(size[0]));
            send(socket, TerminalProtocol.SIZE, numbers.flip());
        });
    }

    private synchronized void send(WebSocket socket, byte kind, ByteBuffer content) {
        try {
            ByteBuffer whole = ByteBuffer.allocate(content.remaining() + 1);
            socket.sendBinary(whole.put(kind).put(content).flip(), true).join();
        } catch (CompletionException e) {
            // The listener hears of the end of the connection too, and perhaps first of its cause.
        }
    }

    /** Java has no other way to a terminal's settings. The result is empty if standard input is no terminal. */
    private static Optional<String> stty(String... arguments) {
        List<String> command = new ArrayList<>(List.of("stty"));
        command.addAll(List.of(arguments));
        try {
            Process stty = new ProcessBuilder(command)
                    .redirectInput(ProcessBuilder.Redirect.INHERIT)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String answer = new String(stty.getInputStream().readAllBytes(), UTF_8).strip();
            return stty.onExit().join().exitValue() == 0 ? Optional.of(answer) : Optional.empty();
        } catch (IOException e) {
            throw new IllegalStateException("a terminal needs the program stty on this machine", e);
        }
    }

    private void broken(String cause) {
        end.complete(CommandOutput.ended(JobCommand.OWN_FAILURE, false, "a terminal cannot be resumed, and " + cause));
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean last) {
        unansweredPings.set(0);
        byte[] bytes = new byte[part.remaining()];
        part.get(bytes);
        message.writeBytes(bytes);
        if (last) {
            byte[] whole = message.toByteArray();
            message.reset();
            try {
                if (whole[0] == TerminalProtocol.SCREEN) {
                    screen.write(whole, 1, whole.length - 1);
                } else if (whole[0] == TerminalProtocol.COMMAND) {
                    end.complete(Json.MAPPER.readValue(whole, 1, whole.length - 1, CommandOutput.class));
                }
            } catch (IOException e) {
                broken("its output cannot be shown");
            }
        }
        socket.request(1);
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onPong(WebSocket socket, ByteBuffer content) {
        unansweredPings.set(0);
        socket.request(1);
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
        broken("its connection to podpool ended");
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable failure) {
        broken("its connection to podpool broke");
    }
}
