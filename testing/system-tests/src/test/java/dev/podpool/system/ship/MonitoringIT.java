package dev.podpool.system.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.podpool.client.PodpoolClient;
import dev.podpool.events.RequestStatus;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The dashboards and alerts of {@code deploy/monitoring}, against a real Prometheus. */
class MonitoringIT {
    private static final Path MONITORING = Programs.home().resolve("deploy/monitoring");
    private static final ObjectMapper YAML = new YAMLMapper();
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The load leaves these at 0. Every other query must show more. */
    private static final Pattern AT_REST =
            Pattern.compile("doctor_findings|nodes_stuck|zuul_leading|allocator_rejected|calls_in_flight");

    private static final String CONFIG = """
            labels:
              - {name: warm, min-ready: 1}
            providers:
              - name: main
                driver: openshiftpods
                context: $CONTEXT
                max-pods: 4
                launch-retries: 0
                pools:
                  - name: $NAMESPACE
                    max-cores: 1
                    labels:
                      - {name: small, image: $IMAGE, image-pull: Never, cpu: 0.01}
                      - {name: broken, image: localhost/missing, image-pull: Never, cpu: 0.01}
              - name: spare
                driver: openshiftpods
                context: $CONTEXT
                pools:
                  - name: $NAMESPACE
                    labels:
                      - {name: warm, image: $IMAGE, image-pull: Never, cpu: 0.01}
            """;

    private final HttpClient http = HttpClient.newHttpClient();
    private final String address = "127.0.0.1:" + EmbeddedBroker.freePort();

    @Test
    void everyAlertPassesItsTestAndHasARunbookEntry() throws IOException {
        Path tests = MONITORING.resolve("alerts-test.yaml");
        assertThat(Programs.run(
                        Programs.withTools(List.of("prometheus"), "promtool", "test", "rules", tests.toString())))
                .contains("SUCCESS");

        List<String> tested = YAML.readTree(tests.toFile()).findParents("exp_alerts").stream()
                .map(test -> test.get("alertname").asText())
                .toList();
        String runbook = Files.readString(Programs.home().resolve("docs/operations.md"));
        assertThat(alerts().findParents("alert")).isNotEmpty().allSatisfy(alert -> {
            String name = alert.get("alert").asText();
            assertThat(tested).contains(name);
            assertThat(alert.at("/annotations/runbook").asText())
                    .isEqualTo("docs/operations.md#" + name.toLowerCase(Locale.ROOT));
            assertThat(runbook).contains("\n### " + name + "\n");
        });
    }

    @Test
    void underLoadEveryPanelHasDataAndEveryAlertItsMetrics() throws Exception {
        Set<String> unanswered = new HashSet<>(panelQueries());
        assertThat(unanswered).hasSizeGreaterThan(30);

        try (var folder = new Scratch();
                var podpool = Installation.start(CONFIG);
                var prometheus = scrape(podpool, folder)) {
            var room = new Semaphore(8);
            var jobs = new AtomicInteger();
            Installation.eventually()
                    .ignoreException(ConnectException.class)
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(() -> {
                        while (room.tryAcquire()) {
                            var unused = job(podpool.client(), jobs.getAndIncrement())
                                    .thenRun(room::release);
                        }
                        Cli.of(podpool).run("pools").text();
                        for (String query : List.copyOf(unanswered)) {
                            if (hasData(query)) {
                                unanswered.remove(query);
                            }
                        }
                        assertThat(unanswered).as("queries without data").isEmpty();
                    });

            assertThat(values("podpool_capacity_limit{name='main', resource='pods'}"))
                    .containsExactly(4.0);
            assertThat(values("max_over_time(podpool_capacity_used{name='main', resource='pods'}[5m])"))
                    .containsExactly(4.0);
            for (String expression : alerts().findValuesAsText("expr")) {
                for (String metric : Pattern.compile("podpool_\\w+")
                        .matcher(expression)
                        .results()
                        .map(MatchResult::group)
                        .toList()) {
                    assertThat(values(metric)).as(metric).isNotEmpty();
                }
            }
            assertThat(prometheus.alive()).isTrue();
        }
    }

    private static JsonNode alerts() throws IOException {
        return YAML.readTree(MONITORING.resolve("alerts.yaml").toFile());
    }

    /** As Grafana would send them, but without the fallback that would hide a misspelt metric. */
    private static List<String> panelQueries() throws IOException {
        List<String> queries = new ArrayList<>();
        try (var dashboards = Files.newDirectoryStream(MONITORING.resolve("dashboards"))) {
            for (Path dashboard : dashboards) {
                queries.addAll(JSON.readTree(dashboard.toFile()).findValuesAsText("expr"));
            }
        }
        return queries.stream()
                .map(query ->
                        query.replaceAll("\\$__(rate_interval|range)", "1m").replace(" or vector(0)", ""))
                .toList();
    }

    private Child scrape(Installation podpool, Scratch folder) {
        Path config = folder.write(
                "prometheus.yaml", """
                global: {scrape_interval: 1s}
                scrape_configs:
                  - job_name: any
                    static_configs: [{targets: ["%s"]}]
                """.formatted(podpool.standalone().url().getAuthority()));
        return new Child(
                Programs.withTools(
                        List.of("prometheus"),
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=" + address),
                Map.of(),
                folder.resolve("log"));
    }

    /** Holds its node for a second. One job in four asks for an image that is missing. */
    private static CompletableFuture<RequestStatus> job(PodpoolClient client, int number) {
        var request = PodpoolClient.nodes(number % 4 == 3 ? "broken" : "small").setTenant("team-" + number % 3);
        return client.request(request.build())
                .thenComposeAsync(
                        status -> client.release(status.getId()),
                        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
    }

    private boolean hasData(String query) throws IOException, InterruptedException {
        return values(query).stream()
                .anyMatch(value ->
                        value > 0 || (value == 0 && AT_REST.matcher(query).find()));
    }

    private List<Double> values(String query) throws IOException, InterruptedException {
        var url = URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        var answer = http.send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as("%s: %s", query, answer.body()).isEqualTo(200);
        return JSON.readTree(answer.body()).findValues("value").stream()
                .map(sample -> sample.get(1).asDouble(Double.NaN))
                .toList();
    }
}
