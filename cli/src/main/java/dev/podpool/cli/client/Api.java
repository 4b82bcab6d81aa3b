package dev.podpool.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.podpool.api.Problem;
import dev.podpool.cli.Environment;
import dev.podpool.cli.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** Calls the HTTP API, with {@code HttpURLConnection}, which starts a good deal sooner than {@code HttpClient}. */
final class Api {
    private static final String DEFAULT_URL = "http://127.0.0.1:8005";
    private static final int CONNECT_MILLIS = 10_000;
    private static final int READ_MILLIS = 120_000;

    @FunctionalInterface
    private interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    private final URI url;
    private final Optional<String> token;
    private final Optional<String> authority;

    Api(Environment environment) {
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
        authority = environment.get("PODPOOL_CA_FILE").map(Api::read);
    }

    /** Escapes an id for a path. */
    static String segment(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("the id is empty");
        }
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** Makes a query of names and values, without those whose value is null. */
    static String query(@Nullable Object... pairs) {
        var query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i + 1] != null) {
                query.add(pairs[i] + "=" + URLEncoder.encode(String.valueOf(pairs[i + 1]), UTF_8));
            }
        }
        return query.toString();
    }

    <T> T get(String path, Class<T> type) {
        return call("GET", path, null, body -> Json.MAPPER.readValue(body, type));
    }

    <T> T post(String path, Object json, Class<T> type) {
        return call("POST", path, json, body -> Json.MAPPER.readValue(body, type));
    }

    <T> T delete(String path, Class<T> type) {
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
        try {
            HttpURLConnection call = open(method, path);
            if (json != null) {
                call.setDoOutput(true);
                call.setRequestProperty("Content-Type", "application/json");
                Json.MAPPER.writeValue(call.getOutputStream(), json);
            }
            if (call.getResponseCode() != HttpURLConnection.HTTP_OK) {
                throw refusal(call);
            }
            try (InputStream body = call.getInputStream()) {
                return reader.read(body);
            }
        } catch (JsonProcessingException e) {
            throw new ApiException(ApiException.NO_ANSWER, url + " did not answer as podpool does", e);
        } catch (IOException e) {
            String cause = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
            String hint = token.isEmpty() ? "; start 'podpool standalone', or set PODPOOL_URL and PODPOOL_TOKEN" : "";
            throw new ApiException(ApiException.NO_ANSWER, "no answer from " + url + ": " + cause + hint, e);
        }
    }

    private HttpURLConnection open(String method, String path) throws IOException {
        var call = (HttpURLConnection) URI.create(url + path).toURL().openConnection();
        call.setRequestMethod(method);
        call.setConnectTimeout(CONNECT_MILLIS);
        call.setReadTimeout(READ_MILLIS);
        call.setInstanceFollowRedirects(false);
        call.setRequestProperty("Accept", "*/*");
        token.ifPresent(bearer -> call.setRequestProperty("Authorization", "Bearer " + bearer));
        if (call instanceof HttpsURLConnection tls && authority.isPresent()) {
            tls.setSSLSocketFactory(Trust.in(authority.get().getBytes(UTF_8)).getSocketFactory());
        }
        return call;
    }

    private ApiException refusal(HttpURLConnection call) throws IOException {
        int status = call.getResponseCode();
        String message = url + " answered " + status + " " + call.getResponseMessage();
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            message = token.isEmpty() ? url + " wants a token: set PODPOOL_TOKEN" : url + " does not accept the token";
        } else if (String.valueOf(call.getContentType()).startsWith("application/problem+json")) {
            message =
                    Json.MAPPER.readValue(call.getErrorStream(), Problem.class).detail();
        }
        return new ApiException(status, message, null);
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
            throw new UncheckedIOException("cannot read " + file + ": " + e, e);
        }
    }
}
