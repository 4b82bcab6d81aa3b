package dev.podpool.request.http;

import dev.podpool.request.access.JwtCallers;
import dev.podpool.request.access.StaticTokens;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micronaut.context.ApplicationContext;
import io.micronaut.http.annotation.Controller;
import io.micronaut.inject.qualifiers.Qualifiers;
import io.micronaut.runtime.server.EmbeddedServer;
import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.enums.SecuritySchemeType;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.security.SecurityScheme;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The Micronaut server. It starts in two steps, because the first is slow and needs no Kafka. */
@OpenAPIDefinition(
        info =
                @Info(
                        title = "podpool",
                        version = "1",
                        description = "Ready pods for CI systems. Errors are application/problem+json (RFC 9457)."),
        security = @SecurityRequirement(name = "token"))
@SecurityScheme(name = "token", type = SecuritySchemeType.HTTP, scheme = "bearer")
public final class HttpApi implements AutoCloseable {
    public static final int DEFAULT_PORT = 8005;
    static final int MAX_BODY_BYTES = 256 << 10;

    private static final String CERTIFICATE = "PODPOOL_TLS_CERT";
    private static final String KEY = "PODPOOL_TLS_KEY";

    /** What {@code /ready}, {@code /health} and {@code /metrics} report on. */
    public record Vitals(Service service, Supplier<String> metrics) {}

    private final Settings settings;
    private final ApplicationContext context;
    private final EmbeddedServer server;

    public HttpApi(Settings settings, StaticTokens tokens, MeterRegistry registry) {
        this.settings = settings;
        context = ApplicationContext.builder()
                .banner(false)
                .deduceEnvironment(false)
                .environmentPropertySource(false)
                .enableDefaultPropertySources(false)
                .properties(properties(settings))
                .singletons(settings, tokens, registry)
                .start();
        server = context.getBean(EmbeddedServer.class);
    }

    /** Opens the port. Controllers can have each of the {@code parts} injected. */
    public URI serve(Object... parts) {
        Stream.of(parts).forEach(context::registerSingleton);
        // Left to the first call, this would happen on an event loop.
        context.getBeanDefinitions(Qualifiers.byStereotype(Controller.class)).forEach(context::getBean);
        try {
            server.start();
        } catch (RuntimeException e) {
            Throwable cause = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .reduce(e, (outer, inner) -> inner);
            throw new IllegalStateException(
                    "cannot serve on %s:%d: %s"
                            .formatted(settings.host(), settings.port(DEFAULT_PORT), cause.getMessage()),
                    e);
        }
        String host = settings.host().matches("0\\.0\\.0\\.0|::") ? "127.0.0.1" : settings.host();
        return URI.create("%s://%s:%d"
                .formatted(server.getScheme(), host.contains(":") ? "[" + host + "]" : host, server.getPort()));
    }

    private static Map<String, Object> properties(Settings settings) {
        Map<String, Object> all = new HashMap<>(JwtCallers.properties(settings));
        all.put("micronaut.server.host", settings.host());
        all.put("micronaut.server.port", settings.port(DEFAULT_PORT));
        all.put("micronaut.server.max-request-size", MAX_BODY_BYTES);
        // Longer than the longest wait for a request.
        Stream.of("idle", "read-idle", "write-idle")
                .forEach(kind -> all.put("micronaut.server." + kind + "-timeout", "11m"));
        all.put("micronaut.server.netty.parent.shutdown-quiet-period", "0s");
        all.put("micronaut.netty.event-loops.default.shutdown-quiet-period", "0s");
        all.put("micronaut.netty.event-loops.default.num-threads", 2);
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

        if (settings.get(CERTIFICATE).or(() -> settings.get(KEY)).isPresent()) {
            all.put("micronaut.server.ssl.enabled", true);
            all.put("micronaut.server.ssl.port", settings.port(DEFAULT_PORT));
            all.put("micronaut.server.ssl.key-store.certificate-path", pemFile(settings, CERTIFICATE));
            all.put("micronaut.server.ssl.key-store.key-path", pemFile(settings, KEY));
        }
        return all;
    }

    private static String pemFile(Settings settings, String name) {
        return settings.get(name)
                .map(Path::of)
                .filter(Files::isReadable)
                .map(file -> "file:" + file.toAbsolutePath())
                .orElseThrow(
                        () -> new IllegalArgumentException("for HTTPS, " + name + " must name a readable PEM file"));
    }

    @Override
    public void close() {
        if (server.isRunning()) {
            server.stop();
        }
        context.close();
    }
}
