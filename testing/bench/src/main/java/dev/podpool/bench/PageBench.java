package dev.podpool.bench;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;

import dev.podpool.client.Commands;
import dev.podpool.client.RefusedException;
import dev.podpool.config.ConfigLoader;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.StatusAsked;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.request.RequestService;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Scratch;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What the status page's stream costs with a huge backlog: how soon it shows, and how much it slows a new request. */
final class PageBench {
    private static final int NODES = 10_000;
    private static final int BACKLOG = 100_000;
    private static final int PAGES = 8;
    private static final String TOKEN = "admin-token-for-the-bench";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI url;

    private PageBench(URI url) {
        this.url = url;
    }

    static void run(int repeats) throws IOException, InterruptedException {
        try (var folder = new Scratch();
                var broker = new EmbeddedBroker(folder.resolve("kafka"), 0);
                var service = RequestService.start(
                        new ServiceSettings(Map.of(
                                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS", broker.address(),
                                "PODPOOL_HTTP_PORT", "0",
                                "PODPOOL_STATE_DIR", folder.resolve("state").toString(),
                                "PODPOOL_SECRETS_DIR",
                                        folder.write("admin-token", TOKEN)
                                                .resolveSibling("")
                                                .toString())),
                        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT))) {
            eventually().until(service::ready);
            fill(Kafka.at(broker.address()));
            new PageBench(service.url()).measure(repeats);
        }
    }

    /** With no launcher, the first requests keep their nodes and the rest wait. */
    private static void fill(Kafka kafka) {
        var config = ConfigLoader.parse("""
                providers:
                  - {name: east, driver: openshiftpods, context: none, max-pods: %d,
                     pools: [{name: ci, labels: [{name: fedora, image: none}]}]}
                """.formatted(NODES)).config();
        try (var commands = new Commands(kafka);
                var producer = kafka.producer()) {
            RefusedException.unlessDone(get(commands.send(ConfigChanged.newBuilder()
                    .setReplaces(0)
                    .setSource(ConfigSource.APPLIED)
                    .setConfig(config)
                    .build())));
            for (int i = 0; i < NODES + BACKLOG; i++) {
                var request = NodesRequested.newBuilder()
                        .setId("job-" + i)
                        .setLabels(List.of("fedora"))
                        .setTenant("tenant-" + i % 100)
                        .setMetadata(Map.of("repository", "repo-" + i % 1000))
                        .build();
                var unused = producer.send(new ProducerRecord<>(kafka.name(Topic.REQUESTS), request.getId(), request));
            }
            producer.flush();
            eventually()
                    .ignoreExceptions()
                    .until(() -> get(commands.send(new StatusAsked("job-0"))).getStatus() != null);
        }
    }

    private void measure(int repeats) throws IOException, InterruptedException {
        eventually().until(() -> firstOverview("").contains("\"waiting\":" + BACKLOG));
        System.out.printf("| With %,d waiting and %,d nodes | ms |%n|---|---|%n", BACKLOG, NODES);
        for (String filter : List.of("", "repo-77", "job-109999")) {
            var millis = new Samples();
            for (int i = 0; i < 5 * repeats; i++) {
                long start = System.nanoTime();
                firstOverview(filter);
                millis.add(Samples.millisSince(start));
            }
            System.out.printf("| The page's first overview, filter \"%s\" | %s |%n", filter, millis.withSpread());
        }
        System.out.printf(
                "| A new request, no page open | %s |%n",
                newRequests(100 * repeats).withSpread());
        for (int i = 0; i < PAGES; i++) {
            var unused = http.sendAsync(call("/v1/overview?limit=25").build(), BodyHandlers.discarding());
        }
        System.out.printf(
                "| A new request, %d pages open | %s |%n",
                PAGES, newRequests(100 * repeats).withSpread());
    }

    private String firstOverview(String filter) throws IOException, InterruptedException {
        try (var lines = http.send(
                        call("/v1/overview?limit=25&filter=" + filter).build(), BodyHandlers.ofLines())
                .body()) {
            return lines.filter(line -> line.contains("\"current\":true"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private Samples newRequests(int count) throws IOException, InterruptedException {
        var millis = new Samples();
        for (int i = 0; i < count; i++) {
            var body = HttpRequest.BodyPublishers.ofString(
                    "{\"id\": \"" + UUID.randomUUID() + "\", \"labels\": [\"fedora\"]}");
            long start = System.nanoTime();
            var answer = http.send(
                    call("/v1/requests")
                            .header("Content-Type", "application/json")
                            .POST(body)
                            .build(),
                    BodyHandlers.ofString());
            if (answer.statusCode() != 200) {
                throw new IllegalStateException(answer.body());
            }
            millis.add(Samples.millisSince(start));
        }
        return millis;
    }

    private HttpRequest.Builder call(String path) {
        return HttpRequest.newBuilder(url.resolve(path)).header("Authorization", "Bearer " + TOKEN);
    }
}
