package dev.podpool.request.http;

import io.micrometer.core.instrument.MeterRegistry;
import io.micronaut.core.order.Ordered;
import io.micronaut.http.BasicHttpAttributes;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.ResponseFilter;
import io.micronaut.http.annotation.ServerFilter;

/** Counts every answer, and tells browsers and proxies to neither keep it nor run anything foreign in it. */
@ServerFilter(ServerFilter.MATCH_ALL_PATTERN)
final class ResponseHeaders implements Ordered {
    private static final String POLICY =
            "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final MeterRegistry registry;

    ResponseHeaders(MeterRegistry registry) {
        this.registry = registry;
    }

    @ResponseFilter
    void finish(HttpRequest<?> request, MutableHttpResponse<?> response) {
        response.header(HttpHeaders.CACHE_CONTROL, "no-store")
                .header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff");
        String route = BasicHttpAttributes.getUriTemplate(request).orElse("other");
        registry.counter(
                        "podpool.http.answers",
                        "method",
                        request.getMethod().name(),
                        "route",
                        route,
                        "status",
                        String.valueOf(response.code()))
                .increment();
    }

    /** Outside the security filter, so that its refusals are counted too. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
