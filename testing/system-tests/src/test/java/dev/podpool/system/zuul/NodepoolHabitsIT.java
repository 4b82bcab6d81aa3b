package dev.podpool.system.zuul;

import static dev.podpool.system.zuul.Kazoo.JSON;
import static dev.podpool.testbed.Installation.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.NodeState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An operator's day with the commands, pages and dashboards that were made for Nodepool. */
class NodepoolHabitsIT {
    private final List<String> metrics = new ArrayList<>();
    private final HttpClient http = HttpClient.newHttpClient();
    private ZuulSite site;

    @Test
    void scriptsPagesAndDashboardsKeepWorking() throws Exception {
        try (var statsd = DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                var started = new ZuulSite(Map.of(
                        "STATSD_HOST",
                        "127.0.0.1",
                        "STATSD_PORT",
                        "" + statsd.socket().getLocalPort()))) {
            site = started;
            statsd.configureBlocking(false);
            awaitMetrics(statsd, "nodepool.provider.cluster.max_servers:2|g", "nodepool.nodes.in-use:0|g");
            String broken = site.zuul.ask("broken");
            site.zuul.await(broken, "failed");
            assertThat(site.podpool("explain", broken)).contains("failed", "missing");
            String node = site.zuul.startJob("instant");
            String other = site.zuul.startJob("instant");
            String waiting = site.zuul.ask("instant");
            site.awaitWaiting(waiting);

            awaitMetrics(
                    statsd,
                    "nodepool.label.instant.nodes.in-use:2|g",
                    "nodepool.launch.requestor.zuul-system.ready:1|c",
                    "nodepool.launch.provider.cluster.error.unknown:1|c",
                    "nodepool.provider.cluster.pool." + site.podpool.namespace() + ".addressable_requests:1|g");
            checkPages(node, waiting);
            site.zuul.delete(waiting);
            checkCommands(node, other);
        }
    }

    private void checkPages(String node, String waiting) throws Exception {
        assertThat(page("/node-list", "*/*", false).statusCode()).isEqualTo(401);
        assertThat(page("/label-list", "*/*", true).body()).contains("| Label   |", "| instant |");
        site.podpool.reconfigure(site.config() + "webapp: {public-listings: true}\n");
        eventually().until(() -> page("/node-list", "*/*", false).statusCode() == 200);

        JsonNode nodes = json("/node-list?node_id=" + node);
        assertThat(nodes).hasSize(1);
        assertThat(nodes.get(0)).hasSize(21);
        assertThat(nodes.at("/0/label/0").asText()).isEqualTo("instant");
        assertThat(nodes.at("/0/server_id")).isEqualTo(site.zuul.node(node).get("external_id"));
        assertThat(nodes.at("/0/connection_port").asText()).isEqualTo("redacted");
        assertThat(nodes.at("/0/age").asText()).matches("00:00:\\d\\d:\\d\\d");
        assertThat(json("/request-list")).isEqualTo(JSON.readTree("""
                [{"id": "%s", "relative_priority": 0, "state": "requested", "requestor": "zuul-system",
                  "node_types": ["instant"], "nodes": [], "declined_by": [], "event_id": "event-1"}]""".formatted(waiting)));
        assertThat(json("/label-list").findValuesAsText("label")).containsExactly("broken", "instant", "real", "slow");
        assertThat(page("/node-list?fields=state,id&node_id=" + node, "text/html,application/json;q=0.9", false)
                        .body())
                .isEqualTo("""
                        +------------+--------+
                        | ID         | State  |
                        +------------+--------+
                        | %s | in-use |
                        +------------+--------+""".formatted(node));
        assertThat(site.podpool("request-list")).contains("| " + waiting + " | 0        | requested | zuul-system |");
    }

    private void checkCommands(String held, String deleted) {
        assertThat(site.podpool("list"))
                .containsPattern("\\| " + held + " \\| cluster +\\| instant .* in-use .* locked +\\|");
        assertThat(site.podpool("list", "--detail")).contains("| Hostname | Private IPv4 | AZ | Username | Port ");
        assertThat(site.podpool("info", "cluster"))
                .contains("| " + held + " | "
                        + site.zuul.node(held).get("external_id").asText());

        assertThat(site.podpool("hold", held)).containsPattern(held + ".* hold ");
        assertThat(site.podpool("delete", "--now", deleted)).containsPattern(deleted + ".* deleted ");
        site.zuul.giveBack(held, deleted);
        eventually().until(() -> site.session.children("nodes").isEmpty());
        assertThat(site.node(held).getState()).isEqualTo(NodeState.HELD);
        site.podpool("delete", held);
        site.awaitEmpty();
    }

    private JsonNode json(String path) throws Exception {
        return JSON.readTree(page(path, "application/json", false).body());
    }

    private HttpResponse<String> page(String path, String accept, boolean withToken) throws Exception {
        var call = HttpRequest.newBuilder(site.podpool.standalone().url().resolve(path))
                .header("Accept", accept);
        if (withToken) {
            call.header("Authorization", "Bearer " + site.podpool.adminToken());
        }
        return http.send(call.build(), HttpResponse.BodyHandlers.ofString());
    }

    private void awaitMetrics(DatagramChannel statsd, String... lines) {
        eventually().untilAsserted(() -> assertThat(received(statsd)).contains(lines));
    }

    private List<String> received(DatagramChannel statsd) throws IOException {
        for (var packet = ByteBuffer.allocate(1024); statsd.receive(packet) != null; packet.clear()) {
            metrics.addAll(US_ASCII.decode(packet.flip()).toString().lines().toList());
        }
        return metrics;
    }
}
