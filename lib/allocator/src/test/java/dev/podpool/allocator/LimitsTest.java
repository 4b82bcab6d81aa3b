package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.cores;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.poolOf;
import static dev.podpool.allocator.SampleConfigs.provider;
import static dev.podpool.allocator.SampleConfigs.template;
import static dev.podpool.allocator.SampleConfigs.tenant;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Capacity;
import dev.podpool.events.NodePhase;
import dev.podpool.events.Provider;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Scope;
import dev.podpool.events.Template;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
    @Test
    void aSlotIsFreeOnlyWhenThePodIsGone() {
        var rig = new Rig(provider("k8s", pods(1), pool("ci", UNLIMITED, "small")));
        rig.request("first", "small");
        rig.request("second", "small");
        rig.launcherCatchesUp();
        rig.send(new RequestReleased("first", null, null));

        assertThat(rig.state("second")).isEqualTo(WAITING);
        assertThat(rig.status("second").getReason())
                .isEqualTo("waiting for max-pods of provider k8s: 1 of 1 in use, 1 needed");

        rig.report(rig.nodeOf("first"), NodePhase.GONE, "");
        assertThat(rig.state("second")).isEqualTo(LAUNCHING);
    }

    @Test
    void aProvidersLimitSpansItsPools() {
        var rig = new Rig(provider("k8s", pods(2), pool("a", UNLIMITED, "a"), pool("b", UNLIMITED, "b")));
        rig.request("1", "a");
        rig.request("2", "b");
        rig.request("3", "b");
        assertThat(rig.requestsIn(WAITING)).containsExactly("3");
    }

    @ParameterizedTest
    @CsvSource({"cores, 0.1, 0.3", "ram, 512, 1536", "volume-gb, 10, 39", "nvidia.com/gpu, 1, 3"})
    void eachResourceIsLimitedOnPoolProviderAndTenant(String resource, double each, double max) {
        Template template = template("small", Map.of(resource, each));
        var limit = Map.of(resource, max);
        for (Rig rig : List.of(
                new Rig(poolOf("ci", limit, template)),
                new Rig(provider("k8s", limit, poolOf("ci", UNLIMITED, template))),
                new Rig(poolOf("ci", UNLIMITED, template), tenant("default", 1.0, limit)))) {
            Stream.of("1", "2", "3", "4").forEach(id -> rig.request(id, "small"));
            assertThat(rig.requestsIn(WAITING)).containsExactly("4");
            rig.finish("1");
            assertThat(rig.requestsIn(FULFILLED)).containsExactly("2", "3", "4");
        }
    }

    @Test
    void aRequestWaitingForOneResourceDoesNotBlockThoseThatNeedNoneOfIt() {
        var rig = new Rig(poolOf(
                "ci",
                Map.of("gpu", 1.0, "pods", 9.0),
                template("gpu", Map.of("gpu", 1.0)),
                template("plain", Map.of())));
        rig.request("training", "gpu");
        rig.request("more-training", "gpu");
        rig.request("lint", "plain");
        assertThat(rig.requestsIn(WAITING)).containsExactly("more-training");
    }

    @Test
    void maxConcurrencyCountsNodesThatAreStarting() {
        Provider provider = provider("k8s", UNLIMITED, pool("ci", UNLIMITED, "small"));
        provider.setMaxConcurrency(2);
        var rig = new Rig(provider);
        Stream.of("1", "2", "3").forEach(id -> rig.request(id, "small"));
        rig.request("set", "small", "small", "small");
        assertThat(rig.status("3").getReason()).contains("max-concurrency of provider k8s: 2 of 2");

        rig.report(rig.nodeOf("1"), NodePhase.READY, "");
        assertThat(rig.requestsIn(WAITING)).containsExactly("set");
        rig.launcherCatchesUp();
        assertThat(rig.state("set")).isEqualTo(FULFILLED);
    }

    @Test
    void maxConcurrencyZeroPausesAProvider() {
        Provider provider = provider("k8s", UNLIMITED, pool("ci", UNLIMITED, "small"));
        provider.setMaxConcurrency(0);
        var rig = new Rig(provider);
        rig.request("1", "small");
        assertThat(rig.state("1")).isEqualTo(WAITING);
    }

    @Test
    void whatCanNeverBeServedFailsAtOnceAndSaysWhy() {
        var rig = new Rig(
                pool("ci", pods(2), "small", "big"),
                tenant("shut-out", 1.0, pods(0)),
                pool("far", UNLIMITED, "far"),
                tenant("blue", 1.0, pods(1)));
        rig.request("unknown", "smal");
        rig.request("large", "small", "small", "big");
        rig.requestAs("shut-out", "disabled", "far");
        rig.request("split", "small", "far");
        rig.requestAs("blue", "over-tenant", "far", "far");

        assertThat(rig.requestsIn(FAILED)).hasSize(5);
        assertThat(rig.statuses.values())
                .extracting(RequestStatus::getReason)
                .containsExactly(
                        "no pool offers the label smal; there are big, far, small",
                        "it can never fit: max-pods of pool k8s/ci is 2, and it needs 3",
                        "it can never fit: max-pods of tenant shut-out is 0, and it needs 1",
                        "no one pool offers all of far, small",
                        "it can never fit: max-pods of tenant blue is 1, and it needs 2");
    }

    @Test
    void capacityShowsUseAndWaitersAndSurvivesARestart() {
        var rig = new Rig(poolOf("ci", pods(1), template("small", cores(0.5))));
        rig.request("1", "small");
        rig.request("2", "small");
        var expected = new Capacity(Scope.POOL, "k8s/ci", pods(1), Map.of("pods", 1.0, "cores", 0.5), 1, Map.of());
        assertThat(rig.allocator.takeCapacities()).contains(expected);
        assertThat(rig.allocator.takeCapacities()).isEmpty();

        rig.restart();
        rig.pass(1);
        assertThat(rig.allocator.takeCapacities()).contains(expected);
    }
}
