package dev.podpool.server.standalone;

import dev.podpool.runtime.ServiceSettings;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Command;

/** Serves one request in a throw-away installation. The start script archives the classes that this loads. */
@Command(description = "Make the servers start faster with this Java. Run it once after each upgrade.")
public final class PrepareCommand implements Callable<Integer> {
    private static final String CONFIG = """
            providers:
              - {name: none, driver: openshiftpods, context: none, pools: [{name: none, labels: [{name: none, image: none}]}]}
            """;

    /** Nothing can listen on port 0, so no cluster is called. */
    private static final String KUBECONFIG = """
            clusters: [{name: none, cluster: {server: "https://127.0.0.1:0"}}]
            users: [{name: none, user: {token: none}}]
            contexts: [{name: none, context: {cluster: none, user: none}}]
            """;

    @Override
    public Integer call() throws IOException, InterruptedException {
        System.setProperty("PODPOOL_LOG_LEVEL", "ERROR");
        System.setProperty("PODPOOL_LIBRARY_LOG_LEVEL", "OFF");
        Path folder = Files.createTempDirectory("podpool-");
        var settings = new ServiceSettings(Map.of(
                "PODPOOL_HTTP_PORT", "0",
                "PODPOOL_CONFIG",
                        Files.writeString(folder.resolve("config"), CONFIG).toString(),
                "KUBECONFIG",
                        Files.writeString(folder.resolve("kubeconfig"), KUBECONFIG)
                                .toString()));
        try (var standalone = Standalone.start(settings, folder.resolve("data"), 0)) {
            var request = HttpRequest.newBuilder(standalone.url().resolve("/v1/requests?wait=2"))
                    .header(
                            "Authorization",
                            "Bearer "
                                    + Files.readString(standalone.adminTokenFile())
                                            .strip())
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"labels\": [\"none\"]}"));
            var answer = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (answer.statusCode() != 200) {
                throw new IllegalStateException("the trial request failed: " + answer.body());
            }
            return 0;
        } finally {
            Utils.delete(folder.toFile());
        }
    }
}
