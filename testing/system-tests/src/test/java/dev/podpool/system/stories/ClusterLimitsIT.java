package dev.podpool.system.stories;

import static dev.podpool.client.PodpoolClient.nodes;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.WAITING;
import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A real API server's quotas and defaults. A stand-in kubelet runs the pods, since the test host has few cores. */
class ClusterLimitsIT {
    private static final String IDLE =
            "providers: [{name: idle, driver: openshiftpods, context: $CONTEXT, pools: [{name: $NAMESPACE}]}]";

    @AutoClose
    private static final Installation PODPOOL = Installation.start(IDLE);

    private final KubernetesClient admin = Cluster.shared().admin();
    private final String namespace = Cluster.shared().newNamespace("limits");
    private final List<String> asked = new ArrayList<>();

    @AutoClose
    final InstantKubelet kubelet = new InstantKubelet(admin, namespace);

    private String provider(String name, String keys, String scheduler) {
        return """
                - {name: %s, driver: openshiftpods, context: $CONTEXT, %s pools: [{name: %s, labels: [
                    {name: job, image: $IMAGE, scheduler-name: %4$s}, {name: idle, image: $IMAGE, scheduler-name: %4$s}]}]}
                """.formatted(name, keys, namespace, scheduler);
    }

    private void apply(String kind, String spec) {
        admin.resource("apiVersion: v1\nkind: %s\nmetadata: {name: small}\nspec: %s".formatted(kind, spec))
                .inNamespace(namespace)
                .serverSideApply();
    }

    private String ask(NodesRequested.Builder request) {
        asked.add(request.getId());
        var unused = PODPOOL.client().request(request.build());
        return request.getId();
    }

    private static RequestStatus status(String id) {
        return get(PODPOOL.client().explain(id)).getStatus();
    }

    private static List<String> in(RequestState state, List<String> ids) {
        return ids.stream().filter(id -> status(id).getState() == state).toList();
    }

    private static List<Node> nodesIn(NodeState state) {
        return PODPOOL.nodes().stream().filter(node -> node.getState() == state).toList();
    }

    @AfterEach
    void nothingIsLeft() {
        asked.forEach(id -> get(PODPOOL.client().release(id)));
        PODPOOL.reconfigure(IDLE);
        eventually().until(() -> PODPOOL.nodes().stream().allMatch(node -> node.getState() == NodeState.DELETED));
    }

    @Test
    void underAQuotaWarmPodsGiveWayAndSetsRunWholeAndInOrder() {
        apply("ResourceQuota", "{hard: {pods: '4'}}");
        PODPOOL.reconfigure("labels: [{name: idle, min-ready: 4}]\nproviders:\n" + provider("k8s", "", "instant"));
        eventually().until(() -> nodesIn(NodeState.READY).size() == 4);

        List<String> sets = new ArrayList<>(
                Stream.generate(() -> ask(nodes("job", "job", "job"))).limit(4).toList());
        eventually()
                .until(() ->
                        in(FULFILLED, sets).size() == 1 && in(WAITING, sets).size() == 3);
        String urgent = ask(nodes("job", "job", "job").setPriority(1));
        sets.add(urgent);
        assertThat(PODPOOL.awaitState(urgent, WAITING).getReason()).contains("the cluster's quota small on the pods");

        List<String> served = new ArrayList<>();
        while (served.size() < sets.size()) {
            List<String> running = eventually().until(() -> in(FULFILLED, sets), ids -> !ids.isEmpty());
            assertThat(running).hasSize(1);
            served.addAll(running);
            get(PODPOOL.client().release(running.get(0)));
        }
        // One set may pass it: the one that is launching just then, to see whether the quota has grown.
        assertThat(served.indexOf(urgent)).isBetween(1, 2);
        assertThat(PODPOOL.awaitState(ask(nodes("job", "job", "job", "job", "job")), FAILED)
                        .getReason())
                .contains("it can never fit: the cluster's quota small allows 4 pods, and it needs 5");

        List<String> singles = Stream.generate(() -> ask(nodes("job"))).limit(8).toList();
        eventually().until(() -> in(FULFILLED, singles).size() == 4);
        apply("ResourceQuota", "{hard: {pods: '40'}}");
        singles.forEach(id -> PODPOOL.awaitState(id, FULFILLED));
    }

    @Test
    void aLimitRangesDefaultCountsAgainstMaxCores() {
        apply("LimitRange", "{limits: [{type: Container, default: {cpu: '1'}}]}");
        PODPOOL.reconfigure("providers:\n" + provider("k8s", "max-cores: 2,", "instant"));
        try (var auditor = new Auditor(PODPOOL.kafka(), admin, namespace, 2)) {
            List<String> ids = Stream.generate(() -> ask(nodes("job"))).limit(5).toList();

            eventually()
                    .until(() ->
                            in(FULFILLED, ids).size() == 2 && in(WAITING, ids).size() == 3);
            assertThat(status(in(WAITING, ids).get(0)).getReason()).contains("max-cores", "2 of 2 in use");
            in(FULFILLED, ids).forEach(id -> get(PODPOOL.client().release(id)));
            eventually().until(() -> in(FULFILLED, ids).size() == 2);
            assertThat(auditor.mostPods()).isEqualTo(2);
        }
    }

    @Test
    void aPodThatNoHostTakesMovesToAFreeProvider() {
        PODPOOL.reconfigure("providers:\n"
                + provider("full", "priority: 1, pending-timeout: 1,", "nobody")
                + provider("free", "", "instant"));

        RequestStatus served = PODPOOL.awaitState(ask(nodes("job")), FULFILLED);

        assertThat(served.getNodes().get(0).getSite().getProvider()).isEqualTo("free");
        assertThat(PODPOOL.nodes()).anyMatch(node -> node.getReason().startsWith("no host took it"));
    }
}
