package dev.podpool.system.front;

import static dev.podpool.system.front.PageSite.ask;
import static dev.podpool.system.front.PageSite.run;
import static dev.podpool.testbed.Installation.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.NodePhase;
import dev.podpool.testbed.Installation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the status page shows and does while the pool changes under its user. */
class PageUseIT {
    private static final String FIRST_IN_QUEUE = "#queue tbody tr";

    static Browser browser;
    static PageSite site;

    @BeforeAll
    static void start() throws IOException {
        browser = new Browser();
        site = new PageSite(Map.of());
    }

    @AfterEach
    void clear() {
        site.clear();
        browser.resize(1400, 1200);
        assertThat(browser.faults()).isEmpty();
    }

    @AfterAll
    static void stop() {
        browser.close();
        site.close();
    }

    @Test
    void placesAndReasonsAreTheAllocatorsAtThisMoment() {
        site.configure("max-pods: 2, max-cores: 6", "");
        IntStream.range(0, 9).forEach(i -> ask(site.blue, "blue-" + i));
        ask(site.red, "red-0");
        browser.signIn(site.admin);
        browser.sees(FIRST_IN_QUEUE, "red-0", "max-pods of pool east/ci: 2 of 2 in use");

        site.configure("max-pods: 50, max-cores: 4", "");
        browser.sees(FIRST_IN_QUEUE, "red-0", "max-cores of pool east/ci: 4 of 4 in use");
        browser.click("blue-8", "blue-8");
        browser.sees("#panel", "Place in line\n8");
        IntStream.range(2, 5)
                .forEach(i -> site.blue.delete("/v1/requests/blue-" + i).json());
        browser.sees("#panel", "Place in line\n5");

        browser.click("Close", "blue-8");
        browser.type("#filter", "blue-7");
        browser.sees(FIRST_IN_QUEUE, "4\t", "blue-7", "max-cores");
        browser.type("#filter", "x");
        browser.sees("#queue", "The filter matches none of the 5.");
    }

    @Test
    void aConfirmationIsRefusedOnceWhatItWasForHasMovedOn() {
        site.configure("max-pods: 1", "labels: [{name: fedora, min-ready: 1}]");
        browser.signIn(site.admin);
        browser.click("Delete", "ready");
        String node = run(site.blue, "takes-it");
        browser.click("Delete", "Delete node");
        browser.sees("#confirm", "is now in-use", "Nothing was changed");
        assertThat(site.admin.get("/v1/nodes/" + node).text("/state")).isEqualTo("in-use");
        browser.click("Back", "Delete node");

        ask(site.blue, "gets-its-turn");
        browser.click("Cancel", "gets-its-turn");
        site.blue.delete("/v1/requests/takes-it").json();
        node = site.blue.get("/v1/requests/gets-its-turn?wait=100").text("/nodes/0/id");
        browser.click("Cancel", "Cancel request");
        browser.sees("#confirm", "is now fulfilled");
        assertThat(site.blue.get("/v1/requests/gets-its-turn").text("/state")).isEqualTo("fulfilled");
        browser.click("Back", "Cancel request");

        browser.click(node, node);
        browser.click("Delete", node);
        browser.sees("#confirm", "It is in use, so the job of request gets-its-turn fails.");
    }

    @Test
    void aSlowAnswerLeavesTheNextQuestionOpen() {
        site.configure("max-pods: 2", "");
        run(site.blue, "slow");
        run(site.blue, "next");
        browser.signIn(site.blue);
        browser.script(
                "const real = fetch, late = new Promise(go => window.answer = go);"
                        + "fetch = (url, how) => real(url, how).then(got => how.method === 'DELETE' ? late.then(() => got) : got)");
        browser.click("Release", "slow");
        browser.click("Release", "Release request slow?");
        browser.click("Back", "Release request slow?");
        browser.click("Release", "next");
        browser.script("answer()");

        browser.sees("header", "Request slow is released.");
        browser.sees("#confirm", "Release request next?");
    }

