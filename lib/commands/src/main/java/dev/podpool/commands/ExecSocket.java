package dev.podpool.commands;

import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Kubernetes' exec protocol over a WebSocket. It reads only a little ahead, so a slow reader slows the pod. */
final class ExecSocket implements ExecChannel, WebSocket.Listener {
    /** Over version 5, the API server reports success when its own stream to the kubelet breaks. */
    private static final String PROTOCOL = "v4.channel.k8s.io";

    static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final int READ_AHEAD = 8;
    private static final Message END = new Message(-1, ByteBuffer.allocate(0));

    private final BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();
    private final CompletableFuture<WebSocket> opened = new CompletableFuture<>();

    /** The stream of the message whose parts are arriving, or -1 between messages. */
    private int stream = -1;

    static ExecSocket open(HttpClient client, URI url, String token) throws IOException, InterruptedException {
        var exec = new ExecSocket();
        try {
            finish(client.newWebSocketBuilder()
                    .header("Authorization", "Bearer " + token)
                    .subprotocols(PROTOCOL)
                    .connectTimeout(TIMEOUT)
                    .buildAsync(url, exec));
            finish(exec.opened);
            return exec;
        } catch (IOException | InterruptedException e) {
            exec.close();
            throw e;
        }
    }

    private static void finish(CompletableFuture<?> step) throws IOException, InterruptedException {
        try {
            step.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new IOException("the API server did not answer for " + TIMEOUT.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof WebSocketHandshakeException refused) {
                var answer = refused.getResponse();
                throw ExecStatus.refusal(answer.statusCode(), Objects.toString(answer.body(), ""));
            }
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException(Objects.toString(cause.getMessage(), "no connection to the API server"), e);
        }
    }

    @Override
    public @Nullable Message receive(Duration patience) throws IOException, InterruptedException {
        Message message = inbox.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        if (END.equals(message)) {
            inbox.add(END);
            throw new EOFException("the connection to the pod ended");
        }
        if (message != null) {
            opened.join().request(1);
        }
        return message;
    }

    @Override
    public synchronized void send(int to, ByteBuffer bytes) throws IOException, InterruptedException {
        ByteBuffer message = ByteBuffer.allocate(bytes.remaining() + 1);
        finish(opened.join().sendBinary(message.put((byte) to).put(bytes).flip(), true));
    }

    @Override
    public void ping() throws IOException, InterruptedException {
        finish(opened.join().sendPing(ByteBuffer.allocate(0)));
    }

    @Override
    public void close() {
        var unused = opened.thenAccept(WebSocket::abort);
        inbox.add(END);
    }

    @Override
    public void onOpen(WebSocket socket) {
        opened.complete(socket);
        socket.request(READ_AHEAD);
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean last) {
        if (stream < 0 && part.hasRemaining()) {
            stream = Byte.toUnsignedInt(part.get());
        }
        inbox.add(new Message(
                Math.max(stream, STDIN),
                ByteBuffer.allocate(part.remaining()).put(part).flip()));
        stream = last ? -1 : stream;
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onPong(WebSocket socket, ByteBuffer message) {
        inbox.add(new Message(STDIN, ByteBuffer.allocate(0)));
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
        inbox.add(END);
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable failure) {
        inbox.add(END);
    }
}
