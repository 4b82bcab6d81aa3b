package dev.podpool.allocator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.RequestState;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The allocator starts from records that are older than the cluster. */
class LostDataTest {
    private final Rig rig =
            new Rig(SampleConfigs.pool("ci", SampleConfigs.UNLIMITED, "small"), SampleConfigs.warm("small", 1));

    private Node warmNodeAfterAStart() {
        rig.launcherCatchesUp();
        rig.restart("second");
        return rig.nodesIn(NodeState.READY).get(0);
    }

    private void report(Node node, NodePhase phase, Consumer<NodeStatus> more) {
        NodeStatus status = Rig.seen(node, phase, "it was handed to request blue");
        more.accept(status);
        rig.send(status);
    }

    @Test
    void aWarmNodeIsHandedOutOnlyOnceThisRunHasSeenItUnused() {
        Node warm = warmNodeAfterAStart();
        rig.request("green", "small");
        report(warm, NodePhase.READY, status -> status.setDoubtedIn("first"));
        assertThat(rig.state("green")).isEqualTo(RequestState.LAUNCHING);

        rig.report(warm, NodePhase.READY, "");
        assertThat(rig.state("green")).isEqualTo(RequestState.FULFILLED);
        assertThat(rig.nodeOf("green").getId()).isEqualTo(warm.getId());
    }

    @Test
    void aWarmNodeThatAJobHasHadIsSetAsideAndItsRequestGetsAnother() {
        Node warm = warmNodeAfterAStart();
        rig.request("green", "small");
        rig.report(warm, NodePhase.TAKEN, "it was handed to request blue");
        rig.launcherCatchesUp();
        assertThat(rig.state("green")).isEqualTo(RequestState.FULFILLED);
        rig.finish("green");

        assertThat(rig.nodesIn(NodeState.STRAY))
                .extracting(Node::getId, Node::getReason, Node::getTenant)
                .containsExactly(
                        org.assertj.core.groups.Tuple.tuple(warm.getId(), "it was handed to request blue", null));
    }

    @Test
    void aDoubtedNodeThatWasToBeDeletedStaysIfItIsTaken() {
        Node warm = warmNodeAfterAStart();
        rig.send(NodeDeletionRequested.newBuilder().setNodeId(warm.getId()).build());
        assertThat(rig.nodes.get(warm.getId()).getDoubtedIn()).isEqualTo("second");

        rig.report(warm, NodePhase.TAKEN, "");
        assertThat(rig.nodes.get(warm.getId()).getState()).isEqualTo(NodeState.STRAY);
    }

    @Test
    void aReusedIdGoesBackToThePodThatHasItAndThatPodsReportsDoNotCount() {
        warmNodeAfterAStart();
        rig.request("green", "small", "small");
        Node reused = rig.nodeOf("green");
        report(reused, NodePhase.READY, status -> status.setRun("first"));
        assertThat(rig.published).isEmpty();

        report(reused, NodePhase.TAKEN, status -> status.setRun("first"));
        rig.launcherCatchesUp();
        assertThat(rig.status("green").getNodes())
                .extracting(GrantedNode::getId)
                .hasSize(2)
                .doesNotContain(reused.getId());
        assertThat(rig.nodesIn(NodeState.STRAY)).extracting(Node::getRun).containsExactly("first");
    }

    @Test
    void aLauncherThatIsMerelyBehindSetsNothingAside() {
        rig.launcherCatchesUp();
        rig.request("blue", "small");
        rig.report(rig.nodeOf("blue"), NodePhase.TAKEN, "");

        assertThat(rig.published).isEmpty();
    }

    @Test
    void recordsThatOnlyOneSideHasAreBroughtTogether() {
        rig.launcherCatchesUp();
        rig.request("blue", "small");
        Node inUse = rig.nodeOf("blue");
        report(inUse, NodePhase.RECORDED, status -> status.setRecordedAs(NodeState.IN_USE));
        assertThat(rig.published).isEmpty();

        report(inUse, NodePhase.RECORDED, status -> status.setRecordedAs(NodeState.READY));
        assertThat(rig.published)
                .singleElement()
                .extracting("id", "state")
                .containsExactly(inUse.getId(), NodeState.IN_USE);

        report(inUse, NodePhase.RECORDED, status -> status.setNodeId("0000000099"));
        assertThat(rig.nodesIn(NodeState.STRAY)).extracting(Node::getId).containsExactly("0000000099");
    }
}
