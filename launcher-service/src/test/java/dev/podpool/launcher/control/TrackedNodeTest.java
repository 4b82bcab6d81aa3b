package dev.podpool.launcher.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrackedNodeTest {
    private static final Instant SENT = Instant.parse("2027-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource(textBlock = """
            READY,    LAUNCHING, false, 5,  false
            READY,    LAUNCHING, false, 30, true
            GONE,     DELETING,  false, 30, true
            STUCK,    DELETING,  false, 30, true
            STUCK,    DELETING,  true,  30, false
            STARTING, LAUNCHING, false, 30, false
            """)
    void aReportThatChangedNothingIsSentAgain(
            NodePhase phase, NodeState state, boolean stuck, int seconds, boolean again) {
        var node = new Node();
        node.setId("1");
        node.setState(state);
        node.setStuck(stuck);
        node.setAttempt(1);
        var tracked = new TrackedNode("1", null, null);
        tracked.known.ordered(node, false, SENT);
        tracked.reported = NodeStatus.newBuilder()
                .setNodeId("1")
                .setAttempt(1)
                .setPhase(phase)
                .build();
        tracked.reportedAt = SENT;

        assertThat(tracked.isIgnored(SENT.plusSeconds(seconds))).isEqualTo(again);
    }
}
