package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.config;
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
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiveConfigTest {
    @Test
    void aStalePublisherIsRefused() {
        var rig = new Rig(pool("ci", UNLIMITED, "a"));
        Reply reply = rig.send(new ConfigChanged(0L, ConfigSource.WATCHED, config(pool("ci", UNLIMITED, "b")), null));
        assertThat(reply.getMessage()).isEqualTo("this config replaces version 0, but version 1 is in force");
        assertThat(rig.published).isEmpty();
    }

    @Test
    void aLoweredLimitDrainsIdleNodesAndLeavesThoseInUse() {
        var rig = new Rig(pool("ci", pods(5), "a"), warm("a", 2));
        Stream.of("1", "2").forEach(id -> rig.request(id, "a"));
        rig.launcherCatchesUp();
        rig.configure(config(pool("ci", pods(1), "a"), warm("a", 2)));
        rig.request("3", "a");
        rig.finish("1");
        assertThat(rig.liveNodes()).extracting(Node::getRequestId).containsExactly("2");

        rig.finish("2");
        assertThat(rig.state("3")).isEqualTo(FULFILLED);
    }

    @Test
    void whenAPoolGoesItsWaitersMoveOrFailAndItsNodesAreStillCleanedUp() {
        var rig = new Rig(provider("old", pods(1), pool("ci", UNLIMITED, "a", "b")));
        rig.request("running", "a");
        rig.launcherCatchesUp();
        rig.request("moves", "a");
        rig.request("fails", "b");
        rig.pass(1);
        rig.configure(config(provider("new", UNLIMITED, pool("ci", UNLIMITED, "a"))));
        rig.pass(59);
        rig.restart();
        assertThat(rig.state("fails")).isEqualTo(RequestState.WAITING);
        rig.pass(1);

        assertThat(rig.statuses.values())
                .extracting(RequestStatus::getState)
                .containsExactly(FULFILLED, LAUNCHING, FAILED);
        assertThat(rig.status("fails").getReason()).startsWith("no pool offers the label b");
        rig.finish("running");
        assertThat(rig.nodeOf("running").getState()).isEqualTo(NodeState.DELETED);
    }

    @Test
    void aDrainLeavesOldAndNewRequestsWaitingInTheirOrder() {
        var rig = new Rig(provider("k8s", pods(1), pool("ci", UNLIMITED, "a")));
        Stream.of("running", "old").forEach(id -> rig.request(id, "a"));
        rig.configure(config(provider("k8s", pods(0), pool("ci", UNLIMITED, "a"))));
        rig.request("new", "a");
        rig.finish("running");
        rig.pass(600);
        assertThat(rig.requestsIn(RequestState.WAITING)).containsExactly("old", "new");

        rig.configure(config(provider("k8s", pods(1), pool("ci", UNLIMITED, "a"))));
        assertThat(rig.requestsIn(LAUNCHING)).containsExactly("old");
    }

    @Test
    void aHalfWrittenFileCostsNoRequestItsPlace() {
        Config whole = config(pool("ci", pods(1), "a"));
        var rig = new Rig(pool("ci", pods(1), "a"));
        Stream.of("launching", "waiting").forEach(id -> rig.request(id, "a"));
        rig.configure(config());
        rig.pass(2);
        assertThat(rig.status("waiting").getReason()).contains("up to a minute", "no pool offers the label a");
        rig.configure(whole);
        rig.launcherCatchesUp();
        rig.pass(100);

        assertThat(rig.state("launching")).isEqualTo(FULFILLED);
        assertThat(rig.status("waiting").getReason()).startsWith("waiting for max-pods");
    }

    @Test
    void aNodeWhoseLabelChangedIsNeverHandedOut() {
        var rig = new Rig(poolOf("ci", UNLIMITED, template("a", cores(1))), warm("a", 1));
        rig.request("1", "a");
        rig.configure(config(poolOf("ci", UNLIMITED, template("a", cores(2))), warm("a", 1)));
        rig.launcherCatchesUp();
        assertThat(rig.liveNodes())
                .hasSize(2)
                .allMatch(node -> node.getResources().get("cores") == 2);
        assertThat(rig.state("1")).isEqualTo(FULFILLED);
    }

    @Test
    void anUnrelatedChangeKeepsWarmNodesAndALowerMinReadyTrimsThem() {
        var rig = new Rig(pool("ci", pods(5), "a"), warm("a", 3));
        rig.launcherCatchesUp();
        rig.configure(config(pool("ci", pods(9), "a", "b"), warm("a", 2)));
        assertThat(rig.liveNodes())
                .extracting(Node::getState)
                .containsExactly(NodeState.READY, NodeState.READY, NodeState.DELETING);
    }
}
