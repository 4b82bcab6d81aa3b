package dev.podpool.runners.ci;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP call to a CI server.
 *
 * @param body sent as JSON
 * @param repeatOn the statuses after which the call is made again, with 0 for no answer
 */
public record CiCall(
        String method,
        URI uri,
        Map<String, String> headers,
        @Nullable Object body,
        Duration timeout,
        IntPredicate repeatOn) {
    /** What GitHub's own client repeats. */
    public static final IntPredicate PASSING =
            status -> status == 0 || status == 429 || (status >= 500 && status != 501);

    public static CiCall of(String method, String url, String authorization) {
        return new CiCall(
                        method,
                        URI.create(url),
                        Map.of("Content-Type", "application/json"),
                        null,
                        Duration.ofSeconds(30),
                        PASSING)
                .header("Authorization", authorization);
    }

    public static String escape(String parameter) {
        return URLEncoder.encode(parameter, UTF_8);
    }

    /** An empty value leaves the header out. */
    public CiCall header(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.compute(name, (same, old) -> value.isEmpty() ? null : value);
        return new CiCall(method, uri, more, body, timeout, repeatOn);
    }

    public CiCall body(Object json) {
        return new CiCall(method, uri, headers, json, timeout, repeatOn);
    }

    public CiCall timeout(Duration limit) {
        return new CiCall(method, uri, headers, body, limit, repeatOn);
    }

    public CiCall repeatOn(IntPredicate statuses) {
        return new CiCall(method, uri, headers, body, timeout, statuses);
    }

    /** Leaves out the headers, the query and the body, which may hold secrets. */
    @Override
    public String toString() {
        return method + " " + uri.getScheme() + "://" + uri.getAuthority() + uri.getPath();
    }
}
