package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.provider;
import static dev.podpool.allocator.SampleConfigs.warm;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementTest {
    private static Rig twoProviders(Object... more) {
        Pool second = pool("ci", pods(2), "a", "only-far");
        second.setPriority(200);
        var providers = Stream.<Object>of(
                provider("far", UNLIMITED, second), provider("near", UNLIMITED, pool("ci", pods(1), "a")));
        return new Rig(Stream.concat(providers, Stream.of(more)).toArray());
    }

    private static String providerOf(Rig rig, String id) {
        return rig.nodeOf(id).getSite().getProvider();
    }

    @Test
    void theBestPoolFillsFirstAndThenSpillsOver() {
        Rig rig = twoProviders();
        rig.request("1", "a");
        rig.request("2", "a");
        assertThat(List.of(providerOf(rig, "1"), providerOf(rig, "2"))).containsExactly("near", "far");
    }

    @Test
    void aPreferredProviderIsWaitedForUnlessItCannotServe() {
        Rig rig = twoProviders();
        rig.request("far", it -> it.setProvider("far"), "a");
        rig.request("absent", it -> it.setProvider("gone"), "a");
        rig.request("full", it -> it.setProvider("near"), "a");
        rig.request("lacks-label", it -> it.setProvider("near"), "only-far");
        assertThat(Stream.of("far", "absent", "lacks-label").map(id -> providerOf(rig, id)))
                .containsExactly("far", "near", "far");
        assertThat(rig.state("full")).isEqualTo(WAITING);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void launchRetriesAreAttemptsAfterTheFirst(int retries) {
        Provider provider = provider("k8s", UNLIMITED, pool("ci", UNLIMITED, "a"));
        provider.setLaunchRetries(retries);
        var rig = new Rig(provider);
        rig.request("1", "a");
        rig.report(rig.nodeOf("1"), NodePhase.DISRUPTED, "evicted");
        for (int i = 0; i <= retries; i++) {
            assertThat(rig.nodeOf("1").getLaunch()).isNotNull();
            Node attempt = rig.nodeOf("1");
            rig.report(attempt, NodePhase.FAILED, "exit code 1");
            rig.report(attempt, NodePhase.FAILED, "a repeat of that report");
        }
        assertThat(rig.status("1").getReason()).isEqualTo("the launch in pool k8s/ci failed: exit code 1");
        assertThat(rig.nodeOf("1").getAttempt()).isEqualTo(retries + 2);
        assertThat(rig.nodeOf("1").getState()).isEqualTo(NodeState.DELETING);
    }

    @Test
    void aFailedLaunchMovesToAnotherProviderAndFailsWhenNoneIsLeft() {
        Rig rig = twoProviders();
        rig.request("1", "a");
        rig.report(rig.nodeOf("1"), NodePhase.HOPELESS, "forbidden");
        assertThat(providerOf(rig, "1")).isEqualTo("far");

        rig.report(rig.nodeOf("1"), NodePhase.HOPELESS, "no such image");
        assertThat(rig.state("1")).isEqualTo(FAILED);
        assertThat(rig.status("1").getReason()).contains("far/ci failed: no such image", "near/ci failed: forbidden");
    }

    @Test
    void oneFailedNodeTakesItsWholeSetDown() {
        var rig = new Rig(pool("ci", UNLIMITED, "good", "bad"));
        rig.request("set", "good", "bad");
        rig.report(rig.nodeOf("set"), NodePhase.HOPELESS, "no such image");
        assertThat(rig.liveNodes()).hasSize(2).extracting(Node::getState).containsOnly(NodeState.DELETING);
    }

    @Test
    void aLabelThatKeepsFailingInAPoolRestsAndRecovers() {
        Rig rig = twoProviders();
        for (String id : List.of("1", "2")) {
            rig.request(id, "a");
            rig.report(rig.nodeOf(id), NodePhase.HOPELESS, "forbidden");
            rig.finish(id);
        }
        Stream.of("3", "4", "5").forEach(id -> rig.request(id, "a"));
        assertThat(rig.requestsIn(WAITING)).containsExactly("5");

        rig.pass(5);
        assertThat(providerOf(rig, "5")).isEqualTo("near");
    }

    @Test
    void aReadyNodeInAnyPoolBeatsALaunchInTheBest() {
        Rig rig = twoProviders(warm("a", 2));
        rig.report(rig.nodesIn(NodeState.LAUNCHING).get(1), NodePhase.READY, "");
        rig.request("1", "a");
        assertThat(rig.state("1")).isEqualTo(FULFILLED);
    }
}