    @Test
    void aHoldShowsItsEndCanBeExtendedAndLeavesTheRelease() {
        site.configure("max-pods: 1", "max-hold-age: 10800");
        String node = run(site.blue, "flaky");
        browser.signIn(site.blue);
        browser.click("Hold", node);
        browser.sees("#confirm", "1 hour", "3h 0m, the most allowed", "max-hold-age ends this hold by");
        assertThat(browser.text("#confirm")).doesNotContain("4 hours");
        browser.click("1 hour", "Hold node");
        browser.type("#confirm input", "see why\n");
        browser.sees("#nodes", "blue: see why", "until ");
        assertThat(holdLength(node)).isEqualTo(Duration.ofHours(1));

        browser.click("Extend", node);
        browser.click("Extend", "Extend the hold");
        eventually().until(() -> holdLength(node).equals(Duration.ofHours(3)));
        assertThat(site.blue.get("/v1/nodes/" + node).text("/hold/reason")).isEqualTo("see why");

        browser.click("Release", node);
        browser.click("Release", "Release request flaky?");
        browser.sees("#finished", "flaky", "released");
        browser.counts("#nodes button", 2);
        browser.sees("#nodes", "held", "Extend", "Delete");
    }

    private static Duration holdLength(String node) {
        var held = site.admin.get("/v1/nodes/" + node);
        return Duration.between(Instant.parse(held.text("/stateSince")), Instant.parse(held.text("/hold/expiresAt")));
    }

    @Test
    void requestsNodesAndFiltersHaveAddressesWhichTheNextUserDoesNotInherit() {
        site.configure("max-pods: 2", "");
        run(site.blue, "other");
        String node = site.blue
                .fulfilled(
                        "{'id': 'linked', 'labels': ['fedora'], 'metadata': {'repository': 'Shop/cart', 'url': 'https://ci.example/job/7', 'trap': 'javascript:alert(1)'}}")
                .at("/nodes/0/id")
                .asText();
        browser.signIn(site.blue, "#request=linked");
        browser.sees("#panel", "repository", "Shop/cart", "fulfilled");
        assertThat(browser.count("#panel a[href='https://ci.example/job/7']")).isOne();
        assertThat(browser.count("a[href^=javascript]")).isZero();
        browser.click(node, "linked");
        browser.sees("#panel", "Node " + node, "pod-" + node);
        assertThat(browser.address()).isEqualTo("#node=" + node);
        browser.back();
        browser.sees("#panel", "Request linked");
        browser.press(Keys.ESCAPE);
        browser.counts("#panel", 0);

        browser.type("#filter", "repository=shop");
        browser.sees("#nodes", "1 matching", "linked", "ci.example");
        browser.click("linked", "linked");
        browser.click("Close", "linked");
        browser.click("Sign out", "podpool");
        browser.paste(Doors.RED);
        browser.sees("header", "red");
        for (int steps = 0; steps < 2; steps++) {
            browser.back();
            eventually().until(() -> browser.address().isEmpty());
        }
        assertThat(browser.script("return document.querySelector('#filter').value"))
                .isEqualTo("");
        assertThat(browser.text("body")).doesNotContain("linked");
    }

    @Test
    void aRequestIsFoundByItsIdAfterAThousandOthersHaveEnded() {
        site.configure("max-pods: 1", "");
        site.blue
                .post("/v1/requests", "{'id': 'long-ago', 'labels': ['no-such-label']}")
                .json();
        try (var client = new PodpoolClient(site.replicas.kafka())) {
            IntStream.range(0, 1_001)
                    .mapToObj(i -> client.request(PodpoolClient.nodes("unknown").build()))
                    .toList()
                    .forEach(Installation::get);
        }

        browser.signIn(site.blue, "#filter=long-ago");
        browser.sees("#finished", "long-ago", "failed", "no-such-label");
        browser.signIn(site.red, "#filter=long-ago&request=long-ago");
        browser.sees("#panel", "There is no request long-ago.");
        assertThat(browser.text("body")).doesNotContain("no-such-label");
    }

