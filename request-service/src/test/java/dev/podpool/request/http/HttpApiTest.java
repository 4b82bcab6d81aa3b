package dev.podpool.request.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Tick;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpApiTest extends WithApi {
    @Test
    void aRequestGetsItsNodesInOrderAndGivesThemBack() {
        JsonNode status = admin.fulfilled("{'labels': ['fedora', 'debian'], 'leaseSeconds': 90}");
        String path = "/v1/requests/" + status.path("id").asText();

        JsonNode first = status.at("/nodes/0");
        assertThat(status.path("nodes").findValuesAsText("label")).containsExactly("fedora", "debian");
        assertThat(first.has("credential")).isFalse();
        assertThat(admin.get(path).json()).isEqualTo(status);

        assertThat(admin.post(path + "/renew", "{'leaseSeconds': 300}").text("/leaseSeconds"))
                .isEqualTo("300");
        assertThat(Http.call(admin.request(path + "/renew").POST(BodyPublishers.noBody()))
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
        assertThat(metrics.scrape())
                .contains(
                        "podpool_requests_waiting{limit=\"max-pods\",scope=\"pool\",tenant=\"default\"} 2.0",
                        "podpool_capacity_limit{name=\"k8s/ci\",resource=\"pods\",scope=\"pool\"} 2.0",
                        "podpool_capacity_used{name=\"k8s/ci\",resource=\"pods\",scope=\"pool\"} 2.0",
                        "podpool_tenant_used{resource=\"pods\",tenant=\"default\"} 2.0",
                        "podpool_request_wait_seconds_bucket{label=\"fedora\"",
                        "podpool_node_launch_seconds_bucket{label=\"fedora\"");

        admin.post("/v1/requests/late/priority", "{'priority': 100}").json();
        var poll = Http.send(admin.request("/v1/requests/late?wait=100"));
        admin.delete("/v1/requests/full");

        assertThat(poll.join().text("/state")).isEqualTo("fulfilled");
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
        admin.post("/v1/requests", "{'id': 'hasty', 'labels': ['fedora'], 'maxWaitSeconds': 1}")
                .json();
        eventually().until(() -> {
            link.send(new Tick()).join();
            return admin.get("/v1/requests/hasty").text("/state").equals("failed");
        });
        admin.delete("/v1/nodes/" + node).json();
        admin.delete("/v1/nodes/" + (Long.parseLong(node) + 1)).json();
        assertThat(admin.get("/v1/requests/lost").text("/failure")).isEqualTo("node-lost");

        eventually().untilAsserted(() -> assertThat(metrics.scrape())
                .contains(
                        "podpool_request_failures_total{cause=\"unservable\"} 1.0",
                        "podpool_request_failures_total{cause=\"max-wait\"} 1.0",
                        "podpool_request_failures_total{cause=\"node-lost\"} 1.0")
                .doesNotContain("\"arch\""));
    }

    @Test
    void listingsShowMetadataAndCanBeFiltered() {
        blue.fulfilled("{'id': 'b', 'labels': ['fedora'], 'metadata': {'repository': 'app'}}");
        red.fulfilled("{'id': 'r1', 'labels': ['debian'], 'requestor': 'nightly'}");
        red.post("/v1/requests", "{'id': 'r2', 'labels': ['fedora']}").json();

        Map.of(
                        "tenant=red",
                        "r1 r2",
                        "label=fedora",
                        "b r2",
                        "state=waiting,launching",
                        "r2",
                        "requestor=nightly",
                        "r1",
                        "provider=k8s",
                        "b r1",
                        "tenant=red&label=debian",
                        "r1",
                        "tenant=none",
                        "")
                .forEach((filter, ids) -> assertThat(admin.get("/v1/requests?" + filter)
                                .json()
                                .valueStream()
                                .map(request -> request.path("id").asText())
                                .sorted()
                                .collect(Collectors.joining(" ")))
                        .as(filter)
                        .isEqualTo(ids));
        assertThat(admin.get("/v1/nodes?requestor=nightly&state=in-use").json().findValuesAsText("requestId"))
                .containsExactly("r1");
        assertThat(admin.get("/v1/nodes?tenant=blue").text("/0/metadata/repository"))
                .isEqualTo("app");
        assertThat(blue.get("/v1/requests").text("/0/metadata/repository")).isEqualTo("app");
        assertThat(admin.get("/v1/nodes?state=busy").problem(400)).contains("in-use");
    }

    @Test
    void aLongListingComesWhole() {
        IntStream.range(0, 500).forEach(i -> link.send(NodesRequested.newBuilder()
                        .setId("many-" + i)
                        .setLabels(List.of("fedora"))
                        .build())
                .join());

        assertThat(admin.get("/v1/requests").json()).hasSize(500);
        assertThat(admin.get("/request-list").body()).hasLineCount(504).endsWith("-+");
        assertThat(Http.call(admin.request("/request-list").header("Accept", "application/json"))
                        .json())
                .hasSize(500);
        assertThat(red.get("/v1/requests").body()).isEqualTo("[]");
    }

    @Test
    void anActionIsRefusedIfItsSubjectHasMovedOn() {
        String node = "/v1/nodes/"
                + blue.fulfilled("{'id': 'moved', 'labels': ['fedora']}")
                        .at("/nodes/0/id")
                        .asText();

        assertThat(blue.delete("/v1/requests/moved?ifState=waiting").problem(409))
                .contains("now fulfilled");
        assertThat(admin.delete(node + "?ifState=ready").problem(409)).contains("now in-use");
        assertThat(admin.post(node + "/hold?ifState=in-use", "{}").text("/hasJob"))
                .isEqualTo("true");
        assertThat(blue.delete(node).problem(409)).contains("an admin holds");
    }

    @Test
    void onlyAnAdminDrainsAndSeesWhoDid() {
        blue.post("/v1/providers/k8s/drain", "{}").problem(403);
        assertThat(admin.post("/v1/providers/k8s/drain", "{}").text("/drained")).isEqualTo("true");
        assertThat(blue.post("/v1/requests", "{'id': 'paused', 'labels': ['fedora']}")
                        .text("/state"))
                .isEqualTo("waiting");
        assertThat(admin.get("/v1/events?config=true").lines()).anySatisfy(event -> assertThat(event.toString())
                .contains("\"by\":\"admin\"", "\"drained\":[\"k8s\"]"));
        assertThat(blue.get("/v1/events?config=true").body()).doesNotContain("drained\":");

        assertThat(admin.delete("/v1/providers/k8s/drain").text("/drained")).isEqualTo("false");
        assertThat(blue.get("/v1/requests/paused?wait=60").text("/state")).isEqualTo("fulfilled");
    }

    @Test
    void steeringCharactersReachNeitherTablesNorMetrics() {
        admin.fulfilled("{'labels': ['fedora'], 'tenant': 'a\\u001bb\\u202ec', 'requestor': 'd\\u009be\\u2028f'}");

        assertThat(admin.get("/request-list").body()).contains("d e f");
        assertThat(metrics.scrape()).contains("tenant=\"a b c\"");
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
        assertThat(Http.call(form).problem(415)).contains("Content-Type: application/json");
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
                .contains("400 days");
        admin.get("/v1/overview?limit=99999").problem(400);
        admin.get("/v2/requests").problem(404);
        admin.delete("/v1/pools").problem(405);
    }

    @Test
    void theDescriptionNeedsNoTokenAndEveryCallInItDoes() throws IOException {
        Http nobody = admin.as("");

        JsonNode api = new YAMLMapper().readTree(nobody.get("/openapi.yaml").body());
        assertThat(api.at("/components/schemas/NewRequest/required")).containsExactly(Http.parse("\"labels\""));
        assertThat(api.toString()).doesNotContain("Caller");
        assertThat(api.path("paths")).hasSizeGreaterThan(10);
        api.path("paths")
                .properties()
                .forEach(path -> path.getValue().fieldNames().forEachRemaining(method -> {
                    var call = nobody.request(path.getKey().replaceAll("\\{\\w+}", "1"))
                            .header("Content-Type", "application/json")
                            .method(method.toUpperCase(Locale.ROOT), BodyPublishers.noBody());
                    assertThat(Http.call(call).problem(401)).contains("Bearer");
                }));
    }
}
