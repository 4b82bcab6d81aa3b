package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.cores;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.poolOf;
import static dev.podpool.allocator.SampleConfigs.provider;
import static dev.podpool.allocator.SampleConfigs.template;
import static dev.podpool.allocator.SampleConfigs.warm;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.QuotaRefusal;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the allocator does with a cluster's own quotas, defaults and lack of hosts. */
class ClusterLimitsTest {
    private Rig rig = new Rig(pool("ci", UNLIMITED, "a", "b"));
    private int quota = 4;
    private int othersUse;
    private int refusals;
    private final Set<String> pods = new HashSet<>();

    /** Plays a launcher whose provider k8s has a quota on pods. The newest order reaches the cluster first. */
    private void clusterCatchesUp() {
        for (List<Node> due = rig.ordered(); !due.isEmpty(); due = rig.ordered()) {
            Node node = due.get(due.size() - 1);
            if (node.getState() == NodeState.DELETING) {
                pods.remove(node.getId());
                rig.report(node, NodePhase.GONE, "");
            } else if (!node.getSite().getProvider().equals("k8s")
                    || (pods.size() + othersUse < quota && pods.add(node.getId()))) {
                rig.report(node, NodePhase.READY, "");
            } else {
                refusals++;
                NodeStatus seen = Rig.seen(node, NodePhase.STARTING, "exceeded quota");
                seen.setQuota(new QuotaRefusal("small", "pods", 1.0, (double) pods.size() + othersUse, (double) quota));
                rig.send(seen);
            }
        }
    }

    private void pass(int seconds) {
        for (int i = 0; i < seconds; i++) {
            rig.pass(1);
            clusterCatchesUp();
        }
    }

    private List<String> servedInTurn() {
        List<String> served = new ArrayList<>();
        for (clusterCatchesUp(); !rig.requestsIn(FULFILLED).isEmpty(); clusterCatchesUp()) {
            served.add(rig.requestsIn(FULFILLED).get(0));
            rig.send(new RequestReleased(served.get(served.size() - 1), null, null));
        }
        return served;
    }

    private static Provider spare(int pods) {
        Pool pool = pool("ci", pods(pods), "a");
        pool.setPriority(200);
        return provider("spare", UNLIMITED, pool);
    }

    @Test
    void setsUnderAQuotaRunOneAfterTheOther() {
        IntStream.range(0, 8).forEach(i -> rig.request("r" + i, "a", "a", "a"));

        assertThat(servedInTurn()).hasSize(8);
    }

    @Test
    void aQuotaKeepsTheOrderAndGivesItsReasonAlsoAfterARestart() {
        quota = 1;
        rig.request("running", "a");
        clusterCatchesUp();
        rig.request("old", "a");
        clusterCatchesUp();
        rig.restart();
        rig.request("young", "b");
        rig.request("urgent", it -> it.setPriority(1), "a");

        assertThat(rig.status("young").getReason())
                .isEqualTo("waiting for the cluster's quota small on the pods of pool k8s/ci: 1 of 1 in use, 1 needed");
        assertThat(servedInTurn()).containsExactly("running", "urgent", "old", "young");
        assertThat(refusals).isOne();
    }

    @Test
    void warmNodesGiveWayAtAQuota() {
        rig = new Rig(pool("ci", UNLIMITED, "a", "b"), warm("a", 4));
        clusterCatchesUp();
        rig.request("1", "b");
        clusterCatchesUp();

        assertThat(rig.state("1")).isEqualTo(FULFILLED);
        assertThat(rig.nodesIn(NodeState.READY)).hasSize(3);
    }

