package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.poolOf;
import static dev.podpool.allocator.SampleConfigs.template;
import static dev.podpool.allocator.SampleConfigs.tenant;
import static dev.podpool.allocator.SampleConfigs.warm;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Actor;
import dev.podpool.events.Config;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Pool;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No tenant can starve another, enter what is kept for another, or cause unbounded work. */
class TenantsTest {
    private static final Actor MEMBER = new Actor("blue", false, null);

    private static Consumer<NodesRequested.Builder> member(Consumer<NodesRequested.Builder> more) {
        return more.andThen(request -> request.setTenant("blue").setBy(MEMBER));
    }

    @Test
    void relativePriorityWinsNothingAgainstAnotherTenant() {
        var rig = new Rig(pool("ci", pods(1), "a"));
        rig.requestAs("third", "running", "a");
        rig.requestAs("red", "patient", "a");
        IntStream.range(0, 15).forEach(i -> rig.request("pushy-" + i, it -> it.setRelativePriority(-1), "a"));
        rig.finish("running");

        assertThat(rig.requestsIn(FULFILLED)).containsExactly("patient");
    }

    @Test
    void shareIsMeasuredInWhatIsContendedAndEqualTenantsTakeTurns() {
        var gpu = Map.of("gpu", 1.0);
        var rig = new Rig(
                poolOf("ci", Map.of("gpu", 1.0, "pods", 100.0), template("small", Map.of()), template("gpu", gpu)));
        IntStream.range(0, 50).forEach(i -> rig.requestAs("wide", "small-" + i, "small"));
        IntStream.range(0, 10).forEach(i -> rig.requestAs("deep", "deep-" + i, "gpu"));
        rig.requestAs("wide", "wide", "gpu");
        rig.finish("deep-0");
        rig.restart();
        rig.finish("deep-1");

        assertThat(rig.state("wide")).isEqualTo(FULFILLED);
    }

    @Test
    void aSetThatAHoldKeepsOutLetsOthersPassUntilTheHoldEnds() {
        var rig = new Rig(pool("ci", pods(10), "a"));
        rig.request("debugged", "a");
        rig.launcherCatchesUp();
        rig.request("set", Collections.nCopies(10, "a").toArray(String[]::new));
        rig.request("small", "a");
        assertThat(rig.state("small")).isEqualTo(WAITING);

        rig.send(new NodeHeld(rig.nodeOf("debugged").getId(), "ops", "", 0, null, null));
        rig.finish("debugged");
        assertThat(rig.state("small")).isEqualTo(FULFILLED);
        assertThat(rig.send(new StatusAsked("set")).getStatus().getReason()).contains("1 is held or stuck");

        rig.send(new NodeDeletionRequested(rig.nodeOf("debugged").getId(), null, null));
        rig.request("late", "a");
        rig.finish("small");
        assertThat(rig.requestsIn(FULFILLED)).containsExactly("set");
    }

    @Test
    void aSetStopsHoldingUpOthersAsSoonAsItsTenantIsFull() {
        var rig = new Rig(pool("sets", pods(2), "a"), pool("other", UNLIMITED, "b"), tenant("blue", 1, pods(2)));
        rig.requestAs("red", "running", "a");
        rig.requestAs("blue", "set", "a", "a");
        rig.requestAs("red", "small", "a");
        rig.requestAs("blue", "elsewhere", "b");

        assertThat(rig.requestsIn(WAITING)).containsExactly("set");
    }