    @Test
    void aRestingLabelIsNamedWithItsCause() {
        browser.signIn(site.admin);
        site.replicas.configure("""
                labels: [{name: broken, min-ready: 1}]
                providers:
                  - {name: east, driver: openshiftpods, context: none, pools: [{name: ci, labels: [{name: broken, image: none}]}]}
                """);

        browser.sees("#notices", "Label broken rests in pool east/ci", "its image does not exist");
        browser.click("Health", "podpool");
        browser.sees("#resting", "broken", "east/ci", "its image does not exist");
    }

    @Test
    void stuckAndStrayNodesComeFirst() {
        site.configure("max-pods: 5", "");
        String node = run(site.blue, "sticks");
        run(site.blue, "newer");
        site.stuck.add(node);
        site.blue.delete("/v1/requests/sticks").json();
        site.report("0000000000", NodePhase.STRAY, "");

        browser.signIn(site.admin);
        browser.sees("#nodes tbody tr:nth-child(1)", node, "stuck", "a finalizer keeps its pod");
        browser.sees("#nodes tbody tr:nth-child(2)", "stray", "it has no record");
        browser.click("Delete", "stray");
        browser.click("Delete", "Delete node");
        browser.counts("#nodes tbody tr", 2);
    }

    @Test
    void everythingIsInReachWithLongNamesOnAnyScreenAndByKeyboard() throws IOException {
        String label = "ubuntu-24.04-x86-64-large-with-docker-in-docker-and-android-sdk";
        String pools = IntStream.range(0, 9)
                .mapToObj("{name: a-spare-pool-%d, labels: [{name: spare, image: none}]}"::formatted)
                .collect(joining(", "));
        site.replicas.configure("""
                providers:
                  - {name: production-openshift-eu-central-1, driver: openshiftpods, context: none,
                     pools: [%s, {name: continuous-integration-workers, max-pods: 2, labels: [{name: %s, image: none}]}]}
                """.formatted(pools, label));
        IntStream.range(0, 40)
                .forEach(i ->
                        site.admin.post("/v1/requests", """
                {'id': 'platform-engineering.payments-gateway.integration-tests.merge-request-4711.%d', 'labels': ['%s'],
                 'tenant': 'payments-platform-engineering', 'metadata': {'url': 'https://gitlab.example/payments/gateway/-/jobs/%1$d',
                 'repository': 'payments/gateway', 'branch': 'feature/retry-declined-cards-with-backoff'}}
                """.formatted(i, label)).json());
        browser.signIn(site.admin);
        browser.sees("#capacity", "continuous-integration-workers", "2 / 2", "Show 6 more with room");
        browser.sees("#queue h2", "25 of 38");
        browser.click("Show more", "Queue");
        browser.counts(FIRST_IN_QUEUE, 38);

        for (int width : new int[] {1920, 1024, 390}) {
            browser.resize(width, 1600);
            assertThat(browser.script(
                            "scrollTo(0, 0); return [...document.querySelectorAll('main button, td > .muted, .meter')]"
                                    + ".filter(e => e.getBoundingClientRect().right > e.closest('.card').getBoundingClientRect().right).length"
                                    + " + document.documentElement.scrollWidth - innerWidth"))
                    .as("out of view at %d px", width)
                    .isEqualTo(0L);
            browser.screenshot("status-page-" + width);
        }

        browser.script("document.querySelector('#filter').focus()");
        assertThat(IntStream.range(0, 12).mapToObj(i -> browser.press(Keys.TAB)))
                .contains("Hold");
        browser.script("document.querySelector('#queue tbody a').focus()");
        assertThat(browser.press(Keys.ARROW_DOWN)).endsWith("4711.3");
        site.admin
                .delete("/v1/requests/platform-engineering.payments-gateway.integration-tests.merge-request-4711.2")
                .json();
        browser.counts(FIRST_IN_QUEUE, 37);
        assertThat(browser.focused()).endsWith("4711.3");
    }
}
