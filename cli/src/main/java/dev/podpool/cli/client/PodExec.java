package dev.podpool.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.api.CredentialInfo;
import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.cli.Json;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command in a node's pod, on this process's standard streams. It speaks Kubernetes' exec protocol itself, in
 * which a message's first byte names its stream, because fabric8 speaks only the version that cannot end the input.
 */
final class PodExec implements WebSocket.Listener {
    private static final String PROTOCOL = "v5.channel.k8s.io";
    private static final String PROTOCOL_WITHOUT_CLOSE = "v4.channel.k8s.io";
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final byte STDIN = 0;
    private static final byte CLOSE = (byte) 255;

    private final ByteArrayOutputStream status = new ByteArrayOutputStream();
    private final List<OutputStream> streams = List.of(
            OutputStream.nullOutputStream(),
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            status);
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private @Nullable OutputStream current;

    private PodExec() {}

    /** Returns the command's exit code. */
    static int run(GrantedNodeInfo node, @Nullable String container, boolean stdin, List<String> command)
            throws IOException, InterruptedException, GeneralSecurityException {
        if (node.pod() == null) {
            throw new IllegalArgumentException(
                    "node " + node.id() + " is a " + node.kind() + " and has no pod; see 'podpool kubeconfig'");
        }
        CredentialInfo credential = Objects.requireNonNull(node.credential(), "the node came without a credential");
        HttpClient client = client(credential);
        String bearer = "Bearer " + credential.token();
        String pod = credential.server().replaceFirst("/+$", "") + "/api/v1/namespaces/" + node.namespace() + "/pods/"
                + node.pod();
        String name = container == null ? firstContainer(client, pod, bearer) : container;
        var url = new StringBuilder(pod.replaceFirst("^http", "ws"))
                .append("/exec" + Api.query("container", name, "stdin", stdin, "stdout", true, "stderr", true));
        command.forEach(
                word -> url.append('&').append(Api.query("command", word).substring(1)));

        var exec = new PodExec();
        try {
            WebSocket socket = client.newWebSocketBuilder()
                    .header("Authorization", bearer)
                    .subprotocols(PROTOCOL, PROTOCOL_WITHOUT_CLOSE)
                    .connectTimeout(TIMEOUT)
                    .buildAsync(URI.create(url.toString()), exec)
                    .join();
            exec.keepAlive(socket);
            if (stdin) {
                var pump = new Thread(() -> exec.pumpInput(socket), "stdin");
                pump.setDaemon(true);
                pump.start();
            }
            exec.closed.join();
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            Object why = cause instanceof WebSocketHandshakeException refused
                    ? refused.getResponse().body()
                    : cause.getMessage();
            throw new IOException("cannot run the command in pod " + node.pod() + ": " + why, e);
        }
        return exitCode(exec.status.toString(UTF_8));
    }

    private static HttpClient client(CredentialInfo credential) throws GeneralSecurityException {
        var client = HttpClient.newBuilder().connectTimeout(TIMEOUT).version(HttpClient.Version.HTTP_1_1);
        if (credential.skipTls()) {
            client.sslContext(Trust.inAnyone());
        } else if (credential.certificateAuthority() != null) {
            client.sslContext(Trust.in(Base64.getMimeDecoder().decode(credential.certificateAuthority())));
        }
        return client.build();
    }

    private static String firstContainer(HttpClient client, String pod, String bearer)
            throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(pod))
                .header("Authorization", bearer)
                .timeout(TIMEOUT);
        try {
            JsonNode answer = Json.MAPPER.readTree(
                    client.send(request.build(), BodyHandlers.ofString()).body());
            if (answer.path("kind").asText().equals("Status")) {
                throw new IllegalStateException(
                        "the cluster refused: " + answer.path("message").asText());
            }
            return answer.at("/spec/containers/0/name").asText();
        } catch (IOException e) {
            throw new IOException("cannot read " + pod + ": " + e, e);
        }
    }

    /** Reads the Kubernetes Status that ends every exec. */
    static int exitCode(String json) throws IOException {
        if (json.isEmpty()) {
            throw new IOException("the connection to the pod ended before the command did");
        }
        JsonNode status = Json.MAPPER.readTree(json);
        if (status.path("status").asText().equals("Success")) {
            return 0;
        }
        for (JsonNode cause : status.at("/details/causes")) {
            if (cause.path("reason").asText().equals("ExitCode")) {
                return cause.path("message").asInt();
            }
        }
        throw new IOException(status.path("message").asText());
    }

    /** Load balancers drop a connection on which a long command prints nothing. */
    private void keepAlive(WebSocket socket) {
        CompletableFuture.delayedExecutor(15, TimeUnit.SECONDS).execute(() -> {
            if (!closed.isDone()) {
                var unused = socket.sendPing(ByteBuffer.allocate(0)).thenRun(() -> keepAlive(socket));
            }
        });
    }

    private void pumpInput(WebSocket socket) {
        byte[] message = new byte[32 << 10];
        try {
            for (int count; (count = System.in.read(message, 1, message.length - 1)) >= 0; ) {
                socket.sendBinary(ByteBuffer.wrap(message, 0, count + 1), true).join();
            }
            if (socket.getSubprotocol().equals(PROTOCOL)) {
                socket.sendBinary(ByteBuffer.wrap(new byte[] {CLOSE, STDIN}), true)
                        .join();
            } else {
                System.err.println("podpool: this cluster cannot tell the command that its input has ended");
            }
        } catch (IOException e) {
            closed.completeExceptionally(e);
        } catch (CompletionException e) {
            // The command ended without reading all of its input.
        }
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean last) {
        if (current == null && part.hasRemaining()) {
            int stream = Byte.toUnsignedInt(part.get());
            current = streams.get(stream < streams.size() ? stream : STDIN);
        }
        try {
            while (current != null && part.hasRemaining()) {
                Channels.newChannel(current).write(part);
            }
            current = last ? null : current;
            socket.request(1);
        } catch (IOException e) {
            closed.completeExceptionally(e);
        }
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
        closed.complete(true);
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable failure) {
        if (status.size() > 0) {
            closed.complete(true);
        }
        closed.completeExceptionally(failure);
    }
}