    @Test
    void aMembersLeasesAndHoldsEndAtMaxLeaseAndAnAdminsNeedNot() {
        Config config = config(pool("ci", UNLIMITED, "a"));
        var rig = new Rig(pool("ci", UNLIMITED, "a"));
        rig.request("default", member(it -> it.setLeaseSeconds(0)), "a");
        config.setMaxLeaseSeconds(10);
        rig.configure(config);
        rig.request("member", member(it -> it.setLeaseSeconds(11)), "a");
        rig.request("admin", it -> it.setTenant("blue").setLeaseSeconds(0), "a");
        rig.launcherCatchesUp();
        rig.send(new LeaseRenewed("member", 0, MEMBER));
        rig.send(new NodeHeld(rig.nodeOf("member").getId(), "me", "", 0, MEMBER, null));
        rig.pass(10);

        assertThat(rig.statuses.values())
                .extracting(RequestStatus::getLeaseSeconds)
                .containsExactly(604_800, 10, 0);
        assertThat(rig.nodeOf("member").getState()).isEqualTo(NodeState.DELETING);
    }

    @Test
    void aLabelKeptForATenantIsGivenToNoOtherNotEvenWarm() {
        Pool kept = pool("kept", UNLIMITED, "a", "secret");
        kept.getTemplates().forEach(template -> template.setTenants(List.of("blue")));
        var rig = new Rig(kept, pool("open", UNLIMITED, "a"), warm("a", 1));
        rig.launcherCatchesUp();
        rig.requestAs("red", "shared", "a");
        rig.requestAs("red", "denied", "secret");
        rig.requestAs("blue", "allowed", "secret");

        assertThat(rig.nodeOf("shared").getSite().getPool()).isEqualTo("open");
        assertThat(rig.status("denied").getReason())
                .isEqualTo("the label secret is not open to tenant red; there are a");
        assertThat(rig.state("allowed")).isEqualTo(LAUNCHING);

        kept.getTemplates().forEach(template -> template.setTenants(List.of("red")));
        rig.configure(config(kept));
        assertThat(rig.nodeOf("allowed").getState()).isEqualTo(NodeState.DELETING);
    }

    @Test
    void eachUnlistedTenantGetsTheLimitsOfTheStarForItself() {
        var rig = new Rig(pool("ci", UNLIMITED, "a"), tenant("*", 1, pods(1)), tenant("listed", 1, UNLIMITED));
        for (String tenant : List.of("red", "green", "listed")) {
            Stream.of("-1", "-2").forEach(number -> rig.requestAs(tenant, tenant + number, "a"));
        }

        assertThat(rig.requestsIn(WAITING)).containsExactly("red-2", "green-2");
        assertThat(rig.status("red-2").getReason()).contains("max-pods of tenant red");
    }

    @Test
    void largeRequestsThatFailAtOnceSoonMeetALimitThatOrdinaryOnesDoNot() {
        var rig = new Rig(pool("ci", UNLIMITED, "a"));
        Map<String, String> metadata =
                IntStream.range(0, 64).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v".repeat(1024)));
        IntStream.range(0, 300).forEach(i -> rig.request("r" + i, member(it -> it.setMetadata(metadata)), "none"));

        assertThat(rig.statuses).hasSizeBetween(40, 80);
        assertThat(rig.request("next", member(it -> {}), "none").getOutcome()).isEqualTo(Outcome.BUSY);
        assertThat(rig.request("ordinary", member(it -> {}), "a").getOutcome()).isEqualTo(Outcome.DONE);
        rig.pass(30);
        assertThat(rig.request("next", member(it -> {}), "none").getOutcome()).isEqualTo(Outcome.DONE);
    }

    @Test
    void aTenantThatAsksForItsPlaceTooOftenStillGetsTheReason() {
        var rig = new Rig(pool("ci", pods(1), "a"));
        IntStream.range(0, 2000).forEach(i -> rig.request("r" + i, it -> it.setProvider("made-up-" + i), "a"));
        rig.requestAs("red", "other", "a");

        List<Reply> replies = Stream.generate(() -> rig.send(new StatusAsked("r1999")))
                .limit(200)
                .toList();

        assertThat(replies.get(0).getPlaceInLine()).isEqualTo(2000);
        assertThat(replies.get(199).getPlaceInLine()).isNull();
        assertThat(replies.get(199).getStatus().getReason()).contains("1 of 1 in use");
        assertThat(rig.send(new StatusAsked("other")).getPlaceInLine()).isOne();
    }
}
