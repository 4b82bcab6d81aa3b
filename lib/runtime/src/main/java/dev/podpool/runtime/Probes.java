package dev.podpool.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Adds {@code /ready}, {@code /health} and {@code /metrics} to a service that has no HTTP API of its own. */
public final class Probes implements Service {
    private final Service service;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    public Probes(Service service, Supplier<String> metrics, String host, int port) {
        this.service = service;
        try {
            server = HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException e) {
            service.close();
            throw new UncheckedIOException("cannot listen on " + host + ":" + port + ": " + e.getMessage(), e);
        }
        server.createContext("/ready", exchange -> answer(exchange, service.ready()));
        server.createContext("/health", exchange -> answer(exchange, service.healthy()));
        server.createContext("/metrics", exchange -> answer(exchange, 200, metrics.get()));
        server.setExecutor(threads);
        server.start();
    }

    private static void answer(HttpExchange exchange, boolean well) throws IOException {
        answer(exchange, well ? 200 : 503, well ? "OK" : "Unavailable");
    }

    private static void answer(HttpExchange exchange, int status, String text) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(text.getBytes(UTF_8));
        }
    }

    @Override
    public boolean ready() {
        return service.ready();
    }

    @Override
    public boolean healthy() {
        return service.healthy();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
        service.close();
    }
}
