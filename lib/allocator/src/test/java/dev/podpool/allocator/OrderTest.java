package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.tenant;
import static dev.podpool.allocator.SampleConfigs.warm;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.GrantedNode;
import dev.podpool.events.NodePhase;
import dev.podpool.events.Outcome;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OrderTest {
    /** Frees the one slot again and again, and lists who got it. */
    private static List<String> servedInTurn(Rig rig) {
        List<String> served = new ArrayList<>();
        rig.launcherCatchesUp();
        while (!rig.requestsIn(FULFILLED).isEmpty()) {
            served.add(rig.requestsIn(FULFILLED).get(0));
            rig.finish(served.get(served.size() - 1));
        }
        return served;
    }

    @Test
    void priorityThenRelativePriorityThenAge() {
        var rig = new Rig(pool("ci", pods(1), "a", "b"));
        rig.request("running", "a");
        rig.request("low", it -> it.setPriority(300), "a");
        rig.request("deep-in-queue", it -> it.setRelativePriority(5), "b");
        rig.request("old", "b");
        rig.request("young", "a");
        rig.request("urgent", it -> it.setPriority(100).setRelativePriority(9), "a");
        rig.restart();
        assertThat(servedInTurn(rig)).containsExactly("running", "urgent", "old", "young", "deep-in-queue", "low");
    }

    @Test
    void aWaitingRequestsPriorityCanBeRevised() {
        var rig = new Rig(pool("ci", pods(1), "a"));
        Stream.of("1", "2", "3", "4").forEach(id -> rig.request(id, "a"));
        rig.send(new PriorityRevised("4", 100, null, null));
        rig.send(new PriorityRevised("2", null, 7, null));
        assertThat(servedInTurn(rig)).containsExactly("1", "4", "3", "2");
        assertThat(rig.send(new PriorityRevised("1", 1, null, null)).getOutcome())
                .isEqualTo(Outcome.CONFLICT);
    }

    @Test
    void contendedCapacityIsSharedByWeight() {
        var rig = new Rig();
        IntStream.range(0, 20).forEach(i -> rig.requestAs("heavy", "heavy-" + i, "a"));
        IntStream.range(0, 20).forEach(i -> rig.requestAs("light", "light-" + i, "a"));
        assertThat(rig.status("heavy-0").getReason()).isEqualTo("waiting for the first config");

        rig.configure(config(pool("ci", pods(8), "a"), tenant("heavy", 3.0, UNLIMITED)));
        assertThat(rig.requestsIn(LAUNCHING))
                .hasSize(8)
                .filteredOn(id -> id.startsWith("heavy"))
                .hasSize(6);
    }

    @Test
    void aNewTenantDoesNotWaitBehindAnothersBacklog() {
        var rig = new Rig(pool("ci", pods(2), "a"));
        IntStream.range(0, 10).forEach(i -> rig.requestAs("busy", "busy-" + i, "a"));
        rig.requestAs("new", "newcomer", "a");
        assertThat(rig.send(new StatusAsked("newcomer")).getPlaceInLine()).isEqualTo(1);
        assertThat(rig.send(new StatusAsked("busy-3")).getPlaceInLine()).isEqualTo(3);
        rig.finish("busy-0");
        assertThat(rig.state("newcomer")).isEqualTo(FULFILLED);
    }

    @Test
    void aTenantAtItsLimitBlocksNoOneElseEvenWithWarmNodesThere() {
        var rig = new Rig(pool("ci", pods(5), "a"), tenant("blue", 1.0, pods(1)), warm("a", 1));
        rig.requestAs("blue", "blue-1", "a");
        rig.request("blue-2", it -> it.setTenant("blue").setPriority(1), "a");
        rig.requestAs("red", "red-1", "a");
        rig.launcherCatchesUp();
        assertThat(rig.requestsIn(WAITING)).containsExactly("blue-2");
        assertThat(rig.status("blue-2").getReason()).contains("max-pods of tenant blue: 1 of 1 in use");
    }

    @Test
    void aSetComesWholeFromOnePoolInTheOrderAsked() {
        var rig = new Rig(pool("partial", UNLIMITED, "db"), pool("whole", UNLIMITED, "web", "db"));
        rig.request("set", "web", "db", "web");
        rig.report(rig.nodeOf("set"), NodePhase.READY, "");
        assertThat(rig.status("set").getNodes()).isEmpty();

        rig.launcherCatchesUp();
        assertThat(rig.status("set").getNodes())
                .extracting(GrantedNode::getLabel)
                .containsExactly("web", "db", "web");
        assertThat(rig.status("set").getNodes())
                .extracting(GrantedNode::getNamespace)
                .containsOnly("whole");
    }

    @Test
    void twoSetsNeverHoldHalfEach() {
        var rig = new Rig(pool("ci", pods(4), "a"));
        rig.request("1", "a", "a", "a");
        rig.request("2", "a", "a", "a");
        assertThat(rig.liveNodes()).hasSize(3);
        assertThat(servedInTurn(rig)).containsExactly("1", "2");
    }

    @Test
    void smallRequestsDoNotStarveALargeSetWhichBlocksOnlyPoolsThatItCanUse() {
        var rig = new Rig(pool("large", pods(3), "a"), pool("tiny", pods(1), "a"));
        rig.request("running", "a");
        rig.request("set", "a", "a", "a");
        rig.request("spills", "a");
        rig.request("behind", "a");

        assertThat(rig.nodeOf("spills").getSite().getPool()).isEqualTo("tiny");
        assertThat(rig.status("behind").getReason())
                .contains("1 of 3 in use, 1 needed, and the rest is kept for a request ahead");
        rig.finish("running");
        assertThat(rig.state("set")).isEqualTo(FULFILLED);
    }

    @Test
    void cancellingTheSetLetsThoseBehindItThrough() {
        var rig = new Rig(pool("ci", pods(2), "a"));
        rig.request("running", "a");
        rig.request("set", "a", "a");
        rig.request("behind", "a");
        rig.send(new RequestReleased("set", null, null));
        assertThat(rig.state("behind")).isEqualTo(LAUNCHING);
    }

    @Test
    void aSetKeepsItsPartOfTheTenantsLimitWhileItWaitsForAPool() {
        var rig = new Rig(pool("sets", pods(2), "a"), pool("other", UNLIMITED, "b"), tenant("blue", 1.0, pods(3)));
        rig.requestAs("red", "in-the-way", "a");
        Stream.of("b1", "b2").forEach(id -> rig.requestAs("blue", id, "b"));
        rig.requestAs("blue", "set", "a", "a");
        rig.finish("b1");
        rig.requestAs("blue", "b3", "b");
        assertThat(rig.requestsIn(WAITING)).containsExactly("set", "b3");

        rig.finish("in-the-way");
        assertThat(rig.state("set")).isEqualTo(FULFILLED);
    }

    @Test
    void oneReleaseChangesTheStatusOfTwoRequestsHoweverManyWait() {
        var rig = new Rig(pool("ci", pods(1), "a"));
        IntStream.range(0, 500).forEach(i -> rig.requestAs("tenant-" + i % 50, "r" + i, "a"));
        rig.send(new RequestReleased("r0", null, null));
        assertThat(rig.published).filteredOn(RequestStatus.class::isInstance).hasSize(1);
        rig.report(rig.nodeOf("r0"), NodePhase.GONE, "");
        assertThat(rig.published).filteredOn(RequestStatus.class::isInstance).hasSize(1);
    }
}
