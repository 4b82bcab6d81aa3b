package dev.podpool.request.http;

import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.enums.SecuritySchemeType;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.security.SecurityScheme;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How Micronaut serves the HTTP API. */
@OpenAPIDefinition(
        info =
                @Info(
                        title = "podpool",
                        version = "1",
                        description = "Ready pods for CI systems. Errors are application/problem+json (RFC 9457)."),
        security = @SecurityRequirement(name = "token"))
@SecurityScheme(name = "token", type = SecuritySchemeType.HTTP, scheme = "bearer")
public final class HttpApi {
    public static final int DEFAULT_PORT = 8005;
    static final int MAX_BODY_BYTES = 256 << 10;

    /** A JWT that lists a few hundred groups has some 20 KB. */
    static final int MAX_HEADER_BYTES = 64 << 10;

    static final int MAX_URL_BYTES = 8 << 10;

    private HttpApi() {}

    public static Map<String, Object> properties(Optional<Path> certificate, Optional<Path> key) {
        Map<String, Object> all = new HashMap<>();
        all.put("micronaut.server.netty.max-header-size", MAX_HEADER_BYTES);
        all.put("micronaut.server.netty.max-initial-line-length", MAX_URL_BYTES);
        // A command's input is passed on as it comes. Every other body is buffered, and must be small.
        all.put("micronaut.server.max-request-size", CommandController.MAX_INPUT_BYTES);
        all.put("micronaut.server.max-request-buffer-size", MAX_BODY_BYTES);
        // Longer than the longest wait for a request.
        Stream.of("idle", "read-idle", "write-idle")
                .forEach(kind -> all.put("micronaut.server." + kind + "-timeout", "11m"));
        all.put("micronaut.netty.event-loops.default.num-threads", 2);
        all.put("micronaut.security.enabled", true);
        all.put("micronaut.security.reject-not-found", false);
        all.put("micronaut.security.endpoints.introspection.enabled", false);
        all.put("micronaut.security.basic-auth.enabled", false);

        all.put("jackson.serialization-inclusion", "ALWAYS");
        all.put("jackson.serialization.write-dates-as-timestamps", false);
        // A misspelt leaseSeconds must not mean the default.
        all.put("jackson.deserialization.fail-on-unknown-properties", true);
        all.put("jackson.deserialization.fail-on-trailing-tokens", true);
        all.put("jackson.deserialization.accept-float-as-int", false);
        all.put("jackson.mapper.allow-coercion-of-scalars", false);
        all.put("jackson.parser.strict-duplicate-detection", true);

        if (certificate.isPresent() || key.isPresent()) {
            all.put("micronaut.server.ssl.enabled", true);
            all.put("micronaut.server.ssl.key-store.certificate-path", pemFile(certificate, "PODPOOL_TLS_CERT"));
            all.put("micronaut.server.ssl.key-store.key-path", pemFile(key, "PODPOOL_TLS_KEY"));
        }
        return all;
    }

    private static String pemFile(Optional<Path> path, String variable) {
        return path.filter(Files::isReadable)
                .map(file -> "file:" + file.toAbsolutePath())
                .orElseThrow(() ->
                        new IllegalArgumentException("for HTTPS, " + variable + " must name a readable PEM file"));
    }
}
