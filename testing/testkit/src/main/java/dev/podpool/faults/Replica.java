package dev.podpool.faults;

import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Scratch;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** One process of a service. */
public record Replica(String name, Child process, int port) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static Replica start(String name, Map<String, String> shared, Scratch folder, Path logs, String... command) {
        int port = EmbeddedBroker.freePort();
        Map<String, String> environment = new HashMap<>(shared);
        environment.put("PODPOOL_HTTP_PORT", String.valueOf(port));

        environment.put("PODPOOL_STATE_DIR", folder.resolve(name).toString());
        return new Replica(name, Child.podpool(environment, logs.resolve(name + ".log"), command), port);
    }

    boolean ready() {
        return get("/ready").isPresent();
    }

    public String metrics() {
        return get("/metrics").orElse("");
    }

    boolean decides() {
        return metrics().lines().anyMatch("podpool_allocator_active 1.0"::equals);
    }

    private Optional<String> get(String path) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(5))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .handle((response, failure) -> Optional.ofNullable(response)
                        .filter(it -> it.statusCode() == 200)
                        .map(HttpResponse::body))
                .join();
    }
}
