package dev.podpool.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;

/** One POST that waits for the outcome, on a connection for each request under way. */
public final class HttpRequester implements Requester {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Runnable::run)
            .build();
    private final URI url;
    private final String token;

    public HttpRequester(URI url, String token) {
        this.url = url;
        this.token = token;
    }

    @Override
    public CompletableFuture<Grant> request(String label) {
        return call("POST", "/v1/requests?wait=300", "{\"labels\": [\"" + label + "\"]}")
                .thenApply(status -> {
                    if (!status.path("state").asText().equals("fulfilled")) {
                        throw new IllegalStateException(status.toString());
                    }
                    return new Grant(
                            status.at("/nodes/0/id").asText(),
                            status.at("/nodes/0/pod")::asText,
                            () -> call(
                                    "DELETE",
                                    "/v1/requests/" + status.path("id").asText(),
                                    ""));
                });
    }

    /** Fails unless the answer is a success. */
    public CompletableFuture<JsonNode> call(String method, String path, String body) {
        var request = HttpRequest.newBuilder(url.resolve(path))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> {
                    if (response.statusCode() >= 300) {
                        throw new IllegalStateException(response.body());
                    }
                    return parse(response.body());
                });
    }

    public static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {}
}
