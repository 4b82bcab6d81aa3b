package dev.podpool.system.stories;

import static dev.podpool.client.PodpoolClient.nodes;
import static dev.podpool.events.RequestState.CANCELLED;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.RELEASED;
import static dev.podpool.events.RequestState.WAITING;
import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.Failure;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One whole story for each scheduling feature, through Kafka, with real pods. */
class SchedulingIT {
    @AutoClose
    private static final Installation PODPOOL = Installation.start(config("", provider("k8s", 1, "", "idle")));

    private final PodpoolClient client = PODPOOL.client();
    private final List<String> asked = new ArrayList<>();

    private static String config(String top, String... providers) {
        return top + "\nproviders:\n" + String.join("", providers);
    }

    private static String provider(String name, int maxPods, String extra, String... labels) {
        String offered = Arrays.stream(labels)
                .map(label -> "{name: %s, image: $IMAGE, image-pull: Never}".formatted(label))
                .collect(Collectors.joining(", "));
        return "- {name: %s, driver: openshiftpods, context: $CONTEXT, max-pods: %d, %s pools: [{name: $NAMESPACE, labels: [%s]}]}\n"
                .formatted(name, maxPods, extra, offered);
    }

    private String ask(NodesRequested.Builder request) {
        asked.add(request.getId());
        var unused = client.request(request.build());
        return request.getId();
    }

    private GrantedNode served(String id) {
        return PODPOOL.awaitState(id, FULFILLED).getNodes().get(0);
    }

    private static List<Node> nodesIn(NodeState state) {
        return PODPOOL.nodes().stream().filter(node -> node.getState() == state).toList();
    }

    @AfterEach
    void nothingIsLeft() {
        asked.forEach(id -> get(client.release(id)));
        PODPOOL.reconfigure(config("", provider("k8s", 1, "", "idle")));
        eventually().until(() -> PODPOOL.nodes().stream().allMatch(node -> node.getState() == NodeState.DELETED));
        assertThat(Cluster.shared()
                        .admin()
                        .pods()
                        .inNamespace(PODPOOL.namespace())
                        .list()
                        .getItems())
                .isEmpty();
    }

    @Test
    void aWarmNodeComesWithItsVolumeIsReplacedAndGivesWay() {
        PODPOOL.reconfigure(config(
                "labels: [{name: warm, min-ready: 1}]",
                provider("k8s", 2, "", "warm, volume-claims: [{name: work, mount-path: /work, size: 1Gi}]", "cold")));
        Node warm = eventually()
                .until(() -> nodesIn(NodeState.READY), ready -> !ready.isEmpty())
                .get(0);

        GrantedNode node = served(ask(nodes("warm")));
        assertThat(node.getId()).isEqualTo(warm.getId());
        assertThat(PODPOOL.exec(node, "echo kept > /work/file; cat /work/file")).isEqualTo("kept\n");
        eventually().until(() -> nodesIn(NodeState.READY).size() == 1);

        served(ask(nodes("cold")));
        assertThat(nodesIn(NodeState.READY)).isEmpty();
    }

    @Test
    void aWarmPodThatIsDeletedOrTooOldIsReplaced() {
        PODPOOL.reconfigure(
                config("labels: [{name: warm, min-ready: 1, max-ready-age: 2}]", provider("k8s", 2, "", "warm")));
        eventually().until(() -> nodesIn(NodeState.DELETED).stream()
                .anyMatch(node -> node.getReason().contains("max-ready-age")));

        PODPOOL.reconfigure(config("labels: [{name: other, min-ready: 1}]", provider("k8s", 2, "", "other")));
        Node dead = eventually()
                .until(
                        () -> nodesIn(NodeState.READY),
                        ready -> ready.size() == 1 && ready.get(0).getLabel().equals("other"))
                .get(0);
        Cluster.shared()
                .admin()
                .pods()
                .inNamespace(PODPOOL.namespace())
                .withName(dead.getPod())
                .delete();
        eventually().until(() -> nodesIn(NodeState.DELETED).stream()
                .anyMatch(node -> node.getId().equals(dead.getId())));
        assertThat(PODPOOL.exec(served(ask(nodes("other"))), "echo alive")).isEqualTo("alive\n");
    }

    @Test
    void aSetWaitsWholeIsNotPassedAndComesInOrder() {
        PODPOOL.reconfigure(config("", provider("k8s", 3, "", "web", "db")));
        String running = ask(nodes("web"));
        String set = ask(nodes("db", "web", "db"));
        String small = ask(nodes("web"));
        assertThat(PODPOOL.awaitState(small, WAITING).getReason()).contains("kept for a request ahead");
        assertThat(PODPOOL.request("web", "web", "web", "web").getReason())
                .isEqualTo("it can never fit: max-pods of provider k8s is 3, and it needs 4");

        get(client.release(running));
        assertThat(PODPOOL.awaitState(set, FULFILLED).getNodes())
                .extracting(node -> PODPOOL.pod(node).getMetadata().getLabels().get("nodepool_node_label"))
                .containsExactly("db", "web", "db");
    }

