package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

        assertThat(admin.post(path + "/renew", "{'leaseSeconds': 300}").text("/leaseSeconds"))
                .isEqualTo("300");
        assertThat(get(Http.send(admin.request(path + "/renew").POST(BodyPublishers.noBody())))
                        .text("/leaseSeconds"))
                .isEqualTo("300");
        assertThat(admin.delete(path).text("/state")).isEqualTo("released");
        assertThat(admin.get(path).text("/state")).isEqualTo("released");
        assertThat(admin.post(path + "/renew", "{}").problem(409)).contains("already released");
    }

    @Test
    void aLongPollEndsWhenAReleaseMakesRoom() {
        admin.fulfilled("{'id': 'full', 'labels': ['fedora', 'fedora']}");
        admin.post("/v1/requests", "{'id': 'early', 'labels': ['fedora', 'fedora']}");
        admin.post("/v1/requests", "{'id': 'late', 'labels': ['fedora', 'fedora']}");
        assertThat(admin.get("/v1/requests/late?wait=1").text("/reason")).contains("max-pods", "2 of 2");
        assertThat(admin.get("/v1/requests/late/explanation").text("/placeInLine"))
                .isEqualTo("2");
        assertThat(admin.get("/metrics").body())
                .contains(
                        "podpool_requests_waiting{limit=\"max-pods\",scope=\"provider\",tenant=\"default\"} 2.0",
                        "podpool_capacity_limit{name=\"east\",resource=\"pods\",scope=\"provider\"} 2.0",
                        "podpool_capacity_used{name=\"east\",resource=\"pods\",scope=\"provider\"} 2.0",
                        "podpool_tenant_used{resource=\"cores\",tenant=\"default\"} 4.0",
                        "podpool_request_wait_seconds_bucket{label=\"fedora\"",
                        "podpool_node_launch_seconds_bucket{label=\"fedora\"");

        admin.post("/v1/requests/late/priority", "{'priority': 100}").json();
        var poll = Http.send(admin.request("/v1/requests/late?wait=100"));
        admin.delete("/v1/requests/full");

        assertThat(get(poll).text("/state")).isEqualTo("fulfilled");
        assertThat(admin.delete("/v1/requests/early").text("/state")).isEqualTo("cancelled");
    }

    @Test
    void aRepeatChangesNothingAndAReusedIdIsAConflict() {
        JsonNode first = admin.fulfilled("{'id': 'twice', 'labels': ['fedora']}");

        assertThat(admin.fulfilled("{'id': 'twice', 'labels': ['fedora']}")).isEqualTo(first);
        assertThat(admin.post("/v1/requests", "{'id': 'twice', 'labels': ['debian']}")
                        .problem(409))
                .contains("other contents");
        assertThat(admin.get("/v1/requests/twice").json()).isEqualTo(first);
    }

    @Test
    void eachKindOfFailureIsSaidAndCounted() {
        assertThat(admin.post("/v1/requests", "{'labels': ['arch']}").text("/reason"))
                .contains("arch", "fedora");
        String node = admin.fulfilled("{'id': 'lost', 'labels': ['fedora', 'fedora']}")
                .at("/nodes/0/id")
                .asText();
        assertThat(admin.post("/v1/requests?wait=60", "{'labels': ['fedora'], 'maxWaitSeconds': 1}")
                        .text("/state"))
                .isEqualTo("failed");
        admin.delete("/v1/nodes/" + node).json();
        admin.delete("/v1/nodes/" + (Long.parseLong(node) + 1)).json();
        assertThat(admin.get("/v1/requests/lost").text("/failure")).isEqualTo("node-lost");

        eventually().untilAsserted(() -> assertThat(admin.get("/metrics").body())
                .contains(
                        "podpool_request_failures_total{cause=\"unservable\"} 1.0",
                        "podpool_request_failures_total{cause=\"max-wait\"} 1.0",
                        "podpool_request_failures_total{cause=\"node-lost\"} 1.0")
                .doesNotContain("\"arch\""));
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                                             | labels must be a list of names
            {'labels': [null]}                             | labels must be a list of names
            {'labels': []}                                 | labels must have 1 to 100 entries
            {'labels': [{'a': 1}]}                         | labels.0 must be a string
            {'labels': ['fedora'], 'leaseSecond': 5}       | unknown field leaseSecond; the fields are credentials, id
            {'labels': ['fedora'], 'leaseSeconds': 'soon'} | leaseSeconds must be a whole number
            {'labels': ['fedora'], 'leaseSeconds': 0.5}    | leaseSeconds must be a whole number
            {'labels': ['fedora'], 'leaseSeconds': ''}     | leaseSeconds must be a whole number
            {'labels': ['fedora'], 'leaseSeconds': -1}     | leaseSeconds must not be negative
            {'labels': ['fedora'], 'priority': 9999999999} | out of range
            {'labels': ['fedora'], 'id': 'a b'}            | id must be 1 to 128
            {'labels': ['fedora'], 'metadata': {'a': null}} | metadata must be strings
            {'labels': ['fedora'], 'labels': ['debian']}   | Duplicate field
            {'labels': ['fedora']} {}                      | the body must be one JSON object
            {'labels': ['fedora'                           | not valid JSON
            ['fedora']                                     | the body must be one JSON object
            ``                                             | the body must be one JSON object
            null                                           | the body must be one JSON object
            """)
    void aBadBodyIsRefusedWithItsCause(String body, String cause) {
        assertThat(admin.post("/v1/requests", body).problem(400))
                .contains(cause)
                .doesNotContain("java.", "dev.podpool");
        assertThat(admin.get("/v1/requests").json()).isEmpty();
    }

    @Test
    void everyOtherErrorIsAProblemToo() {
        var form = admin.request("/v1/requests")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(BodyPublishers.ofString("{}"));
        assertThat(get(Http.send(form)).problem(415)).contains("Content-Type: application/json");
        assertThat(admin.post("/v1/requests", "{'id': '" + "x".repeat(300_000) + "'}")
                        .problem(413))
                .contains("262144");
        admin.post("/v1/requests", "{'metadata': " + "[".repeat(100_000)).problem(400);
        admin.post("/v1/requests/x/renew", "{'leaseSecond': 5}").problem(400);
        assertThat(admin.get("/v1/requests/nobody").problem(404)).isEqualTo("there is no request nobody");
        assertThat(admin.delete("/v1/requests/nobody").problem(404)).isEqualTo("there is no request nobody");
        assertThat(admin.get("/v1/events?request=nobody").problem(404)).isEqualTo("there is no request nobody");
        assertThat(admin.get("/v1/requests/x?wait=long").problem(400)).isEqualTo("wait must be a whole number");
        assertThat(admin.get("/v1/events?since=noon").problem(400)).contains("since must be a time");
        assertThat(admin.get("/v1/usage?since=2001-01-01T00:00:00Z").problem(400))
                .contains("35 days");
        admin.get("/v1/overview?limit=99999").problem(400);
        admin.get("/v2/requests").problem(404);
        admin.delete("/v1/pools").problem(405);
    }

    @Test
    void probesAndTheDescriptionNeedNoToken() throws IOException {
        Http nobody = admin.as("");
        assertThat(nobody.get("/ready").body()).isEqualTo("OK");
        assertThat(nobody.get("/health").body()).isEqualTo("OK");
        assertThat(nobody.get("/metrics").body()).contains("podpool_allocator_active 1.0");

        JsonNode api = new YAMLMapper().readTree(nobody.get("/openapi.yaml").body());
        assertThat(api.at("/components/schemas/NewRequest/required")).containsExactly(Http.parse("\"labels\""));
        assertThat(api.toString()).doesNotContain("Caller");
        assertThat(api.path("paths")).hasSizeGreaterThan(10);
        api.path("paths")
                .properties()
                .forEach(path -> path.getValue().fieldNames().forEachRemaining(method -> {
                    var call = nobody.request(path.getKey().replace("{id}", "1"))
                            .header("Content-Type", "application/json")
                            .method(method.toUpperCase(Locale.ROOT), BodyPublishers.noBody());
                    assertThat(get(Http.send(call)).problem(401)).contains("Bearer");
                }));
    }
}
