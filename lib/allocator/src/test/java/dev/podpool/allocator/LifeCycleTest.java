package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.UNLIMITED;
import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.tenant;
import static dev.podpool.events.RequestState.CANCELLED;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.RELEASED;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.allocator.lifecycle.NodeBook;
import dev.podpool.client.SealingKey;
import dev.podpool.events.Config;
import dev.podpool.events.Driver;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Site;
import dev.podpool.events.StatusAsked;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LifeCycleTest {
    private final Rig rig = new Rig(pool("ci", pods(2), "a"));

    private Node fulfilled(String id, int leaseSeconds) {
        rig.request(id, it -> it.setLeaseSeconds(leaseSeconds), "a");
        rig.launcherCatchesUp();
        return rig.nodeOf(id);
    }

    @Test
    void aRepeatChangesNothingAndOtherContentsAreRefused() {
        rig.request("1", "a");
        rig.finish("1");
        assertThat(rig.request("1", "a").getStatus().getState()).isEqualTo(CANCELLED);
        assertThat(rig.published).isEmpty();
        assertThat(rig.request("1", "a", "a").getOutcome()).isEqualTo(Outcome.CONFLICT);
        assertThat(rig.published).isEmpty();
    }

    @Test
    void cancelWorksInEveryState() {
        fulfilled("fulfilled", 60);
        rig.request("launching", "a");
        rig.request("waiting", "a");
        Node midCreate = rig.nodeOf("launching");
        Stream.of("waiting", "launching", "fulfilled").forEach(id -> rig.send(new RequestReleased(id, null, null)));
        rig.report(midCreate, NodePhase.READY, "");
        rig.launcherCatchesUp();

        assertThat(rig.statuses.values())
                .extracting(RequestStatus::getState)
                .containsExactly(RELEASED, CANCELLED, CANCELLED);
        assertThat(rig.liveNodes()).isEmpty();
        assertThat(rig.send(new RequestReleased("other", null, null)).getOutcome())
                .isEqualTo(Outcome.UNKNOWN);
    }

    @Test
    void aLeaseRunsOutUnlessRenewed() {
        rig.pass(1);
        fulfilled("1", 10);
        fulfilled("untimed", 0);
        rig.pass(8);
        rig.send(new LeaseRenewed("1", null, null));
        rig.pass(9);
        assertThat(rig.state("1")).isEqualTo(FULFILLED);
        rig.pass(1);
        assertThat(rig.status("1").getReason()).isEqualTo("its lease of 10 s ran out");
        assertThat(rig.requestsIn(FULFILLED)).containsExactly("untimed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLeaseGetsTheOutageBackAndNoMore(boolean restarted) {
        fulfilled("1", 10);
        for (int outage = 0; outage < 3; outage++) {
            rig.pass(2);
            rig.now = rig.now.plusSeconds(3600);
            if (restarted) {
                rig.restart();
            }
        }

        rig.pass(3);
        assertThat(rig.state("1")).isEqualTo(FULFILLED);
        rig.pass(1);
        assertThat(rig.state("1")).isEqualTo(RELEASED);
    }

    @ParameterizedTest
    @ValueSource(ints = {-90, -7200})
    void leasesAndWaitsRunOnWhenTheClockStepsBack(int seconds) {
        fulfilled("1", 10);
        rig.request("2", it -> it.setMaxWaitSeconds(8), "a", "a");
        rig.pass(5);
        rig.now = rig.now.plusSeconds(seconds);

        rig.pass(3);
        assertThat(List.of(rig.state("1"), rig.state("2"))).containsExactly(FULFILLED, WAITING);
        rig.pass(3);
        assertThat(List.of(rig.state("1"), rig.state("2"))).containsExactly(RELEASED, FAILED);
    }

    @Test
    void oneEventFromABrokerWhoseClockIsAheadEndsNoLease() {
        fulfilled("1", 10);
        rig.pass(1);
        rig.allocator.decide(new StatusAsked("1"), rig.now.plusSeconds(7200));
        rig.pass(1);

        assertThat(rig.state("1")).isEqualTo(FULFILLED);
    }

    @Test
    void aRequestWaitsNoLongerThanItIsWillingTo() {
        rig.request("full", "a", "a");
        rig.request("1", it -> it.setMaxWaitSeconds(5), "a");
        rig.pass(5);
        assertThat(rig.status("1").getReason())
                .isEqualTo("after 5 s it was still waiting for max-pods of pool k8s/ci: 2 of 2 in use, 1 needed");
    }

    @Test
    void aLostNodeIsReportedAndItsSiblingStays() {
        rig.request("set", "a", "a");
        rig.launcherCatchesUp();
        rig.report(rig.nodeOf("set"), NodePhase.LOST, "evicted");
        assertThat(rig.status("set").getNodes())
                .extracting(GrantedNode::getLost)
                .containsExactly(null, "evicted");
        assertThat(rig.state("set")).isEqualTo(FULFILLED);

        rig.send(new NodeDeletionRequested(rig.nodesIn(NodeState.IN_USE).get(0).getId(), null, null));
        assertThat(rig.state("set")).isEqualTo(FAILED);
    }

    @Test
    void aHeldNodeOutlivesItsRequestAndStaysChargedUntilMaxHoldAge() {
        Config config = config(pool("ci", UNLIMITED, "a"), tenant("default", 1.0, pods(1)));
        config.setMaxHoldAgeSeconds(20);
        rig.configure(config);
        Node held = rig.send(new NodeHeld(fulfilled("1", 60).getId(), "ops", "flaky test", 999, null, null))
                .getNode();
        assertThat(held.getHold().getExpiresAt()).isEqualTo(rig.now.plusSeconds(20));
        rig.finish("1");
        rig.request("2", "a");
        rig.pass(19);
        rig.launcherCatchesUp();
        assertThat(rig.state("2")).isEqualTo(WAITING);

        rig.pass(1);
        rig.launcherCatchesUp();
        assertThat(rig.state("2")).isEqualTo(FULFILLED);
    }

    @Test
    void aHoldThatEndsDoesNotTakeANodeFromItsJob() {
        rig.send(new NodeHeld(fulfilled("1", 60).getId(), "ops", "", 2, null, null));
        rig.pass(2);
        assertThat(rig.nodeOf("1").getState()).isEqualTo(NodeState.IN_USE);
    }

    @Test
    void aStuckNodeKeepsItsSlotAndIsMarked() {
        Node node = fulfilled("1", 60);
        rig.send(new RequestReleased("1", null, null));
        rig.report(node, NodePhase.STUCK, "a finalizer holds it");
        rig.request("2", "a", "a");
        assertThat(rig.nodeOf("1").getStuck()).isTrue();
        assertThat(rig.state("2")).isEqualTo(WAITING);
    }

    @Test
    void aStuckNodeCanBeGivenUpOnlyWhenItsProviderHasLeftTheConfig() {
        Node node = fulfilled("1", 60);
        rig.send(new RequestReleased("1", null, null));
        rig.report(node, NodePhase.STUCK, "the cluster does not answer");
        assertThat(rig.send(new NodeDeletionRequested(node.getId(), null, null))
                        .getNode()
                        .getState())
                .isEqualTo(NodeState.DELETING);

        rig.configure(Config.newBuilder().build());
        assertThat(rig.send(new NodeDeletionRequested(node.getId(), null, null))
                        .getNode()
                        .getState())
                .isEqualTo(NodeState.DELETED);
    }

    @Test
    void aPodThatLandsLateIsCountedAndDeleted() {
        Node node = fulfilled("1", 60);
        rig.report(node, NodePhase.STRAY, "from a stale launcher");
        assertThat(rig.published).singleElement().extracting("state").isEqualTo(NodeState.IN_USE);

        rig.finish("1");
        rig.report(node, NodePhase.STRAY, "");
        rig.request("2", "a", "a");
        assertThat(rig.nodeOf("1").getState()).isEqualTo(NodeState.DELETING);
        assertThat(rig.state("2")).isEqualTo(WAITING);
    }

    @Test
    void aPodWithNoRecordIsCountedAndLeftForADay() {
        var site = new Site("k8s", "ci", Driver.OPENSHIFTPODS, null);
        rig.send(NodeStatus.newBuilder()
                .setNodeId("0000000001")
                .setAttempt(1)
                .setPhase(NodePhase.STRAY)
                .setNamespace("ci")
                .setPod("old")
                .setSite(site)
                .build());
        assertThat(fulfilled("1", 0).getId()).isEqualTo("0000000002");
        rig.request("2", "a");
        rig.now = rig.now.plus(NodeBook.STRAY_LIFE).minusSeconds(2);
        rig.pass(1);
        assertThat(rig.nodesIn(NodeState.STRAY)).hasSize(1);
        assertThat(rig.state("2")).isEqualTo(WAITING);

        rig.pass(1);
        rig.launcherCatchesUp();
        assertThat(rig.state("2")).isEqualTo(FULFILLED);
    }

    static Stream<Arguments> invalidRequests() {
        return Stream.of(
                invalid("id must be", it -> it.setId("a/b")),
                invalid("labels must have 1 to 100 entries, not 0", it -> it.setLabels(List.of())),
                invalid("not 101", it -> it.setLabels(Collections.nCopies(101, "a"))),
                invalid("tenant must not be blank", it -> it.setTenant(" ")),
                invalid("leaseSeconds must not be negative", it -> it.setLeaseSeconds(-1)),
                invalid("a metadata value must be at most 1024", it -> it.setMetadata(Map.of("k", "v".repeat(1025)))),
                invalid("credentialKey: not an EC key", it -> it.setCredentialKey("")),
                invalid(
                        "private part",
                        it -> it.setCredentialKey(SealingKey.generate().privateKey())));
    }

    private static Arguments invalid(String cause, Consumer<NodesRequested.Builder> change) {
        return Arguments.of(cause, change);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("invalidRequests")
    void anInvalidRequestIsRefusedWithItsCause(String cause, Consumer<NodesRequested.Builder> change) {
        Reply reply = rig.request("1", change, "a");
        assertThat(reply.getOutcome()).isEqualTo(Outcome.INVALID);
        assertThat(reply.getMessage()).contains(cause);
        assertThat(rig.published).isEmpty();
    }

    @Test
    void whatADecisionHandsOutIsNotChangedByLaterOnes() {
        Node node = fulfilled("1", 60);
        Decision renewed = rig.allocator.decide(new LeaseRenewed("1", 5, null), rig.now);
        Decision held = rig.allocator.decide(new NodeHeld(node.getId(), "ops", "", 0, null, null), rig.now);
        String before = renewed + " " + held;

        rig.report(node, NodePhase.LOST, "evicted");

        assertThat(renewed + " " + held).isEqualTo(before);
    }

    @Test
    void metadataCanBeAddedUntilARequestEndsAndUpToItsLimit() {
        rig.request("job", request -> request.setMetadata(Map.of("system", "gitea")), "a");
        rig.send(new MetadataAdded("job", Map.of("repository", "acme/shop"), null));
        rig.restart();
        Map<String, String> many = IntStream.range(0, 63).boxed().collect(Collectors.toMap(i -> "k" + i, i -> ""));
        assertThat(rig.send(new MetadataAdded("job", many, null)).getOutcome()).isEqualTo(Outcome.CONFLICT);
        rig.finish("job");
        assertThat(rig.send(new MetadataAdded("job", Map.of("late", ""), null)).getOutcome())
                .isEqualTo(Outcome.CONFLICT);
        assertThat(rig.status("job").getMetadata()).isEqualTo(Map.of("system", "gitea", "repository", "acme/shop"));
    }

    @Test
    void aRequestThatIsHeldBackWaitsWithItsReasonAndIsInNobodysWay() {
        rig.request("held", request -> request.setHeldBack("provider old").setPriority(1), "a", "a");
        rig.restart();
        rig.request("next", "a");
        rig.launcherCatchesUp();
        assertThat(rig.state("next")).isEqualTo(RequestState.FULFILLED);
        Reply explained = rig.send(new StatusAsked("held"));
        assertThat(explained.getStatus().getReason()).isEqualTo("waiting for provider old");
        assertThat(explained.getPlaceInLine()).isNull();
        rig.finish("held");
        assertThat(rig.state("held")).isEqualTo(RequestState.CANCELLED);
    }
}
