package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.warm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Actor;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.Outcome;
import dev.podpool.events.ProviderDrained;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import org.junit.jupiter.api.Test;

/** Who gives an order, and the state that they saw when they gave it. */
class OrdersTest {
    private static final Actor ADMIN = new Actor("ada", true, null);
    private static final Actor MEMBER = new Actor("bob", false, null);

    private final Rig rig = new Rig(pool("ci", pods(1), "a"));

    private String running(String id) {
        rig.request(id, request -> request.setBy(MEMBER), "a");
        rig.launcherCatchesUp();
        return rig.nodeOf(id).getId();
    }

    @Test
    void aChangeNamesWhoMadeItAndWhatFollowsIsPodpools() {
        String node = running("job");
        rig.request("next", "a");
        assertThat(rig.status("next").getChangedBy()).isEqualTo("a Kafka producer");
        assertThat(rig.nodes.get(node).getAskedBy()).isEqualTo(MEMBER);

        rig.send(new NodeDeletionRequested(node, ADMIN, null));
        assertThat(rig.nodes.get(node).getChangedBy()).isEqualTo("ada");
        assertThat(rig.nodes.get(node).getReason()).isEqualTo("ada deleted it");
        assertThat(rig.status("job").getChangedBy()).isEqualTo("ada");

        rig.launcherCatchesUp();
        assertThat(rig.nodes.get(node).getChangedBy()).isNull();
        assertThat(rig.status("next").getChangedBy()).isNull();
    }

    @Test
    void aTenantNeitherRewritesNorEndsAnAdminsHold() {
        String node = running("job");
        rig.send(new NodeHeld(node, "bob", "mine", 0, MEMBER, null));
        rig.send(new NodeHeld(node, "ada", "evidence", 0, ADMIN, null));
        rig.restart();

        assertThat(rig.send(new NodeHeld(node, "bob", "", 1, MEMBER, null)).getOutcome())
                .isEqualTo(Outcome.CONFLICT);
        assertThat(rig.send(new NodeDeletionRequested(node, MEMBER, null)).getMessage())
                .contains("an admin holds");
        assertThat(rig.nodes.get(node).getHold().getReason()).isEqualTo("evidence");
        assertThat(rig.send(new NodeDeletionRequested(node, ADMIN, null)).getOutcome())
                .isEqualTo(Outcome.DONE);
    }

    @Test
    void anOrderForAStateThatHasPassedIsRefused() {
        String node = running("job");

        assertThat(rig.send(new RequestReleased("job", ADMIN, "waiting")).getMessage())
                .isEqualTo("request job is now fulfilled, and no longer waiting");
        assertThat(rig.send(new NodeDeletionRequested(node, ADMIN, "ready")).getMessage())
                .endsWith("is now in-use, and no longer ready");
        assertThat(rig.send(new NodeHeld(node, "ada", "", 0, ADMIN, "ready")).getOutcome())
                .isEqualTo(Outcome.CONFLICT);
        assertThat(rig.nodes.get(node).getState()).isEqualTo(NodeState.IN_USE);
        rig.send(new RequestReleased("job", ADMIN, "fulfilled"));
        assertThat(rig.state("job")).isEqualTo(RequestState.RELEASED);
    }

    @Test
    void aRepeatByAnotherSenderChangesNothing() {
        running("job");

        assertThat(rig.request("job", "a").getStatus().getAskedBy()).isEqualTo(MEMBER);
        assertThat(rig.published).isEmpty();
    }

    @Test
    void aDrainedProviderEmptiesAndStaysSoUntilItIsResumed() {
        var warmed = config(pool("ci", pods(3), "a"), warm("a", 1));
        rig.configure(warmed);
        running("job");

        rig.send(new ProviderDrained("k8s", true, ADMIN));
        assertThat(rig.inForce.getChangedBy()).isEqualTo("ada");
        rig.request("next", "a");
        rig.launcherCatchesUp();
        assertThat(rig.liveNodes()).containsExactly(rig.nodeOf("job"));

        rig.finish("job");
        rig.restart();
        rig.configure(warmed);
        rig.pass(2);
        assertThat(rig.liveNodes()).isEmpty();
        assertThat(rig.state("next")).isEqualTo(RequestState.WAITING);

        rig.send(new ProviderDrained("k8s", false, ADMIN));
        rig.launcherCatchesUp();
        assertThat(rig.state("next")).isEqualTo(RequestState.FULFILLED);
        assertThat(rig.send(new ProviderDrained("k9s", true, ADMIN)).getMessage())
                .isEqualTo("there is no provider k9s");
    }
}
