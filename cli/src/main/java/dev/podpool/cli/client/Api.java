package dev.podpool.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.podpool.api.Problem;
import dev.podpool.cli.Environment;
import dev.podpool.cli.FileErrors;
import dev.podpool.cli.Json;
import dev.podpool.formats.Pem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Calls the HTTP API, with {@code HttpURLConnection}, which starts a good deal sooner than {@code HttpClient}. */
public final class Api {
    private static final String DEFAULT_URL = "http://127.0.0.1:8005";
    private static final int CONNECT_MILLIS = 10_000;
    private static final int UPLOAD_STEP = 256 << 10;

    @FunctionalInterface
    public interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    public record Payload(String type, ByteBuffer bytes) {}

    private final URI url;
    private final Optional<String> token;
    private final Optional<SSLContext> authority;

    /** One factory for all calls, since connections are kept open only among those that share it. */
    private final Optional<SSLSocketFactory> tls;

    private final Duration silence;

    public Api(Environment environment) {
        Optional<URI> given = environment.get("PODPOOL_URL").map(Api::parse);
        Optional<String> givenToken = environment
                .get("PODPOOL_TOKEN")
                .or(() -> environment.get("PODPOOL_TOKEN_FILE").map(Api::read));
        List<LocalServer> local =
                given.isPresent() && givenToken.isPresent() ? List.of() : LocalServer.running(environment);
        url = given.orElseGet(() -> local.size() == 1 ? local.get(0).url() : URI.create(DEFAULT_URL));
        token = givenToken
                .or(() -> local.stream()
                        .filter(server -> server.isAt(url))
                        .findFirst()
                        .map(server -> read(server.tokenFile().toString())))
                .map(String::strip);
        if (token.filter(text -> !text.matches("[\\x21-\\x7e]+")).isPresent()) {
            throw new IllegalArgumentException("the token must be one word of ASCII characters");
        }
        authority = environment.get("PODPOOL_CA_FILE").map(Api::trusting);
        tls = authority.map(SSLContext::getSocketFactory);
        silence = Duration.ofMinutes(2);
    }

    private Api(Api other, Duration silence) {
        url = other.url;
        token = other.token;
        authority = other.authority;
        tls = other.tls;
        this.silence = silence;
    }

    /** The same server, with calls that fail once it has sent nothing for this long. */
    public Api givingUpAfter(Duration longestSilence) {
        return new Api(this, longestSilence);
    }

    /** Without a token, nobody has said where podpool is, and there is no point in waiting for it. */
    public boolean hasToken() {
        return token.isPresent();
    }

    /** Where the status page shows a request or a node. */
    public String page(String kind, String id) {
        return url + "/#" + kind + "=" + segment(id);
    }

