package dev.podpool.testbed.ci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One call that a stand-in has received. */
public final class StandInCall {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpExchange exchange;
    private final String body;
    private Matcher route = Pattern.compile("").matcher("");

    StandInCall(HttpExchange exchange) throws IOException {
        this.exchange = exchange;
        body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    }

    /** Whether the method and path match a pattern, whose groups {@link #part} then gives. */
    boolean is(String pattern) {
        route = Pattern.compile(pattern).matcher(toString());
        return route.matches();
    }

    String part(int group) {
        return route.group(group);
    }

    String header(String name) {
        return String.join(",", exchange.getRequestHeaders().getOrDefault(name, List.of()));
    }

    String parameter(String name) {
        return Stream.of(String.valueOf(exchange.getRequestURI().getQuery()).split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> pair.substring(name.length() + 1))
                .findFirst()
                .orElse("");
    }

    JsonNode json() throws IOException {
        return JSON.readTree(body);
    }

    /** Like GitHub's service, it starts a JSON body with a byte order mark. */
    void answer(int status, Object json) throws IOException {
        answerText(status, "\uFEFF" + JSON.writeValueAsString(json));
    }

    void refuse(int status, String exception) throws IOException {
        answer(status, Map.of("typeName", "GitHub.Actions." + exception + ", GitHub.Actions", "message", exception));
    }

    public void answerText(int status, String text, String... headers) throws IOException {
        for (int i = 0; i < headers.length; i += 2) {
            exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
        }
        byte[] bytes = text.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    @Override
    public String toString() {
        return exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    }
}
