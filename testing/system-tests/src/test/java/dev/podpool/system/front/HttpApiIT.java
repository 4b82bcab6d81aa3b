package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.api.UsageRow;
import dev.podpool.door.AllocatorLink;
import dev.podpool.kafka.Kafka;
import dev.podpool.request.history.KafkaLogReader;
import dev.podpool.request.usage.DailySums;
import dev.podpool.request.usage.UsageBooks;
import dev.podpool.request.usage.UsageQuery;
import dev.podpool.testbed.Cli;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What needs a real broker or cluster. The rules of the API are in request-service's own tests. */
class HttpApiIT {
    static final String CONFIG = """
            tenant-resource-limits: [{tenant-name: blue, max-servers: 5}, {tenant-name: red, max-servers: 5}]
            providers:
              - name: east
                driver: openshiftpods
                context: $CONTEXT
                max-pods: 2
                pools:
                  - name: $NAMESPACE
                    node-attributes: {zone: a}
                    labels:
                      - {name: fedora, spec: $INSTANT, shell-type: fish, python-path: /usr/bin/python3}
                      - {name: debian, spec: $INSTANT}
            """;

    static Doors doors;
    static Http admin;

    @BeforeAll
    static void start() {
        doors = new Doors(CONFIG, Map.of());
        admin = doors.admin;
    }

    @AfterEach
    void clear() {
        doors.clear();
    }

    @AfterAll
    static void stop() {
        doors.close();
    }

    @Test
    void aRequestGetsItsNodesInOrderAndGivesThemBack() {
        JsonNode status = admin.fulfilled("{'labels': ['fedora', 'debian'], 'leaseSeconds': 90}");
        String path = "/v1/requests/" + status.path("id").asText();

        JsonNode first = status.at("/nodes/0");
        assertThat(status.path("nodes").findValuesAsText("label")).containsExactly("fedora", "debian");
        assertThat(first.path("namespace").asText()).isEqualTo(doors.installation.namespace());
        assertThat(first.path("pod").asText()).contains(first.path("id").asText());
        assertThat(first.path("shellType").asText()).isEqualTo("fish");
        assertThat(first.path("pythonPath").asText()).isEqualTo("/usr/bin/python3");
        assertThat(first.at("/attributes/zone").asText()).isEqualTo("a");
        assertThat(first.has("credential")).isFalse();
        assertThat(admin.get(path).json()).isEqualTo(status);

        assertThat(admin.get("/metrics").body())
                .contains("podpool_tenant_used{resource=\"cores\",tenant=\"default\"} 4.0");
        assertThat(admin.delete(path).text("/state")).isEqualTo("released");
        assertThat(admin.get(path).text("/state")).isEqualTo("released");
        assertThat(admin.post(path + "/renew", "{}").problem(409)).contains("already released");
    }

    @Test
    void theHistoryTellsARequestsStoryAndItsCost() {
        Instant start = Instant.now();
        admin.fulfilled("{'id': 'story', 'labels': ['fedora'], 'tenant': 'green'}");
        admin.fulfilled("{'id': 'bystander', 'labels': ['debian'], 'tenant': 'grey'}");
        var followed = Http.send(admin.request("/v1/events?request=story&follow=true"));
        admin.delete("/v1/requests/story");

        List<JsonNode> events = get(followed).lines();
        assertThat(events.stream()
                        .map(event -> event.at("/request/state").asText())
                        .distinct())
                .containsSubsequence("launching", "fulfilled", "released");
        assertThat(events.stream()
                        .map(event -> event.at("/node/state").asText())
                        .distinct())
                .containsSubsequence("launching", "in-use", "deleting", "deleted");
        assertThat(events.toString()).doesNotContain("bystander");
        assertThat(admin.get("/v1/events?request=story").lines()).isEqualTo(events);
        assertThat(admin.get("/v1/events?since=" + start).body()).contains("story", "bystander");
        assertThat(admin.get("/v1/events?since=" + Instant.now().plusSeconds(60))
                        .lines())
                .isEmpty();

        JsonNode usage = admin.get("/v1/usage?since=" + start).json();
        assertThat(usage.findValuesAsText("tenant")).containsSubsequence("green", "grey");
        usage.forEach(row -> assertThat(row.path("coreHours").asDouble())
                .isPositive()
                .isCloseTo(2 * row.path("nodeHours").asDouble(), withinPercentage(0.01)));
    }