    /** Escapes an id for a path. */
    public static String segment(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("the id is empty");
        }
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** Makes a query of names and values, without those whose value is null. */
    public static String query(@Nullable Object... pairs) {
        var query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i + 1] != null) {
                query.add(pairs[i] + "=" + URLEncoder.encode(String.valueOf(pairs[i + 1]), UTF_8));
            }
        }
        return query.toString();
    }

    public <T> T get(String path, Class<T> type) {
        return call("GET", path, null, body -> Json.MAPPER.readValue(body, type));
    }

    public <T> T post(String path, Object json, Class<T> type) {
        return call("POST", path, json, body -> Json.MAPPER.readValue(body, type));
    }

    public <T> T delete(String path, Class<T> type) {
        return call("DELETE", path, null, body -> Json.MAPPER.readValue(body, type));
    }

    /** Hands over each value of a stream as it comes, for as long as the reader returns true. */
    <T> void stream(String path, Class<T> type, Predicate<T> reader) {
        call("GET", path, null, body -> {
            var values = Json.MAPPER.readerFor(type).<T>readValues(body);
            boolean wanted = true;
            while (wanted && values.hasNextValue()) {
                wanted = reader.test(values.nextValue());
            }
            return wanted;
        });
    }

    private <T> T call(String method, String path, @Nullable Object json, BodyReader<T> reader) {
        return exchange(method, path, json == null ? null : json(json), reader);
    }

    /** A body of JSON. */
    public static Payload json(Object value) {
        return new Payload("application/json", ByteBuffer.wrap(Json.write(value)));
    }

    /** The general form of a call. What the reader throws passes through, but for an {@code IOException}. */
    public <T> T exchange(String method, String path, @Nullable Payload payload, BodyReader<T> reader) {
        try {
            HttpURLConnection call = open(method, path);
            if (payload != null) {
                send(call, payload);
            }
            if (call.getResponseCode() / 100 != 2) {
                throw refusal(call);
            }
            try (InputStream body = call.getInputStream()) {
                return reader.read(body);
            }
        } catch (JsonProcessingException e) {
            throw new ApiException(ApiException.NO_ANSWER, url + " did not answer as podpool does", e);
        } catch (IOException e) {
            throw noAnswer(e);
        }
    }

    /** A socket has no timeout for writing, so a timer cuts a connection that takes nothing for too long. */
    private void send(HttpURLConnection call, Payload payload) throws IOException {
        ByteBuffer bytes = payload.bytes();
        call.setDoOutput(true);
        call.setRequestProperty("Content-Type", payload.type());
        if (bytes.remaining() > UPLOAD_STEP) {
            call.setFixedLengthStreamingMode(bytes.remaining());
        }
        OutputStream body = call.getOutputStream();
        for (int at = bytes.position(); at < bytes.limit(); at += UPLOAD_STEP) {
            var written = new CompletableFuture<Void>();
            if (bytes.remaining() > UPLOAD_STEP) {
                var unused = written.orTimeout(silence.toMillis(), TimeUnit.MILLISECONDS)
                        .whenComplete((done, late) -> {
                            if (late != null) {
                                call.disconnect();
                            }
                        });
            }
            body.write(bytes.array(), bytes.arrayOffset() + at, Math.min(UPLOAD_STEP, bytes.limit() - at));
            written.complete(null);
        }
    }

    private ApiException noAnswer(Throwable failure) {
        String cause = failure instanceof UnknownHostException
                ? "unknown host"
                : Objects.toString(failure.getMessage(), "the connection failed");
        String hint = token.isEmpty() ? "; start 'podpool standalone', or set PODPOOL_URL and PODPOOL_TOKEN" : "";
        return new ApiException(ApiException.NO_ANSWER, "no answer from " + url + ": " + cause + hint, failure);
    }

    private HttpURLConnection open(String method, String path) throws IOException {
        var call = (HttpURLConnection) URI.create(url + path).toURL().openConnection();
        call.setRequestMethod(method);
        call.setConnectTimeout((int) Math.min(CONNECT_MILLIS, silence.toMillis()));
        call.setReadTimeout((int) silence.toMillis());
        call.setInstanceFollowRedirects(false);
        call.setRequestProperty("Accept", "*/*");
        token.ifPresent(bearer -> call.setRequestProperty("Authorization", "Bearer " + bearer));
        if (call instanceof HttpsURLConnection secure && tls.isPresent()) {
            secure.setSSLSocketFactory(tls.get());
        }
        return call;
    }

    public WebSocket webSocket(String path, WebSocket.Listener listener) {
        var client = HttpClient.newBuilder().connectTimeout(Duration.ofMillis(CONNECT_MILLIS));
        authority.ifPresent(client::sslContext);
        var socket = client.build().newWebSocketBuilder().connectTimeout(silence);
        token.ifPresent(bearer -> socket.header("Authorization", "Bearer " + bearer));
        try {
            return socket.buildAsync(URI.create(url.toString().replaceFirst("^http", "ws") + path), listener)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof WebSocketHandshakeException refused) {
                int status = refused.getResponse().statusCode();
                throw new ApiException(status, refusalText(status, "to the opening of a WebSocket"), e);
            }
            throw noAnswer(Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    private String refusalText(int status, @Nullable String words) {
        if (status != HttpURLConnection.HTTP_UNAUTHORIZED) {
            return url + " answered " + status + " " + words;
        }
        return token.isEmpty() ? url + " wants a token: set PODPOOL_TOKEN" : url + " does not accept the token";
    }

    private ApiException refusal(HttpURLConnection call) throws IOException {
        int status = call.getResponseCode();
        boolean explained = status != HttpURLConnection.HTTP_UNAUTHORIZED
                && String.valueOf(call.getContentType()).startsWith("application/problem+json");
        String message = explained
                ? Json.MAPPER.readValue(call.getErrorStream(), Problem.class).detail()
                : refusalText(status, call.getResponseMessage());
        return new ApiException(status, message, null);
    }

    private static SSLContext trusting(String file) {
        try {
            return Pem.context(Pem.trusting(read(file)));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("PODPOOL_CA_FILE " + file + " " + e.getMessage(), e);
        }
    }

    private static URI parse(String text) {
        String url = text.strip().replaceFirst("/+$", "");
        if (!url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?")) {
            throw new IllegalArgumentException("PODPOOL_URL must look like " + DEFAULT_URL + ", not " + text);
        }
        return URI.create(url);
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of(file)).replace("\uFEFF", "");
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + FileErrors.describe(e), e);
        }
    }
}
