package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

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

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatusPageIT {
    private static final String MARKUP = "<img src=x onerror=document.title=1>";

    static Browser browser;
    static Doors doors;

    @BeforeAll
    static void start() throws IOException {
        browser = new Browser();
        doors = new Doors("""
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
    }

    @AfterAll
    static void stop() {
        browser.close();
        doors.close();
    }

    /** It goes first, because its screenshot is the one in the manual. */
    @Test
    @Order(1)
    void anOperatorWatchesHoldsAndReleases() throws IOException {
        browser.signIn(doors.admin);
        browser.sees("header", "Live", "admin");
        String node = doors.blue
                .fulfilled("{'id': 'unit-tests-4711', 'labels': ['fedora-42']}")
                .at("/nodes/0/id")
                .asText();
        doors.red.fulfilled("{'id': 'upgrade-208', 'labels': ['fedora-42', 'fedora-42']}");
        doors.blue.fulfilled("{'id': 'lint-4712', 'labels': ['fedora-42']}");
        doors.blue.fulfilled("{'id': 'docs-4713', 'labels': ['debian-13']}");
        doors.red.post("/v1/requests", "{'id': 'release-209', 'labels': ['fedora-42', 'fedora-42']}");
        doors.blue.post("/v1/requests", "{'id': 'multinode-4714', 'labels': ['debian-13', 'debian-13']}");
        doors.red.post("/v1/requests", "{'id': 'stress-210', 'labels': " + Collections.nCopies(5, "'fedora-42'") + "}");
        browser.sees("#finished", "stress-210", "failed", "max-pods");
        browser.sees("#queue", "release-209", "max-pods of provider east: 4 of 4 in use", "tenant blue");
        browser.sees("#capacity", "4 / 4", "1 waiting");

        browser.click("Hold", node);
        browser.type("#confirm input", "flaky test\n");
        browser.sees("#nodes", "held", "admin: flaky test");
        assertThat(doors.admin.get("/v1/nodes/" + node).text("/hold/reason")).isEqualTo("flaky test");
        doors.blue.delete("/v1/requests/unit-tests-4711");
        browser.sees("#finished", "unit-tests-4711", "released");
        browser.screenshot("status-page");

        browser.click("release-209", "release-209");
        browser.sees("#timeline", "Place in line", "waiting for max-pods");
        browser.click("Close", "release-209");
        browser.click("Release", "upgrade-208");
        browser.click("Release", "Release request upgrade-208?");
        assertThat(doors.red.get("/v1/requests/release-209?wait=100").text("/state"))
                .isEqualTo("fulfilled");
        browser.sees("#nodes", "release-209");
        browser.click("release-209", "release-209");
        browser.sees("#timeline", "waiting", "launching", "in use", "fulfilled", "Lease ends");
        browser.screenshot("status-page-timeline");
    }

    @Test
    void itIsBehindTheSameTokens() {
        doors.blue.fulfilled("{'id': 'of-blue', 'labels': ['fedora-42']}");
        doors.red.fulfilled("{'id': 'of-red', 'labels': ['fedora-42']}");

        browser.signIn(doors.admin.as("not-a-token"));
        browser.sees("#sign-in", "not valid");
        browser.signIn(doors.red);
        browser.sees("#nodes", "of-red");
        assertThat(browser.text("main")).doesNotContain("blue");
        browser.click("Sign out", "podpool");
        browser.sees("#sign-in", "Sign in");
        assertThat(browser.text("body")).doesNotContain("of-red");
    }

    @Test
    void markupInNamesStaysText() {
        String request = "{'id': 'odd', 'labels': ['%1$s'], 'tenant': '%1$s', 'requestor': '%1$s'}".formatted(MARKUP);
        String node = doors.admin.fulfilled(request).at("/nodes/0/id").asText();
        doors.admin
                .post("/v1/nodes/" + node + "/hold", "{'reason': '" + MARKUP + "'}")
                .json();

        browser.signIn(doors.admin);
        browser.sees("#nodes", MARKUP);
        browser.click("odd", "odd");
        browser.sees("#timeline", MARKUP, "held");

        assertThat(browser.count("img")).isZero();
        assertThat(browser.script("return document.title")).isEqualTo("podpool");
        assertThat(browser.script(
                        "return performance.getEntriesByType('resource').every(r => r.name.startsWith(origin))"))
                .isEqualTo(true);
    }

    @Test
    void fiveThousandNodesComeAPageAtATimeAndCanBeSearched() {
        try (var replicas = new Replicas()) {
            Http admin = replicas.add(Map.of());
            browser.signIn(admin);
            browser.sees("main", "No config is in force");
            replicas.configure(5_000);
            for (int i = 0; i < 50; i++) {
                admin.post("/v1/requests", "{'labels': " + Collections.nCopies(100, "'fedora'") + "}")
                        .json();
            }

            browser.sees("#nodes h2", "100 of 5,000");
            assertThat(browser.count("#nodes tbody tr")).isEqualTo(100);
            browser.click("Show more", "Nodes");
            browser.sees("#nodes h2", "400 of 5,000");
            browser.type("#filter", "0000002345");
            eventually().until(() -> browser.count("#nodes tbody tr") == 1);
            browser.sees("#nodes", "0000002345");
            assertThat(admin.cli().run("list").text()).hasLineCount(5_004);
        }
    }
}
