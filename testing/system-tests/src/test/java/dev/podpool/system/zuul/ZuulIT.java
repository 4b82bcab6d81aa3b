package dev.podpool.system.zuul;

import static dev.podpool.system.zuul.Kazoo.JSON;
import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Zuul's jobs, and a stock launcher next door, played by real kazoo on a real ZooKeeper. */
class ZuulIT extends WithZuul {
    @Test
    void aJobEntersEachOfItsPodsWithThatNodesRecordAndNoOther(@TempDir Path folder) throws IOException {
        List<String> nodes = zuul.accept(zuul.ask("real", "real"));
        JsonNode first = zuul.node(nodes.get(0));
        JsonNode second = zuul.node(nodes.get(1));

        assertThat(hostname(first, first, folder))
                .isEqualTo(first.get("interface_ip").asText());
        assertThat(hostname(second, second, folder))
                .isEqualTo(second.get("interface_ip").asText());
        assertThatThrownBy(() -> hostname(first, second, folder)).hasMessageContaining("Forbidden");
        assertThat(first.at("/connection_port/user")).isNotEqualTo(second.at("/connection_port/user"));
        assertThat(first.at("/attributes/executor-zone").asText()).isEqualTo("east");
        assertThat(first.get("python_path").asText()).isEqualTo("/usr/bin/python3");
        assertThat(Cluster.shared()
                        .admin()
                        .pods()
                        .inNamespace(site.podpool.namespace())
                        .withLabel("job", "lint")
                        .list()
                        .getItems())
                .hasSize(2);
        assertThat(zuul.pools())
                .anyMatch(pool ->
                        pool.get("supported_labels").toString().equals("[\"broken\",\"instant\",\"real\",\"slow\"]"));
        zuul.giveBack(nodes.get(0), nodes.get(1));
    }

    private static String hostname(JsonNode credentialOf, JsonNode pod, Path folder) throws IOException {
        JsonNode access = credentialOf.get("connection_port");
        Path ca = Files.write(
                folder.resolve("ca.pem"),
                Base64.getDecoder().decode(access.get("ca_crt").asText()));
        return Programs.run(Programs.withTools(
                List.of("kubernetes"),
                "kubectl",
                "--kubeconfig=/dev/null",
                "--server=" + access.get("host").asText(),
                "--certificate-authority=" + ca,
                "--token=" + access.get("token").asText(),
                "--namespace=" + access.get("namespace").asText(),
                "exec",
                pod.get("interface_ip").asText(),
                "--",
                "hostname"));
    }

    @Test
    void requestsShareTheLimitWithKafkaProducersAndAreServedByPrecedenceThenRevisedPriority() {
        RequestStatus kept = site.podpool.request("instant");
        RequestStatus freed = site.podpool.request("instant");
        String low = zuul.ask(300, request -> {}, "instant");
        String normal = zuul.ask(200, request -> request.put("relative_priority", 1), "instant");
        String revised = zuul.ask(200, request -> request.put("relative_priority", 2), "instant");
        String cancelled = zuul.ask(100, request -> {}, "instant");
        String high = zuul.ask(100, request -> {}, "instant");
        site.awaitWaiting(high);
        assertThat(zuul.rewrite(revised, request -> request.put("relative_priority", 0)))
                .isTrue();
        zuul.delete(cancelled);
        eventually()
                .until(() ->
                        site.explain(revised).at("/request/relativePriority").asInt(-1) == 0);
        eventually()
                .until(() ->
                        site.explain(cancelled).at("/request/state").asText().equals("cancelled"));

        get(site.podpool.client().release(freed.getId()));
        List<String> order = List.of(high, revised, normal, low);
        for (int next = 0; next < order.size(); next++) {
            String node = zuul.accept(order.get(next)).get(0);
            assertThat(order.subList(next + 1, order.size()))
                    .allMatch(id -> zuul.stateOf(id).equals("requested"));
            zuul.giveBack(node);
        }
        get(site.podpool.client().release(kept.getId()));
    }

    @Test
    void theBridgesLockExcludesKazoos() {
        String id = zuul.ask("slow");
        zuul.await(id, "pending");
        assertThat(session.tryLock("requests-lock/" + id)).isFalse();
        zuul.delete(id);
    }

    @Test
    void kazoosLockExcludesTheBridge() {
        RequestStatus filler = site.podpool.request("instant", "instant");
        String id = zuul.ask("instant");
        site.awaitWaiting(id);
        assertThat(session.tryLock("requests-lock/" + id)).isTrue();
        get(site.podpool.client().release(filler.getId()));
        eventually().until(() -> site.explain(id).at("/request/state").asText().equals("fulfilled"));
        staysRequested(id);

        session.unlock("requests-lock/" + id);
        zuul.await(id, "fulfilled");
        // Deleted with no node locked, this is a cancellation.
        zuul.delete(id);
    }

