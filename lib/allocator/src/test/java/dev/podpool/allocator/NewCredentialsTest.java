package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.SealingKey;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.Node;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.Outcome;
import dev.podpool.events.RequestState;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NewCredentialsTest {
    private final Rig rig = new Rig(pool("ci", pods(2), "a"));
    private CredentialAsked question;

    @BeforeEach
    void handOutANode() {
        rig.request("1", "a");
        rig.launcherCatchesUp();
        question = new CredentialAsked(node().getId(), SealingKey.generate().publicKey());
    }

    private Node node() {
        return rig.liveNodes().get(0);
    }

    @Test
    void aJobsCredentialEndsWithItsRequestAndTheHoldGetsAnother() {
        rig.send(question);
        rig.launcherCatchesUp();
        assertThat(node().getCredential()).isNotNull();
        rig.send(NodeHeld.newBuilder().setNodeId(node().getId()).setOwner("me").build());
        assertThat(node().getRequestEnded()).isFalse();

        rig.finish("1");
        assertThat(node().getRequestEnded()).isTrue();
        assertThat(node().getCredential()).isNull();

        rig.send(question);
        rig.launcherCatchesUp();
        assertThat(node().getCredential()).isNotNull();
    }

    @Test
    void aJobKeepsItsNodeWhenNoCredentialCanBeMade() {
        rig.send(question);
        rig.report(node(), NodePhase.HOPELESS, "forbidden");

        assertThat(rig.state("1")).isEqualTo(RequestState.FULFILLED);
        assertThat(node().getState()).isEqualTo(NodeState.IN_USE);
        assertThat(node().getReason()).isEqualTo("forbidden");
        assertThat(node().getCredentialOrder()).isNull();
    }

    @Test
    void aWrongKeyOrANodeThatIsGoneIsRefused() {
        assertThat(rig.send(new CredentialAsked(node().getId(), "x")).getOutcome())
                .isEqualTo(Outcome.INVALID);
        rig.finish("1");
        assertThat(rig.send(question).getOutcome()).isEqualTo(Outcome.CONFLICT);
    }
}
