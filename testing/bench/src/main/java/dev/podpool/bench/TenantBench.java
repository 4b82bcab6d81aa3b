package dev.podpool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.HttpRequester;
import dev.podpool.testbed.Requester;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Times one tenant's pods while another does its worst to the same {@code standalone}, which has the heap that the Helm
 * chart gives. The noisy tenant's clients ignore {@code Retry-After}, and what they have piled up stays for the next load.
 */
final class TenantBench {
    private static final double WORST_RATIO = 2;
    private static final int PHASE_SECONDS = 10;

    /** The clients share the server's cores. Without a pause they would take them all, even to be refused. */
    private static final int CALLS_PER_SECOND = 1_000;

    private static final String LONG_METADATA = IntStream.range(0, 64)
            .mapToObj(i -> "\"key-%d\": \"%s\"".formatted(i, "x".repeat(1024)))
            .collect(Collectors.joining(", ", "{", "}"));

    /** @param body empty for a GET */
    private record Call(String path, String body) {}

    private record Load(String name, int clients, boolean hangsUp, IntFunction<Call> calls) {}

    private static final List<Load> LOADS = List.of(
            new Load(
                    "Waiters that name made-up providers",
                    64,
                    false,
                    i -> ask("\"id\": \"w%d\", \"labels\": [\"ten\"], \"provider\": \"p%d\"".formatted(i, i))),
            new Load(
                    "Explanations", 200, false, i -> new Call("/v1/requests/w" + (100 + i % 400) + "/explanation", "")),
            new Load("Long polls that are closed", 64, true, i -> new Call("/v1/requests/w100?wait=600", "")),
            new Load(
                    "Listings, pages and reports",
                    64,
                    false,
                    i -> new Call(
                            List.of(
                                            "/v1/requests",
                                            "/request-list",
                                            "/v1/overview?limit=5000",
                                            "/v1/events",
                                            "/v1/usage")
                                    .get(i % 5),
                            "")),
            new Load(
                    "Large requests that wait, or fail at once",
                    16,
                    false,
                    i -> ask("\"labels\": [\"%s\"], \"metadata\": %s"
                            .formatted(i % 2 == 0 ? "ten" : "none", LONG_METADATA))));

    private final URI url;
    private final String token;
    private final Map<String, Integer> answers = new ConcurrentSkipListMap<>();

    private TenantBench(URI url, String token) {
        this.url = url;
        this.token = token;
    }

    private static Call ask(String fields) {
        return new Call("/v1/requests", "{" + fields + "}");
    }

    static void run(Cluster cluster, int repeats) throws IOException, InterruptedException {
        try (var subject = new Subject(cluster, false, Map.of("PODPOOL_JAVA_OPTS", "-Xmx512m"));
                var quiet = new HttpRequester(subject.url(), subject.addTenant("quiet"))) {
            var noisy = new TenantBench(subject.url(), subject.addTenant("noisy"));
            Duration phase = Duration.ofSeconds((long) PHASE_SECONDS * repeats);
            var unusedWarmUp = waits(quiet, phase);
            double usual = waits(quiet, phase).median();
            double worst = usual;
            System.out.println(
                    "| The other tenant sends | Median wait, ms | p95 | Its answers | Data folder, MB |\n|---|---|---|---|---|");
            System.out.printf("| Nothing | %s | | | %d |%n", Samples.format(usual), subject.dataMegabytes());
            for (Load load : LOADS) {
                ExecutorService clients = noisy.begin(load);
                Samples waits;
                try {
                    waits = waits(quiet, phase);
                } finally {
                    clients.shutdownNow();
                    clients.awaitTermination(1, TimeUnit.MINUTES);
                }
                worst = Math.max(worst, waits.median());
                System.out.printf(
                        "| %s | %s | %s | %s | %d |%n",
                        load.name(),
                        Samples.format(waits.median()),
                        Samples.format(waits.percentile(95)),
                        noisy.answers,
                        subject.dataMegabytes());
            }
            if (worst > WORST_RATIO * usual) {
                throw new IllegalStateException(
                        "the wait grew to %s times its usual".formatted(Samples.format(worst / usual)));
            }
        }
    }

    private static Samples waits(Requester quiet, Duration period) throws InterruptedException {
        var waits = new Samples();
        for (long end = System.nanoTime() + period.toNanos(); System.nanoTime() < end; ) {
            long began = System.nanoTime();
            Requester.Grant grant = quiet.request("instant").join();
            waits.add(Samples.millisSince(began));
            grant.release().get().join();
            Thread.sleep(200);
        }
        return waits;
    }

    private ExecutorService begin(Load load) {
        answers.clear();
        var sent = new AtomicInteger();
        ExecutorService clients = Executors.newFixedThreadPool(load.clients());
        for (int client = 0; client < load.clients(); client++) {
            clients.execute(() -> {
                try {
                    while (true) {
                        answers.merge(
                                send(load.calls().apply(sent.incrementAndGet()), load.hangsUp()), 1, Integer::sum);
                        Thread.sleep(1000L * load.clients() / CALLS_PER_SECOND);
                    }
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            });
        }
        return clients;
    }

    /** Returns the status. It reads at most a megabyte of the answer, as a client that loses interest does. */
    private String send(Call call, boolean hangUp) {
        String request =
                "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                        .formatted(
                                call.body().isEmpty() ? "GET" : "POST",
                                call.path(),
                                token,
                                call.body().length(),
                                call.body());
        try (var socket = new Socket(url.getHost(), url.getPort())) {
            socket.setSoTimeout(hangUp ? 20 : 3_000);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            InputStream answer = socket.getInputStream();
            String status = new String(answer.readNBytes("HTTP/1.1 200".length()), UTF_8).replaceFirst(".* ", "");
            answer.readNBytes(1 << 20);
            return status;
        } catch (IOException e) {
            return "hung up";
        }
    }
}
