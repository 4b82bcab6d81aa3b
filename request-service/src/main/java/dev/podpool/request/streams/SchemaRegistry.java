package dev.podpool.request.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.kafka.Events;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads events framed for a Confluent-compatible registry: a zero byte, the schema's id, the record. */
final class SchemaRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaRegistry.class);
    private static final int HEADER_BYTES = 5;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** The allocator waits this long for a registry that is thought to be well. Everyone else waits with it. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    /** The password ends at the last {@code @}, since people do not escape the {@code /} or {@code @} in one. */
    private static final Pattern URL_PARTS = Pattern.compile("(?i)(https?://)(?:(.*)@)?(.+?)/*");

    private final HttpClient http =
            HttpClient.newBuilder().connectTimeout(TIMEOUT).build();
    private final Map<Integer, Events.Reader> readers = new HashMap<>();
    private final Map<Integer, CompletableFuture<HttpResponse<String>>> lookUps = new HashMap<>();
    private final URI url;
    private final @Nullable String login;
    private boolean away;

    /** A user and password in the URL are sent as basic authentication, and are never shown. */
    SchemaRegistry(String text) {
        Matcher parts = URL_PARTS.matcher(text);
        try {
            url = new URI(parts.matches() ? parts.group(1) + parts.group(3) + "/" : "").parseServerAuthority();
            HttpRequest.newBuilder(url);
        } catch (URISyntaxException | IllegalArgumentException e) {
            // The cause is left out, since it quotes the URL.
            throw new IllegalArgumentException(
                    "PODPOOL_SCHEMA_REGISTRY_URL must look like https://HOST:PORT or https://USER:PASSWORD@HOST:PORT");
        }
        login = parts.group(2) == null ? null : unescape(parts.group(2));
    }

    private static String unescape(String login) {
        return URLDecoder.decode(login.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    static boolean frames(byte[] value) {
        return value.length >= HEADER_BYTES && value[0] == 0;
    }

    /**
     * Empty while the registry has not answered for this value's schema. A later call asks it again.
     *
     * @throws SerializationException if the registry has no such schema, or the value does not fit it
     */
    Optional<SpecificRecord> decode(byte[] value) {
        int id = ByteBuffer.wrap(value).getInt(1);
        return Optional.ofNullable(readers.computeIfAbsent(id, this::lookUp))
                .map(reader -> reader.read(value, HEADER_BYTES));
    }

    private Events.@Nullable Reader lookUp(int id) {
        var lookUp = lookUps.computeIfAbsent(id, this::ask);
        HttpResponse<String> answer = lookUp.exceptionally(failure -> null)
                .completeOnTimeout(null, away ? 0 : PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (answer != null || lookUp.isCompletedExceptionally()) {
            lookUps.remove(id);
        }
        if (answer == null || (answer.statusCode() != 200 && answer.statusCode() != 404)) {
            if (!away) {
                LOG.warn(
                        "Events of schema {} wait for the registry at {}: {}",
                        id,
                        url,
                        answer == null ? "it has not answered" : "HTTP " + answer.statusCode());
            }
            away = true;
            return null;
        }
        away = false;
        return readerOf(id, answer);
    }

    private CompletableFuture<HttpResponse<String>> ask(int id) {
        var request = HttpRequest.newBuilder(url.resolve("schemas/ids/" + id));
        if (login != null) {
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        // The request's own timeout ends with the headers, and this one covers the body too.
        return http.sendAsync(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofString())
                .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private static Events.Reader readerOf(int id, HttpResponse<String> answer) {
        String failure = "cannot get schema " + id + " from the registry: ";
        if (answer.statusCode() != 200) {
            throw new SerializationException(failure + "HTTP " + answer.statusCode());
        }
        try {
            return new Events.Reader(new Schema.Parser()
                    .parse(new ObjectMapper()
                            .readTree(answer.body())
                            .path("schema")
                            .asText()));
        } catch (AvroRuntimeException | IOException e) {
            throw new SerializationException(failure + "it is not an Avro schema", e);
        }
    }
}