    @Test
    void zuulsIdsAreNotForTenants() {
        doors.blue
                .post("/v1/requests", "{'labels': ['fedora'], 'id': 'zuul:next'}")
                .problem(403);
    }

    @Test
    void anOperatorListsReleasesInBulkAndDrains() {
        doors.blue.fulfilled(
                "{'id': 'of-blue', 'labels': ['fedora'], 'metadata': {'repository': '=app'}, 'priority': 900}");
        String pod = doors.red
                .fulfilled("{'id': 'of-red', 'labels': ['debian']}")
                .at("/nodes/0/pod")
                .asText();
        doors.blue
                .post("/v1/requests", "{'id': 'behind', 'labels': ['fedora']}")
                .json();
        Cli cli = admin.cli();

        assertThat(cli.run("requests", "--tenant", "blue").text())
                .contains("of-blue", "900", "repository==app")
                .doesNotContain("of-red");
        assertThat(cli.run("nodes", "--label", "debian").text())
                .contains(pod, "red")
                .doesNotContain("of-blue");
        assertThat(cli.run("release", "--tenant", "blue", "--dry-run").text()).contains("of-blue", "behind");
        assertThat(cli.run("delete", "--provider", "east", "--dry-run").text()).contains(pod);
        assertThat(admin.get("/v1/requests").json()).hasSize(3);
        assertThat(cli.run("release", "--tenant", "blue").text()).contains("cancelled", "released");
        assertThat(cli.run("usage", "--by", "tenant,repository", "-o", "csv").text())
                .contains("blue,\"'=app\",1,");

        var drain = CompletableFuture.supplyAsync(() -> cli.run("drain", "east"));
        eventually().until(() -> cli.run("pools").text().contains("east (drained)"));
        assertThat(drain).isNotDone();
        assertThat(cli.run("delete", "--label", "debian", "--now").text()).contains("admin deleted it");
        assertThat(get(drain).text()).contains("is empty");
        assertThat(cli.run("drain", "--resume", "east").text()).contains("serves again");
        assertThat(cli.run("events").text()).contains("with east drained (by admin)", "(by the watched config)");
    }

    @Test
    void aDaysSumsAreStoredOnce() {
        admin.fulfilled("{'id': 'billed', 'labels': ['fedora'], 'tenant': 'billed'}");
        doors.clear();
        Instant midnight = Instant.now().truncatedTo(ChronoUnit.DAYS).plus(1, ChronoUnit.DAYS);
        Kafka kafka = doors.installation.kafka();

        try (var link = new AllocatorLink(kafka);
                var sums = new DailySums(kafka, link, () -> false)) {
            var books = new UsageBooks(KafkaLogReader.of(kafka), link.view());
            var query = UsageQuery.of(null, midnight, List.of("tenant"), null, midnight)
                    .only("billed", null);
            List<UsageRow> fromHistory = books.report(query);
            sums.sumUpTo(midnight);
            sums.sumUpTo(midnight);

            assertThat(books.unsummedDays(midnight)).isEmpty();
            assertThat(books.report(query)).hasSize(1).isEqualTo(fromHistory);
        }
    }

    @Test
    void probesNeedNoToken() {
        Http nobody = admin.as("");
        assertThat(nobody.get("/ready").body()).isEqualTo("OK");
        assertThat(nobody.get("/health").body()).isEqualTo("OK");
        assertThat(nobody.get("/metrics").body()).contains("podpool_allocator_active 1.0");
    }
}