    @Test
    void aRefusedRequestGoesToAnotherProviderAtOnce() {
        rig = new Rig(provider("k8s", UNLIMITED, pool("ci", UNLIMITED, "a")), spare(9));
        othersUse = 4;
        rig.request("1", "a");
        clusterCatchesUp();

        assertThat(rig.status("1").getNodes().get(0).getSite().getProvider()).isEqualTo("spare");
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "4, 4", "4, 2", "4, 0"})
    void waitersCauseFewRefusalsAndFindRoomWhenTheQuotaGrows(int hard, int foreign) {
        quota = hard;
        othersUse = foreign;
        IntStream.range(0, 300).forEach(i -> rig.request("r" + i, "a"));
        clusterCatchesUp();
        refusals = 0;
        pass(100);
        assertThat(refusals).isBetween(5, 15);
        assertThat(rig.requestsIn(FULFILLED)).hasSize(hard - foreign);

        quota = 100;
        pass(30);
        assertThat(rig.requestsIn(FULFILLED)).hasSize(100 - foreign);
    }

    @Test
    void aSetLargerThanTheQuotaFailsAndOneThatOthersCrowdOutLetsSmallOnesPass() {
        rig.request("too-large", "a", "a", "a", "b", "b");
        clusterCatchesUp();
        othersUse = 2;
        rig.request("crowded-out", "a", "a", "a");
        clusterCatchesUp();
        rig.request("small", "a");
        clusterCatchesUp();

        assertThat(rig.status("too-large").getReason())
                .endsWith("it can never fit: the cluster's quota small allows 4 pods, and it needs 5");
        assertThat(rig.statuses.values())
                .extracting(RequestStatus::getState)
                .containsExactly(FAILED, WAITING, FULFILLED);
        othersUse = 0;
        pass(5);
        assertThat(rig.state("crowded-out")).isEqualTo(FULFILLED);
    }

    @Test
    void whatTheClusterAddsToAPodIsCounted() {
        rig = new Rig(pool("ci", cores(2), "a"));
        IntStream.range(0, 5).forEach(i -> rig.request("r" + i, "a"));
        for (Node node : rig.nodesIn(NodeState.LAUNCHING)) {
            assertThat(node.getLaunch().getMeasure()).isTrue();
            NodeStatus seen = Rig.seen(node, NodePhase.STARTING, "the cluster reserves more");
            seen.setResources(cores(1));
            rig.send(seen);
        }
        rig.restart();
        rig.launcherCatchesUp();

        assertThat(rig.requestsIn(FULFILLED)).containsExactly("r0", "r1");
        assertThat(rig.liveNodes()).allMatch(node -> node.getResources().get("cores") == 1);
    }

    @Test
    void aRequestWhoseSizeIsMeasuredAgainAndAgainNeverFailsForIt() {
        rig = new Rig(poolOf("ci", cores(2), template("a", Map.of()), template("b", cores(2))));
        rig.request("running", "b");
        rig.launcherCatchesUp();
        rig.request("patient", "a");
        for (int minute = 0; minute < 15; minute++) {
            NodeStatus seen = Rig.seen(rig.nodeOf("patient"), NodePhase.STARTING, "the cluster reserves more");
            seen.setResources(cores(1));
            rig.send(seen);
            rig.launcherCatchesUp();
            assertThat(rig.state("patient")).isEqualTo(WAITING);
            rig.pass(61);
        }
    }

    @Test
    void aSizeThatFitsNoLimitIsMeasuredAgainAfterAMinute() {
        rig = new Rig(pool("ci", cores(2), "a"));
        rig.request("1", "a");
        NodeStatus seen = Rig.seen(rig.nodeOf("1"), NodePhase.STARTING, "the cluster reserves more");
        seen.setResources(cores(3));
        rig.send(seen);
        rig.launcherCatchesUp();
        rig.pass(61);
        rig.request("2", "a");

        assertThat(rig.status("1").getReason()).contains("max-cores of pool k8s/ci is 2, and it needs 3");
        assertThat(rig.state("2")).isEqualTo(LAUNCHING);
    }

    @Test
    void podsWithoutAHostMoveAfterTwoMinutesAsFarAsAnotherProviderHasRoom() {
        rig = new Rig(provider("k8s", UNLIMITED, pool("ci", UNLIMITED, "a")), spare(1));
        for (String id : List.of("has-host", "first", "second")) {
            rig.request(id, "a");
            NodeStatus seen = Rig.seen(rig.nodeOf(id), NodePhase.STARTING, "0/1 nodes are available");
            seen.setHost(id.equals("has-host") ? "host" : null);
            rig.send(seen);
        }
        rig.pass(119);
        assertThat(rig.nodes).hasSize(3);
        rig.pass(3);

        assertThat(Stream.of("has-host", "first", "second")
                        .map(id -> rig.nodeOf(id).getSite().getProvider()))
                .containsExactly("k8s", "spare", "k8s");
        assertThat(rig.requestsIn(LAUNCHING)).hasSize(3);
    }
}
