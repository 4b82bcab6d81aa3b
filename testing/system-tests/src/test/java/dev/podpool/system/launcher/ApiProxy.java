package dev.podpool.system.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.podpool.testbed.Cluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands on loopback in front of a real API server, to count calls and to inject faults. */
final class ApiProxy implements AutoCloseable {
    /** Answers a call, or passes it on with {@link Call#forward}. */
    interface Handler {
        void handle(Call call) throws IOException, InterruptedException;
    }

    /** Each call's method and path, as in {@code POST /api/v1/namespaces}. A watch has the method WATCH. */
    final List<String> calls = new CopyOnWriteArrayList<>();

    volatile Handler handler = Call::forward;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<HttpExchange> watches = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private final HttpClient client;
    private final URI upstream;

    ApiProxy(Cluster cluster) {
        Config admin = cluster.admin().getConfiguration();
        upstream = URI.create(admin.getMasterUrl());
        try {
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .sslContext(SSLUtils.sslContext(null, SSLUtils.trustManagers(admin)))
                    .build();
            server =
                    HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    long count(String method, String resource) {
        return calls.stream()
                .filter(call -> call.startsWith(method + " ") && call.contains("/" + resource))
                .count();
    }

    /** Ends every open watch. */
    void cutWatches() {
        watches.forEach(HttpExchange::close);
        watches.clear();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            if ("websocket".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Upgrade"))) {
                // A client that is answered so watches over plain HTTP.
                exchange.getResponseHeaders().set("Connection", "close");
                exchange.sendResponseHeaders(200, -1);
                return;
            }
            var call = new Call(exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            calls.add(call.method + " " + call.path);
            handler.handle(call);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    final class Call {
        final String method;
        final String path;
        final String body;
        private final HttpExchange exchange;

        private Call(HttpExchange exchange, String body) {
            this.exchange = exchange;
            this.body = body;
            path = exchange.getRequestURI().getPath();
            method = exchange.getRequestURI().toString().contains("watch=true") ? "WATCH" : exchange.getRequestMethod();
        }

        boolean is(String wanted, String resource) {
            return method.equals(wanted) && path.endsWith("/" + resource);
        }

        /** Passes the call on, and keeps the answer from the caller. */
        HttpResponse<InputStream> send() throws IOException, InterruptedException {
            var request = HttpRequest.newBuilder(upstream.resolve(exchange.getRequestURI()))
                    .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofString(body));
            for (String header : List.of("Authorization", "Content-Type")) {
                exchange.getRequestHeaders()
                        .getOrDefault(header, List.of())
                        .forEach(value -> request.header(header, value));
            }
            return client.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
        }

        void forward() throws IOException, InterruptedException {
            HttpResponse<InputStream> response = send();
            try (InputStream answer = response.body()) {
                begin(response.statusCode());
                var buffer = new byte[8192];
                for (int length = answer.read(buffer); length >= 0; length = answer.read(buffer)) {
                    exchange.getResponseBody().write(buffer, 0, length);
                    exchange.getResponseBody().flush();
                }
            }
        }

        void refuse(int code, String message) throws IOException {
            answer(code, status(code, message));
        }

        void throttle(int seconds) throws IOException {
            exchange.getResponseHeaders().set("Retry-After", String.valueOf(seconds));
            refuse(429, "Too many requests, please try again later.");
        }

        void answer(int code, Object json) throws IOException {
            begin(code);
            write(json);
        }

        void begin(int code) throws IOException {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(code, 0);
            exchange.getResponseBody().flush();
            if (method.equals("WATCH")) {
                watches.add(exchange);
            }
        }

        void write(Object json) {
            try {
                exchange.getResponseBody().write((Serialization.asJson(json) + "\n").getBytes(UTF_8));
                exchange.getResponseBody().flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static Map<String, Object> status(int code, String message) {
        return Map.of("apiVersion", "v1", "kind", "Status", "status", "Failure", "code", code, "message", message);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
