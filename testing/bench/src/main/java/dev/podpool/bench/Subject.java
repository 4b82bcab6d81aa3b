package dev.podpool.bench;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.client.PodpoolClient;
import dev.podpool.kafka.Kafka;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.HttpRequester;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Requester;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.TlsZooKeeper;
import dev.podpool.testbed.ZuulRequester;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is measured: {@code podpool standalone} as a process of its own, with default settings. */
final class Subject implements AutoCloseable {
    final Kafka kafka;
    final double secondsToReady;

    private final Cluster cluster;
    private final Scratch folder = new Scratch();
    private final Map<String, String> namespaces = new TreeMap<>();
    private final @Nullable TlsZooKeeper zooKeeper;
    private final URI url = URI.create("http://127.0.0.1:" + EmbeddedBroker.freePort());
    private final HttpClient http = HttpClient.newHttpClient();
    private final Child process;

    Subject(Cluster cluster, boolean withZuul) {
        this(cluster, withZuul, Map.of());
    }

    Subject(Cluster cluster, boolean withZuul, Map<String, String> settings) {
        var environment = new TreeMap<>(settings);
        environment.put("KUBECONFIG", cluster.kubeconfig().toString());
        this.cluster = cluster;
        zooKeeper = withZuul ? TlsZooKeeper.start() : null;
        Stream.of("open", "ten", "five").forEach(pool -> namespaces.put(pool, cluster.newNamespace("bench-" + pool)));
        Path config = configure(Map.of(), 0);
        int kafkaPort = EmbeddedBroker.freePort();
        kafka = Kafka.at("127.0.0.1:" + kafkaPort);
        Programs.prepare();
        long began = System.nanoTime();
        process = Child.podpool(
                environment,
                Programs.home().resolve("testing/system-tests/target/bench.log"),
                "standalone",
                "-c",
                config.toString(),
                "--data",
                folder.resolve("data").toString(),
                "--port",
                String.valueOf(url.getPort()),
                "--kafka-port",
                String.valueOf(kafkaPort));
        eventually()
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptions()
                .until(() -> get("/ready").statusCode() == 200);
        secondsToReady = Samples.millisSince(began) / 1000;
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return http.send(HttpRequest.newBuilder(url.resolve(path)).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Saves a config with these {@code min-ready} values, and with more labels than the scenarios need. */
    Path configure(Map<String, Integer> minReady, int moreLabels) {
        String warm = minReady.entrySet().stream()
                .map(label -> "{name: %s, min-ready: %d}".formatted(label.getKey(), label.getValue()))
                .collect(Collectors.joining(", "));
        String more = IntStream.range(0, moreLabels)
                .mapToObj(i -> "    - {<<: *real, name: more-%d, cpu: 1, memory: %d, env: [{name: N, value: '%d'}]}\n"
                        .formatted(i, 100 + i, i))
                .collect(Collectors.joining());
        return folder.write(
                "nodepool.yaml",
                """
                %s
                labels: [%s]
                providers:
                - name: bench
                  driver: openshiftpods
                  context: %s
                  pools:
                  - name: %s
                    max-pods: 5
                    labels:
                    - &real {name: five, image: "%s", image-pull: Never}
                  - name: %s
                    max-pods: 10
                    labels:
                    - &instant {<<: *real, name: ten, scheduler-name: instant}
                  - name: %s
                    labels:
                    - {<<: *real, name: real}
                    - {<<: *real, name: warm}
                    - {<<: *instant, name: instant}
                    - {<<: *instant, name: warm-instant}
                """.formatted(
                                        zooKeeper == null ? "" : zooKeeper.yaml(""),
                                        warm,
                                        cluster.context(),
                                        namespaces.get("five"),
                                        cluster.image(),
                                        namespaces.get("ten"),
                                        namespaces.get("open"))
                        + more);
    }

    /** Sets {@code min-ready} for a scenario, and waits until its warm nodes are ready and no others are left. */
    void prepare(Scenario scenario) {
        int warm = Map.of("warm", 5, "warm-instant", 45).getOrDefault(scenario.label(), 0);
        configure(Map.of(scenario.label(), warm), 0);
        eventually().pollInterval(Duration.ofMillis(300)).until(() -> {
            var states = HttpRequester.parse(http.send(
                                    HttpRequest.newBuilder(url.resolve("/v1/nodes"))
                                            .header("Authorization", "Bearer " + token())
                                            .build(),
                                    HttpResponse.BodyHandlers.ofString())
                            .body())
                    .findValuesAsText("state");
            return states.equals(Collections.nCopies(warm, "ready"));
        });
    }

    String namespaceOf(Scenario scenario) {
        return namespaces.getOrDefault(scenario.label(), Objects.requireNonNull(namespaces.get("open")));
    }

    Requester open(String door) throws IOException, GeneralSecurityException {
        return switch (door) {
            case "kafka" -> new KafkaRequester(new PodpoolClient(kafka));
            case "http" -> new HttpRequester(url, token());
            case "zuul" -> {
                TlsZooKeeper server = Objects.requireNonNull(zooKeeper);
                yield new ZuulRequester(server.address(), server.cert(), server.key(), server.ca());
            }
            default -> new FloorRequester(cluster);
        };
    }

    URI url() {
        return url;
    }

    /** Returns the tenant's token, once that works. */
    String addTenant(String name) throws IOException {
        String token = UUID.randomUUID().toString();
        Files.writeString(
                folder.resolve("data/tokens"),
                token + " tenant " + name + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        eventually().ignoreExceptions().until(() -> new HttpRequester(url, token)
                .call("GET", "/v1/pools", "")
                .join()
                .isArray());
        return token;
    }

    /** Kafka's index files are sparse, so this asks for the blocks. */
    long dataMegabytes() {
        return Long.parseLong(Programs.run(List.of(
                        "sh",
                        "-c",
                        "du -sm \"$0\" 2>/dev/null | cut -f1",
                        folder.resolve("data").toString()))
                .strip());
    }

    private String token() throws IOException {
        return Files.readString(folder.resolve("data/admin-token")).strip();
    }

    /** Runs a client command against it, and returns how many seconds that took. */
    double time(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "env",
                "PODPOOL_URL=" + url,
                "PODPOOL_TOKEN=" + token(),
                Programs.home().resolve("podpool").toString()));
        command.addAll(List.of(arguments));
        long began = System.nanoTime();
        Programs.run(command);
        return Samples.millisSince(began) / 1000;
    }

    double cpuSeconds() {
        return ProcessHandle.of(process.pid())
                        .flatMap(handle -> handle.info().totalCpuDuration())
                        .orElseThrow()
                        .toMillis()
                / 1000.0;
    }

    long residentMegabytes() {
        return process.residentMegabytes();
    }

    @Override
    public void close() {
        process.close();
        if (zooKeeper != null) {
            zooKeeper.close();
        }
        folder.close();
    }
}