    @Test
    void tenantsTakeTurnsWithinTheirLimitsAndAPriorityCanBeRevised() {
        PODPOOL.reconfigure(config(
                "tenant-resource-limits: [{tenant-name: capped, max-cores: 0.01}]",
                provider("k8s", 2, "", "small, cpu: 0.01")));
        String capped = ask(nodes("small").setTenant("capped"));
        String overCap = ask(nodes("small").setTenant("capped").setPriority(1));
        String busy = ask(nodes("small").setTenant("busy"));
        String busyAgain = ask(nodes("small").setTenant("busy"));
        String quiet = ask(nodes("small").setTenant("quiet"));
        assertThat(get(client.explain(overCap)).getStatus().getReason())
                .isEqualTo("waiting for max-cores of tenant capped: 0.01 of 0.01 in use, 0.01 needed");
        assertThat(get(client.explain(busyAgain)).getPlaceInLine()).isEqualTo(2);

        assertThat(get(client.release(overCap)).getState()).isEqualTo(CANCELLED);
        get(client.release(capped));
        served(quiet);
        String late = ask(nodes("small").setTenant("busy"));
        get(client.revise(new PriorityRevised(late, 100, null, null)));
        get(client.release(busy));
        served(late);
        assertThat(get(client.explain(busyAgain)).getStatus().getState()).isEqualTo(WAITING);
    }

    @Test
    void workSpillsOverAndMovesAwayFromAFailingProvider() {
        PODPOOL.reconfigure(config(
                "",
                provider("best", 1, "priority: 1,", "small"),
                provider("broken", 9, "priority: 2,", "small").replace("$IMAGE", "localhost/missing"),
                provider("last", 9, "priority: 3,", "small")));
        assertThat(served(ask(nodes("small").setProvider("last"))).getSite().getProvider())
                .isEqualTo("last");
        assertThat(served(ask(nodes("small"))).getSite().getProvider()).isEqualTo("best");
        assertThat(served(ask(nodes("small"))).getSite().getProvider()).isEqualTo("last");
        assertThat(PODPOOL.nodes())
                .anyMatch(node -> node.getSite().getProvider().equals("broken")
                        && node.getReason().contains("ErrImageNeverPull"));
    }

    @Test
    void aLeaseThatIsNotRenewedFreesItsSlotAndAnImpatientRequestFails() {
        PODPOOL.reconfigure(config("", provider("k8s", 1, "", "small")));
        String job = ask(nodes("small").setLeaseSeconds(600));
        GrantedNode node = served(job);
        assertThat(PODPOOL.awaitState(ask(nodes("small").setMaxWaitSeconds(1)), FAILED)
                        .getReason())
                .startsWith("after 1 s it was still waiting for max-pods");
        assertThat(get(client.renew(job)).getLeaseExpiresAt())
                .isAfter(get(client.await(job)).getFulfilledAt().plusSeconds(600));
        get(client.release(job));
        eventually().until(() -> PODPOOL.pod(node) == null);

        assertThat(PODPOOL.awaitState(ask(nodes("small").setLeaseSeconds(1)), RELEASED)
                        .getReason())
                .isEqualTo("its lease of 1 s ran out");
    }

    @Test
    void aHeldNodeKeepsItsFilesAndItsSlotUntilTheHoldEnds() {
        PODPOOL.reconfigure(config(
                "", provider("k8s", 1, "", "small, volume-claims: [{name: work, mount-path: /work, size: 1Gi}]")));
        String job = ask(nodes("small"));
        GrantedNode node = served(job);
        PODPOOL.exec(node, "echo evidence > /work/log");
        get(client.hold(new NodeHeld(node.getId(), "ops", "flaky test", 0, null, null)));
        get(client.release(job));
        String next = ask(nodes("small"));
        PODPOOL.awaitState(next, WAITING);
        assertThat(PODPOOL.exec(node, "cat /work/log")).isEqualTo("evidence\n");

        get(client.hold(new NodeHeld(node.getId(), "ops", "done with it", 1, null, null)));
        GrantedNode successor = served(next);
        assertThat(PODPOOL.pod(node)).isNull();

        get(client.deleteNode(successor.getId()));
        assertThat(PODPOOL.awaitState(next, FAILED).getFailure()).isEqualTo(Failure.NODE_LOST);
    }

    @Test
    void aRemovedProviderDrains() {
        PODPOOL.reconfigure(config("", provider("old", 1, "", "small", "retired")));
        GrantedNode running = served(ask(nodes("small")));
        String moves = ask(nodes("small"));
        String stranded = ask(nodes("retired"));
        PODPOOL.awaitState(stranded, WAITING);

        PODPOOL.reconfigure(config("", provider("new", 1, "", "small")));
        assertThat(served(moves).getSite().getProvider()).isEqualTo("new");
        assertThat(get(client.explain(stranded)).getStatus().getReason())
                .isEqualTo("waiting up to a minute for a config that can serve it:"
                        + " no pool offers the label retired; there are small");
        assertThat(PODPOOL.awaitState(ask(nodes("retired")), FAILED).getReason())
                .isEqualTo("no pool offers the label retired; there are small");
        assertThat(PODPOOL.exec(running, "echo still here")).isEqualTo("still here\n");
    }

    @Test
    void maxPodsHoldsAtEveryInstantOfABurstOfAThousand() {
        PODPOOL.reconfigure(config("", provider("k8s", 20, "", "instant, scheduler-name: instant")));
        var admin = Cluster.shared().admin();
        try (var kubelet = new InstantKubelet(admin, PODPOOL.namespace());
                var auditor = new Auditor(PODPOOL.kafka(), admin, PODPOOL.namespace(), 20)) {
            var ids = IntStream.range(0, 1000).mapToObj(i -> "burst-" + i).toList();
            var jobs = ids.stream()
                    .map(id -> client.request(nodes("instant").setId(id).build())
                            .thenCompose(status -> client.release(id)))
                    .toList();
            assertThat(jobs.stream().map(job -> get(job).getState())).containsOnly(RELEASED);
            assertThat(auditor.verdict(ids)).isEmpty();
            assertThat(auditor.mostPods()).isBetween(2, 20);
        }
    }
}
