package dev.podpool.zuul.statsd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.door.View;
import dev.podpool.events.Config;
import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Site;
import dev.podpool.events.Template;
import dev.podpool.events.Tenant;
import dev.podpool.kafka.Topic;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatsdLinesTest {
    private final StatsdLaunches launches = new StatsdLaunches(new View());

    private static Node node(NodeState state, String reason) {
        return Node.newBuilder()
                .setId("0000000001")
                .setInstallation("abcd1234")
                .setState(state)
                .setReason(reason)
                .setCreatedAt(Instant.EPOCH)
                .setStateSince(Instant.ofEpochMilli(1500))
                .setLabel("rhel-9.4")
                .setSite(new Site("east", "ci", Driver.OPENSHIFTPODS, null))
                .build();
    }

    private static Provider provider(String name, Map<String, Double> poolLimits) {
        var pool = Pool.newBuilder()
                .setName("ci")
                .setLimits(poolLimits)
                .setTemplates(List.of(Template.newBuilder().setLabel("rhel-9.4").build()));
        return Provider.newBuilder()
                .setName(name)
                .setPools(List.of(pool.build()))
                .build();
    }

    @Test
    void gaugesHaveNodepoolsNamesAndAZeroForEachIdleState() {
        Config config = Config.newBuilder()
                .setProviders(List.of(provider("east", Map.of("pods", 4.0)), provider("west", Map.of())))
                .setTenants(List.of(new Tenant("a.b:1|c\nx", 1.0, Map.of("pods", 3.0, "ram", 512.0), null, null)))
                .build();
        assertThat(StatsdGauges.of(
                        config, List.of(node(NodeState.IN_USE, ""), node(NodeState.LAUNCHING, "")), List.of()))
                .containsAllEntriesOf(Map.of(
                        "nodes.in-use", 1.0,
                        "nodes.aborted", 0.0,
                        "label.rhel-9.4.nodes.building", 1.0,
                        "provider.west.nodes.in-use", 0.0,
                        "provider.east.max_servers", 4.0,
                        "provider.east.pool.ci.addressable_requests", 0.0,
                        "tenant_limits.a_b_1_c_x.instances", 3.0))
                .doesNotContainKey("provider.west.max_servers")
                .hasSize(4 * 11 + 5);
    }

    @Test
    void aLaunchIsTimedAndCountedOnceUnderEachName() {
        launches.note(node(NodeState.LAUNCHING, ""), node(NodeState.READY, ""));
        launches.note(node(NodeState.READY, ""), node(NodeState.IN_USE, ""));
        assertThat(launches.take())
                .containsExactly(
                        "launch.ready:1500|ms",
                        "launch.ready:1|c",
                        "launch.provider.east.ready:1500|ms",
                        "launch.provider.east.ready:1|c",
                        "launch.requestor.NodePool_min-ready.ready:1500|ms",
                        "launch.requestor.NodePool_min-ready.ready:1|c");
        assertThat(launches.take()).isEmpty();
    }

    @Test
    void aFailedLaunchIsAnErrorAndACancelledOneIsNot() {
        var report =
                NodeStatus.newBuilder().setNodeId("0000000001").setAttempt(1).setPhase(NodePhase.FAILED);
        launches.on(
                Topic.NODE_STATUS,
                "0000000001",
                report.setReason("exceeded quota: pods").build());
        launches.note(node(NodeState.LAUNCHING, ""), node(NodeState.DELETING, "its request was cancelled"));
        launches.note(node(NodeState.LAUNCHING, ""), node(NodeState.DELETING, "exceeded quota: pods"));
        assertThat(launches.take()).hasSize(6).contains("launch.error.quota:1|c");
    }
}