    @Test
    void whatNobodyCanServeFails() {
        session.createSequential("requests/200-", "not JSON");
        for (String[] labels : new String[][] {{"unknown"}, {"broken"}, {"instant", "instant", "instant"}, {}}) {
            String id = zuul.ask(labels);
            zuul.await(id, "failed");
            assertThat(zuul.request(id).at("/requestor_data/job_name").asText()).isEqualTo("lint");
        }
        session.children("requests").forEach(zuul::delete);
    }

    @Test
    void theNodeOfAnExecutorThatDiesIsDeletedAndAnothersIsNot() throws IOException {
        String kept = zuul.startJob("instant");
        try (var executor = new Kazoo(site.zooKeeper, ZuulSite.CHROOT, 4)) {
            String orphan = new Zuul(executor).startJob("instant");
            executor.kill();
            site.awaitState(orphan, NodeState.DELETED);
        }
        assertThat(site.node(kept).getState()).isEqualTo(NodeState.IN_USE);
        zuul.giveBack(kept);
    }

    @Test
    void anAutoholdLastsUntilItExpiresOrZuulDeletesIt() {
        String expiring = zuul.startJob("instant");
        String lasting = zuul.startJob("instant");
        zuul.autohold(lasting, null);
        zuul.autohold(expiring, 2);
        site.awaitState(expiring, NodeState.DELETED);
        assertThat(site.node(expiring).getReason()).isEqualTo("its hold ended");
        assertThat(site.node(lasting).getHold().getReason()).isEqualTo("flaky");

        assertThat(session.tryLock("nodes/" + lasting + "/lock")).isTrue();
        zuul.giveBack(lasting);
    }

    @Test
    void besideAnotherLauncherEachKeepsToItsOwn() {
        String neighbour = register("cloud", "ubuntu", "instant");
        String theirNode = session.createSequential(
                "nodes/", JSON.createObjectNode().put("state", "used").put("provider", "cloud"));
        String theirs = zuul.ask("ubuntu");
        String preferringThem = zuul.ask(200, request -> request.put("provider", "cloud"), "instant");
        String minReady = zuul.ask(900, request -> request.put("requestor", "NodePool:min-ready"), "instant");
        String nobodys = zuul.ask("unknown");
        for (String declined : List.of(minReady, nobodys)) {
            eventually().until(() -> zuul.request(declined).has("declined_by"));
            assertThat(zuul.stateOf(declined)).isEqualTo("requested");
            assertThat(zuul.request(declined).get("declined_by")).hasSize(2);
        }
        assertThat(zuul.request(theirs).has("declined_by")).isFalse();
        staysRequested(preferringThem);

        zuul.rewrite(preferringThem, request -> request.putArray("declined_by").add("cloud-pool"));
        zuul.giveBack(zuul.accept(preferringThem).get(0));
        zuul.rewrite(nobodys, request -> request.withArray("declined_by").add("cloud-pool"));
        zuul.await(nobodys, "failed");

        // It may only be restarting.
        session.delete(neighbour);
        staysRequested(theirs);
        assertThat(zuul.node(theirNode).path("state").asText()).isEqualTo("used");
        List.of(theirs, minReady, nobodys).forEach(zuul::delete);
        session.delete("nodes/" + theirNode);
    }

    @Test
    void aProviderIsTakenOverOnceItsLastJobHasEndedAndItsOldLauncherHasLeft() {
        String oldLauncher = register("cluster", "instant");
        String running = session.createSequential(
                "nodes/", JSON.createObjectNode().put("state", "in-use").put("provider", "cluster"));
        assertThat(session.tryLock("nodes/" + running + "/lock")).isTrue();
        eventually().until(() -> whyWithheld().equals("another launcher registers it, as cluster-pool"));
        String id = zuul.ask(200, request -> request.putArray("declined_by").add("cluster-pool"), "instant");
        staysRequested(id);
        site.awaitWaiting(id);
        assertThat(site.podpool("explain", id)).contains("provider cluster, which is withheld");
        assertThat(site.podpool("request-list")).containsPattern(id + ".* requested .*withheld");
        eventually().until(() -> JSON.readTree(site.podpool("pools", "--output=json"))
                .findValuesAsText("waiting")
                .equals(List.of("1", "1")));

        session.delete(oldLauncher);
        eventually().until(() -> whyWithheld().equals("another launcher still has node records for it"));
        staysRequested(id);
        assertThat(zuul.node(running).path("state").asText()).isEqualTo("in-use");

        session.delete("nodes/" + running);
        zuul.giveBack(zuul.accept(id).get(0));
    }

    private static String whyWithheld() {
        return session.get("components/pool/podpool")
                .at("/withheld_providers/cluster")
                .asText();
    }

    /** Registers a pool as Nodepool does, and returns its path. */
    private static String register(String provider, String... labels) {
        ObjectNode pool = JSON.createObjectNode()
                .put("id", provider + "-pool")
                .put("provider_name", provider)
                .put("priority", 100);
        pool.set("supported_labels", JSON.valueToTree(labels));
        return "components/pool/" + session.createEphemeral("components/pool/nodepool", pool);
    }

    private static void staysRequested(String id) {
        eventually().during(Duration.ofMillis(700)).until(() -> zuul.stateOf(id).equals("requested"));
    }
}
