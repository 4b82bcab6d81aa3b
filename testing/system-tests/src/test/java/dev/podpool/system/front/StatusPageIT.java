package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.testbed.TlsZooKeeper;
import dev.podpool.testbed.ZuulRequester;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The status page of a whole installation on a real cluster. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatusPageIT {
    private static final String MARKUP = "<img src=x onerror=document.title=1>";

    static Browser browser;
    static TlsZooKeeper zooKeeper;
    static Doors doors;

    @BeforeAll
    static void start() throws IOException {
        zooKeeper = TlsZooKeeper.start();
        browser = new Browser();
        doors = new Doors(zooKeeper.yaml("") + """
                labels: [{name: debian-13, min-ready: 1}]
                tenant-resource-limits:
                  - {tenant-name: blue, max-servers: 4, max-cores: 12}
                  - {tenant-name: red, max-servers: 6}
                providers:
                  - name: east
                    driver: openshiftpods
                    context: $CONTEXT
                    max-pods: 4
                    pools:
                      - {name: $NAMESPACE, max-cores: 16, labels: [{name: fedora-42, spec: $INSTANT}]}
                  - name: west
                    driver: openshiftpods
                    context: $CONTEXT
                    max-pods: 10
                    pools:
                      - name: $NAMESPACE
                        max-cores: 24
                        labels: [{name: debian-13, spec: $INSTANT}, {name: "%s", spec: $INSTANT}]
                """.formatted(MARKUP), Map.of());
    }

    @AfterEach
    void clear() {
        doors.clear();
        assertThat(browser.faults()).isEmpty();
    }

    @AfterAll
    static void stop() {
        browser.close();
        doors.close();
        zooKeeper.close();
    }

    private static String job(String id, String repository, String... labels) {
        return "{'id': '%1$s', 'labels': ['%3$s'], 'metadata': {'repository': '%2$s', 'url': 'https://ci.example/%1$s'}}"
                .formatted(id, repository, String.join("', '", labels));
    }

    /** It goes first, because its screenshot is the one in the manual. */
    @Test
    @Order(1)
    void anOperatorWatchesHoldsAndReleases() throws IOException {
        browser.signIn(doors.admin);
        browser.sees("header", "Live", "admin");
        String node = doors.blue
                .fulfilled(job("unit-tests-4711", "shop", "fedora-42"))
                .at("/nodes/0/id")
                .asText();
        doors.red.fulfilled(job("upgrade-208", "billing", "fedora-42", "fedora-42"));
        doors.blue.fulfilled(job("lint-4712", "shop", "fedora-42"));
        doors.blue.fulfilled(job("docs-4713", "manual", "debian-13"));
        doors.red.post("/v1/requests", job("release-209", "billing", "fedora-42", "fedora-42"));
        doors.blue.post("/v1/requests", job("multinode-4714", "shop", "debian-13", "debian-13"));
        doors.red.post("/v1/requests", "{'id': 'stress-210', 'labels': " + Collections.nCopies(5, "'fedora-42'") + "}");
        browser.sees("#finished", "stress-210", "failed", "max-pods");
        browser.sees("#queue", "release-209", "max-pods of provider east: 4 of 4 in use", "tenant blue");
        browser.sees("#capacity", "4 / 4", "1 waiting");

        browser.click("Hold", node);
        browser.type("#confirm input", "flaky test\n");
        browser.sees("#nodes", "held", "admin: flaky test");
        assertThat(doors.admin.get("/v1/nodes/" + node).text("/hold/reason")).isEqualTo("flaky test");
        doors.blue.delete("/v1/requests/unit-tests-4711");
        browser.reload();
        browser.sees("#finished", "unit-tests-4711", "released");
        browser.resize(1400, 1200);
        browser.screenshot("status-page");

        browser.click("release-209", "release-209");
        browser.sees("#panel", "Place in line", "waiting for max-pods");
        browser.click("Close", "release-209");
        browser.click("Release", "upgrade-208");
        browser.click("Release", "Release request upgrade-208?");
        assertThat(doors.red.get("/v1/requests/release-209?wait=100").text("/state"))
                .isEqualTo("fulfilled");
        browser.sees("#nodes", "release-209");
        browser.click("release-209", "release-209");
        browser.sees("#panel", "waiting", "launching", "in use", "fulfilled", "Lease ends");
        browser.screenshot("status-page-timeline");
    }

    @Test
    @Order(2)
    void chartsShowUseWaitsWarmStartsAndFailures() throws IOException {
        browser.signIn(doors.admin, "#view=trends");
        browser.sees("#totals", "blue", "debian-13", "red", "1 unservable");
        assertThat(chart("use")).contains("blue=", "red=", "Kept warm=", "Today's limit=14");
        assertThat(chart("wait")).matches("Median=[\\d.]+ p95=[\\d.]+");
        assertThat(chart("warm")).matches("Warm=[\\d.]+");
        assertThat(chart("failures")).isEqualTo("unservable=1");
        browser.screenshot("status-page-trends");

        browser.click("Last month", "Period");
        browser.click("Label", "Split by");
        browser.click("red", "Tenant");
        eventually().untilAsserted(() -> assertThat(chart("use")).matches("fedora-42=\\S+ Today's limit=6"));
        assertThat(browser.script("return Chart.getChart('chart-use').data.labels.length"))
                .isEqualTo(30L);

        browser.signIn(doors.red, "#view=trends&period=week");
        browser.sees("#totals", "red");
        assertThat(browser.text("main") + chart("use")).doesNotContain("blue");
    }

    /** Each series of a chart with its highest value. */
    private static String chart(String name) {
        return (String) browser.script(
                "return Chart.getChart(arguments[0])?.data.datasets.map(set => set.label + '=' + Math.max(...set.data)).join(' ') ?? ''",
                "chart-" + name);
    }

    @Test
    void zuulsRequestsItsDoorAndDoctorsFindingsAreShown() throws Exception {
        try (var zuul = new ZuulRequester(zooKeeper.address(), zooKeeper.cert(), zooKeeper.key(), zooKeeper.ca())) {
            get(zuul.request("debian-13"));
            String shownByZuul = doors.admin.get("/v1/requests").text("/0/alias");
            browser.signIn(doors.admin, "#request=" + shownByZuul);
            browser.sees("#panel", "Request 200-", "fulfilled", "debian-13");
            browser.click("Close", shownByZuul);
            browser.sees("#nodes", shownByZuul);

            browser.click("Health", "podpool");
            browser.sees("#doors", "zuul\t0\t1");
            browser.sees("#conditions", "connected to ZooKeeper");
            browser.sees("#doctor", "Kubernetes v1.", "examined config version 1");
            browser.screenshot("status-page-health");
        }

        browser.signIn(doors.blue, "#view=health");
        browser.sees("main", "Resting labels");
        assertThat(browser.text("main")).doesNotContain("Kubernetes v1.", "ZooKeeper", "zuul");
    }

    @Test
    void markupInNamesStaysText() {
        String request =
                "{'id': 'odd', 'labels': ['%1$s'], 'tenant': '%1$s', 'requestor': '%1$s', 'metadata': {'%1$s': '%1$s'}}"
                        .formatted(MARKUP);
        String node = doors.admin.fulfilled(request).at("/nodes/0/id").asText();
        doors.admin
                .post("/v1/nodes/" + node + "/hold", "{'reason': '" + MARKUP + "\\u202e'}")
                .json();

        browser.signIn(doors.admin);
        browser.sees("#nodes", MARKUP);
        browser.click("odd", "odd");
        browser.sees("#panel", MARKUP, "held");

        assertThat(browser.count("img")).isZero();
        assertThat(browser.text("body")).doesNotContain("\u202e");
        assertThat(browser.script("return document.title")).isEqualTo("podpool");
        assertThat(browser.script(
                        "return performance.getEntriesByType('resource').every(r => r.name.startsWith(origin))"))
                .isEqualTo(true);
    }

    @Test
    void fiveThousandNodesComeAPageAtATimeAndCanBeSearched() {
        try (var replicas = new Replicas()) {
            Http admin = replicas.add(Map.of());
            replicas.configure(5_000);
            browser.signIn(admin);
            for (int i = 0; i < 50; i++) {
                admin.post("/v1/requests", "{'labels': " + Collections.nCopies(100, "'fedora'") + "}")
                        .json();
            }

            browser.sees("#nodes h2", "25 of 5,000");
            browser.click("Show more", "Nodes");
            browser.counts("#nodes tbody tr", 100);
            browser.type("#filter", "0000002345");
            browser.sees("#nodes", "1 matching", "0000002345");
            assertThat(admin.cli().run("list").text()).hasLineCount(5_004);
        }
    }
}
