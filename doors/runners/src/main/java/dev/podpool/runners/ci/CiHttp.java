package dev.podpool.runners.ci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.podpool.formats.Pem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP client of one connection. It repeats a call as GitHub's own client does, and when the server asks for a
 * pause, all of the connection's calls keep it. It follows no redirect, which could take a token to another host.
 */
public final class CiHttp {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_BODY_BYTES = 16 << 20;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    private final @Nullable String caFile;
    private final List<Duration> pauses;
    private @Nullable HttpClient client;
    private volatile Instant quietUntil = Instant.EPOCH;

    /** @param pauses one for each repeat of a call */
    public CiHttp(@Nullable String caFile, List<Duration> pauses) {
        this.caFile = caFile;
        this.pauses = pauses;
    }

    public static CiHttp patient(CiConnection connection) {
        return new CiHttp(
                connection.caFile(),
                List.of(1, 2, 4, 8).stream().map(Duration::ofSeconds).toList());
    }

    public CiAnswer send(CiCall call) {
        try {
            CiAnswer answer = once(call);
            for (Duration pause : pauses) {
                if (!call.repeatOn().test(answer.status())) {
                    break;
                }
                Thread.sleep(pause.toMillis());
                answer = once(call);
            }
            return answer;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CiException(call + " was given up, as the door is closing");
        }
    }

    private CiAnswer once(CiCall call) throws InterruptedException {
        Duration quiet = Duration.between(Instant.now(), quietUntil);
        if (quiet.compareTo(LONGEST_WAIT) > 0) {
            throw new CiException(429, "the server's rate limit allows no call until " + quietUntil);
        }
        Thread.sleep(quiet.isNegative() ? 0 : quiet.toMillis());
        var body = new ByteArrayOutputStream();
        Future<HttpResponse<Void>> exchange = client().sendAsync(
                        request(call),
                        BodyHandlers.ofByteArrayConsumer(chunk -> chunk.ifPresent(bytes -> keep(bytes, body))));
        try {
            HttpResponse<Void> response = exchange.get(call.timeout().toMillis(), TimeUnit.MILLISECONDS);
            return answer(call, response, body.toString(UTF_8).replace("\uFEFF", ""));
        } catch (TimeoutException e) {
            return new CiAnswer(
                    call,
                    0,
                    MissingNode.getInstance(),
                    "no answer within " + call.timeout().toSeconds() + " s");
        } catch (ExecutionException e) {
            return new CiAnswer(call, 0, MissingNode.getInstance(), reason(e));
        } finally {
            exchange.cancel(true);
        }
    }

    private static HttpRequest request(CiCall call) {
        var request = HttpRequest.newBuilder(call.uri())
                .header("User-Agent", "podpool")
                .method(
                        call.method(),
                        call.body() == null
                                ? BodyPublishers.noBody()
                                : BodyPublishers.ofString(
                                        JSON.valueToTree(call.body()).toString()));
        call.headers().forEach(request::header);
        return request.build();
    }

    private static void keep(byte[] bytes, ByteArrayOutputStream body) {
        if (body.size() + bytes.length > MAX_BODY_BYTES) {
            throw new IllegalStateException("the answer is over 16 MiB");
        }
        body.writeBytes(bytes);
    }

    private CiAnswer answer(CiCall call, HttpResponse<?> response, String text) {
        int status = response.statusCode();
        Optional<Instant> pause =
                status == 403 || status == 429 || status == 503 ? pauseAskedFor(response.headers()) : Optional.empty();
        pause.ifPresent(until ->
                quietUntil = Collections.min(List.of(until, Instant.now().plus(LONGEST_PAUSE))));
        JsonNode json = parse(text);
        String remark = status / 100 == 3
                ? "it redirects to "
                        + response.headers().firstValue("Location").orElse("").replaceFirst("\\?.*", "")
                : json.path("message").asText(text.stripLeading().startsWith("<") ? "" : text);
        // GitHub's REST API also reports a rate limit as 403.
        return new CiAnswer(call, status == 403 && pause.isPresent() ? 429 : status, json, remark);
    }

    /** Gives a missing node for text that is not JSON. */
    public static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    private static Optional<Instant> pauseAskedFor(HttpHeaders headers) {
        return headers.firstValue("Retry-After").flatMap(CiHttp::retryAfter).or(() -> headers.firstValue(
                        "X-RateLimit-Reset")
                .filter(reset -> reset.matches("\\d{1,12}")
                        && headers.allValues("X-RateLimit-Remaining").contains("0"))
                .map(reset -> Instant.ofEpochSecond(Long.parseLong(reset))));
    }

    private static Optional<Instant> retryAfter(String value) {
        try {
            return Optional.of(
                    value.matches("\\d{1,9}")
                            ? Instant.now().plusSeconds(Long.parseLong(value))
                            : DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private static String reason(ExecutionException failure) {
        Throwable cause = failure.getCause();
        if (cause instanceof SSLHandshakeException) {
            return "its certificate is not trusted, or is for another name; a private authority goes in ca-file";
        }
        return cause instanceof ConnectException || cause == null || cause.getMessage() == null
                ? "cannot connect"
                : cause.getMessage();
    }

    private synchronized HttpClient client() {
        if (client == null) {
            var builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
            if (caFile != null) {
                builder.sslContext(new SecretFile(caFile).parse(text -> Pem.context(Pem.trusting(text))));
            }
            client = builder.build();
        }
        return client;
    }
}
