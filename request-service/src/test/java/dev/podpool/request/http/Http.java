package dev.podpool.request.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Calls the API with one token, or with none if it is empty. Bodies are written with single quotes. */
record Http(URI url, String token) {
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Answer(int status, HttpHeaders headers, String body) {
        JsonNode json() {
            assertThat(status).as(body).isEqualTo(200);
            return parse(body);
        }

        String text(String pointer) {
            return json().at(pointer).asText();
        }

        List<JsonNode> lines() {
            assertThat(status).as(body).isEqualTo(200);
            return body.lines().filter(line -> !line.isEmpty()).map(Http::parse).toList();
        }

        /** Checks that this is a problem with that status, and returns its detail. */
        String problem(int expected) {
            assertThat(status).as(body).isEqualTo(expected);
            assertThat(headers.firstValue("Content-Type")).contains("application/problem+json");
            assertThat(parse(body).path("status").asInt()).isEqualTo(expected);
            return parse(body).path("detail").asText();
        }
    }

    static JsonNode parse(String json) {
        try {
            return new ObjectMapper().readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Http as(String otherToken) {
        return new Http(url, otherToken);
    }

    Answer get(String path) {
        return send(request(path)).join();
    }

    Answer delete(String path) {
        return send(request(path).DELETE()).join();
    }

    Answer post(String path, String json) {
        return send(request(path)
                        .header("Content-Type", "application/json")
                        .POST(BodyPublishers.ofString(json.replace('\'', '"'))))
                .join();
    }

    /** Asks for nodes and waits until they are there. */
    JsonNode fulfilled(String json) {
        JsonNode status = post("/v1/requests?wait=100", json).json();
        assertThat(status.path("state").asText()).as(status.toString()).isEqualTo("fulfilled");
        return status;
    }

    HttpRequest.Builder request(String path) {
        var request = HttpRequest.newBuilder(URI.create(url + path)).timeout(Duration.ofSeconds(60));
        return token.isEmpty() ? request : request.header("Authorization", "Bearer " + token);
    }

    static Answer call(HttpRequest.Builder request) {
        return send(request).join();
    }

    static CompletableFuture<Answer> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), BodyHandlers.ofString())
                .thenApply(response -> new Answer(response.statusCode(), response.headers(), response.body()));
    }
}
