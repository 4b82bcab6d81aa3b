package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.poolOf;
import static dev.podpool.allocator.SampleConfigs.provider;
import static dev.podpool.allocator.SampleConfigs.template;
import static dev.podpool.allocator.SampleConfigs.warm;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.SealingKey;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Label;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.Provider;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WarmPoolTest {
    private static Rig warmed(Object... config) {
        var rig = new Rig(config);
        rig.launcherCatchesUp();
        return rig;
    }

    @Test
    void aWarmNodeIsHandedOutInOneDecisionAndReplaced() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a"), warm("a", 2));
        assertThat(rig.request("1", "a").getStatus().getState()).isEqualTo(FULFILLED);
        assertThat(rig.liveNodes())
                .extracting(Node::getState)
                .containsExactly(NodeState.IN_USE, NodeState.READY, NodeState.LAUNCHING);
    }

    @Test
    void aWarmNodeStillStartingIsPromised() {
        var rig = new Rig(pool("ci", pods(1), "a"), warm("a", 1));
        rig.request("1", "a");
        rig.launcherCatchesUp();
        assertThat(rig.state("1")).isEqualTo(FULFILLED);
        assertThat(rig.nodes).hasSize(1);
    }

    @Test
    void idleNodesOfAnotherLabelGiveWayOnlyAsManyAsNeeded() {
        Rig rig = warmed(pool("ci", pods(4), "a", "b"), warm("a", 4));
        rig.request("1", "b");
        rig.request("2", "b");
        rig.pass(3);
        assertThat(rig.nodesIn(NodeState.DELETING)).hasSize(2);

        rig.launcherCatchesUp();
        assertThat(rig.requestsIn(FULFILLED)).containsExactly("1", "2");
        assertThat(rig.nodesIn(NodeState.READY)).hasSize(2);
    }

    @Test
    void roomIsMadeInOnePoolOnly() {
        Rig rig = warmed(pool("x", pods(1), "a", "b"), pool("y", pods(1), "a", "b"), warm("a", 2));
        rig.request("1", "b");
        rig.pass(2);
        assertThat(rig.nodesIn(NodeState.DELETING)).hasSize(1);
    }

    @Test
    void aSetKeepsTheWarmNodeThatItCanUse() {
        Rig rig = warmed(pool("ci", pods(2), "a", "b"), warm("a", 2));
        rig.request("set", "a", "b");
        rig.launcherCatchesUp();
        assertThat(rig.status("set").getNodes().get(0).getId()).isEqualTo("0000000001");
    }

    @Test
    void warmNodesAtTwoLimitsDoNotTakeTurnsBlockingARequest() {
        var gpu = Map.of("gpu", 1.0);
        Rig rig = warmed(
                provider(
                        "k8s",
                        gpu,
                        poolOf("x", pods(1), template("idle", Map.of()), template("wanted", gpu)),
                        poolOf("y", UNLIMITED, template("idle-gpu", gpu))),
                warm("idle", 1),
                warm("idle-gpu", 1));
        rig.request("1", "wanted");
        for (int round = 0; round < 2; round++) {
            rig.nodesIn(NodeState.DELETING).forEach(node -> rig.report(node, NodePhase.GONE, ""));
        }
        assertThat(rig.state("1")).isEqualTo(LAUNCHING);
    }

    @Test
    void aStartingWarmNodeGivesUpItsTurnUnderMaxConcurrency() {
        Provider provider = provider("k8s", UNLIMITED, pool("ci", UNLIMITED, "a", "b"));
        provider.setMaxConcurrency(1);
        var rig = new Rig(provider, warm("a", 1));
        assertThat(rig.request("1", "b").getStatus().getState()).isEqualTo(LAUNCHING);
    }

    @Test
    void aWarmNodeThatDiedIsNeverHandedOut() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a"), warm("a", 1));
        Node dead = rig.nodesIn(NodeState.READY).get(0);
        rig.report(dead, NodePhase.LOST, "evicted");
        rig.request("1", "a");
        rig.launcherCatchesUp();
        assertThat(rig.status("1").getNodes().get(0).getId()).isNotEqualTo(dead.getId());
    }

    @Test
    void aCordonTakesAwayWarmNodesAndNoOthers() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a"), warm("a", 3));
        List<Node> warm = rig.nodesIn(NodeState.READY);
        rig.request("served", "a");
        rig.request("promised", it -> it.setCredentialKey(SealingKey.generate().publicKey()), "a");

        warm.forEach(node -> rig.report(node, NodePhase.DISRUPTED, "its host is cordoned"));

        assertThat(warm)
                .extracting(node -> rig.nodes.get(node.getId()).getState())
                .containsExactly(NodeState.IN_USE, NodeState.READY, NodeState.DELETING);
    }

    @Test
    void aPromisedNodeThatDiesIsReplaced() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a", "b"), warm("a", 1));
        Node dead = rig.nodesIn(NodeState.READY).get(0);
        rig.request("set", "a", "b");
        rig.report(dead, NodePhase.LOST, "evicted");
        rig.launcherCatchesUp();
        assertThat(rig.status("set").getNodes())
                .hasSize(2)
                .extracting(GrantedNode::getId)
                .doesNotContain(dead.getId());
    }

    @Test
    void maxReadyAgeReplacesIdleNodes() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a"), new Label("a", 1, 10));
        rig.pass(9);
        assertThat(rig.nodes).hasSize(1);
        rig.pass(1);
        assertThat(rig.liveNodes()).extracting(Node::getState).containsExactly(NodeState.READY, NodeState.LAUNCHING);

        rig.restart();
        rig.report(rig.nodesIn(NodeState.LAUNCHING).get(0), NodePhase.READY, "");
        assertThat(rig.liveNodes()).extracting(Node::getState).containsExactly(NodeState.DELETING, NodeState.READY);
    }

    @Test
    void anAgedNodeGoesFirstWithoutRoomAndAtTheLatestAfterALaunchTimeout() {
        Rig full = warmed(pool("ci", SampleConfigs.pods(1), "a"), new Label("a", 1, 10));
        full.pass(10);
        assertThat(full.liveNodes()).extracting(Node::getState).containsExactly(NodeState.DELETING);

        Rig slow = warmed(pool("ci", UNLIMITED, "a"), new Label("a", 1, 10));
        slow.pass(610);
        assertThat(slow.liveNodes())
                .extracting(Node::getState)
                .containsExactly(NodeState.DELETING, NodeState.LAUNCHING);
    }

    @Test
    void warmingABrokenLabelSlowsDown() {
        var rig = new Rig(pool("ci", UNLIMITED, "a"), warm("a", 1));
        for (int second = 0; second < 600; second++) {
            rig.nodesIn(NodeState.LAUNCHING).forEach(node -> rig.report(node, NodePhase.HOPELESS, "no such image"));
            rig.pass(1);
        }
        assertThat(rig.nodes).hasSizeBetween(5, 10);
    }

    @Test
    void aRestOutlivesARestartAndAConfigChangeUnlessTheLabelChanged() {
        var rig = new Rig(pool("ci", UNLIMITED, "a"), warm("a", 1));
        for (int i = 0; i < 2; i++) {
            rig.report(rig.nodesIn(NodeState.LAUNCHING).get(0), NodePhase.HOPELESS, "no such image");
        }
        rig.restart();
        rig.configure(SampleConfigs.config(pool("ci", UNLIMITED, "a", "b"), warm("a", 1)));
        assertThat(rig.nodesIn(NodeState.LAUNCHING)).isEmpty();
        assertThat(rig.allocator.takeCapacities().get(0).getResting()).isEqualTo(Map.of("a", "no such image"));

        rig.configure(SampleConfigs.config(poolOf("ci", UNLIMITED, template("a", Map.of("cores", 1.0))), warm("a", 1)));
        assertThat(rig.nodesIn(NodeState.LAUNCHING)).hasSize(1);
    }

    @Test
    void neitherCordonsNorFailuresBetweenGoodLaunchesRestALabel() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a"), warm("a", 1));
        for (int i = 0; i < 5; i++) {
            rig.report(rig.nodesIn(NodeState.READY).get(0), NodePhase.DISRUPTED, "its host is cordoned");
            rig.report(rig.nodesIn(NodeState.LAUNCHING).get(0), NodePhase.HOPELESS, "no such image");
            rig.launcherCatchesUp();
        }

        assertThat(rig.nodesIn(NodeState.READY)).hasSize(1);
    }

    @Test
    void warmingALabelWhosePodsDieOnceReadySlowsDown() {
        var rig = new Rig(pool("ci", UNLIMITED, "a"), warm("a", 1));
        for (int second = 0; second < 600; second++) {
            rig.launcherCatchesUp();
            rig.nodesIn(NodeState.READY).forEach(node -> rig.report(node, NodePhase.LOST, "it exited"));
            rig.pass(1);
        }

        assertThat(rig.nodes).hasSizeBetween(5, 10);
    }

    @Test
    void roomThatAnotherLabelFreesIsWarmedAtOnce() {
        Rig rig = warmed(pool("ci", pods(1), "a", "b"), warm("a", 1));
        rig.request("1", "b");
        rig.launcherCatchesUp();
        rig.finish("1");

        assertThat(rig.nodesIn(NodeState.READY)).hasSize(1);
    }

    @Test
    void aWarmNodeWaitsForItsCredential() {
        Rig rig = warmed(pool("ci", UNLIMITED, "a"), warm("a", 1));
        Node before = rig.nodesIn(NodeState.READY).get(0);
        rig.request("1", it -> it.setCredentialKey(SealingKey.generate().publicKey()), "a");
        rig.report(before, NodePhase.READY, "");
        assertThat(rig.state("1")).isEqualTo(LAUNCHING);

        rig.launcherCatchesUp();
        assertThat(rig.nodesIn(NodeState.READY)).hasSize(1);
        assertThat(rig.status("1").getNodes().get(0).getCredential().getJwe()).isEqualTo("sealed-" + before.getId());
        rig.finish("1");
        assertThat(rig.status("1").getNodes().get(0).getCredential()).isNull();
    }
}
