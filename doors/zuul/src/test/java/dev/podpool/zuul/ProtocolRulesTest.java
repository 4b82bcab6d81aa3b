package dev.podpool.zuul;

import static dev.podpool.events.RequestState.CANCELLED;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static dev.podpool.events.RequestState.RELEASED;
import static dev.podpool.events.RequestState.WAITING;
import static dev.podpool.zuul.Examples.ID;
import static dev.podpool.zuul.Examples.KEY;
import static dev.podpool.zuul.Examples.NOW;
import static dev.podpool.zuul.Examples.OURS;
import static dev.podpool.zuul.Examples.SEALING_KEY;
import static dev.podpool.zuul.Examples.beside;
import static dev.podpool.zuul.Examples.json;
import static dev.podpool.zuul.Examples.node;
import static dev.podpool.zuul.Examples.pool;
import static dev.podpool.zuul.Examples.request;
import static dev.podpool.zuul.Examples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.SealingKey;
import dev.podpool.door.DoorKey;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolRulesTest {
    private static final KazooLock FREE = new KazooLock(true, null, false);
    private static final KazooLock THEIRS = new KazooLock(true, null, true);
    private static final KazooLock HELD = new KazooLock(true, "a__lock__0000000000", false);
    private static final BridgeStep RELEASE = new BridgeStep.Send(new RequestReleased(ID, null, null));

    private final List<NodeRecord> records = new ArrayList<>();
    private SealingKey key = SEALING_KEY;
    private LauncherRoster launchers = beside();
    private ZuulRequest request;
    private KazooLock lock = new KazooLock(false, null, false);
    private RequestStatus status;
    private Set<String> held = Set.of();
    private Set<String> gone = Set.of();
    private boolean refused;
    private boolean elsewhere;

    private Optional<BridgeStep> next() {
        var job = new JobSnapshot(KEY, request, lock, records, status, held, gone, refused, elsewhere);
        return new ProtocolRules(new DoorKey(key, "zuul"), "podpool-x").next(job, launchers, NOW);
    }

    private NodesRequested asked() {
        return (NodesRequested) ((BridgeStep.Send) next().orElseThrow()).command();
    }

    private BridgeStep.Answer answer() {
        return (BridgeStep.Answer) next().orElseThrow();
    }

    private void record(int number, String keys, KazooLock nodeLock) {
        records.add(new NodeRecord("900000000" + number, json("{" + keys + "}"), 1, nodeLock));
    }

    @Test
    void aNewRequestGoesToTheAllocatorWithNoLease() {
        request = request("'relative_priority': 4, 'provider': 'ours'");
        assertThat(asked())
                .isEqualTo(new NodesRequested(
                        ID,
                        List.of("fedora"),
                        "blue",
                        200,
                        4,
                        "ours",
                        0,
                        0,
                        new DoorKey(SEALING_KEY, "zuul").publicKey(),
                        "zuul-1",
                        Map.of("event_id", "ev", "job_name", "lint"),
                        null,
                        null));
    }

    @Test
    void requestorDataIsCutToWhatTheAllocatorAccepts() {
        request = request("'tenant_name': null");
        var facts = request.json().putObject("requestor_data").put("k".repeat(129), "x");
        for (int i = 0; i < 100; i++) {
            facts.put("fact" + i, "v".repeat(2000));
        }
        assertThat(asked().getMetadata())
                .hasSize(64)
                .containsEntry("fact0", "v".repeat(1024))
                .containsKey("event_id");
        assertThat(asked().getTenant()).isEqualTo("default");
    }

    @Test
    void aWaitingRequestIsLeftAloneUntilZuulRevisesIt() {
        request = request("");
        status = status(WAITING);
        assertThat(next()).isEmpty();
        request = request("'relative_priority': 2");
        assertThat(next()).contains(new BridgeStep.Send(new PriorityRevised(ID, null, 2, null)));
    }

    @Test
    void aLaunchingRequestIsClaimedAndReopenedIfItMustWaitAgain() {
        request = request("");
        status = status(LAUNCHING);
        assertThat(next()).contains(new BridgeStep.Claim(request.in("pending", NOW)));
        request = request("'state': 'pending'");
        lock = HELD;
        assertThat(next()).isEmpty();
        status = status(WAITING);
        assertThat(answer().request().is("requested")).isTrue();
    }

    @Test
    void aSuccessorClaimsWhatItsPredecessorLeftPending() {
        request = request("'state': 'pending'");
        lock = FREE;
        status = status(LAUNCHING);
        assertThat(next()).containsInstanceOf(BridgeStep.Claim.class);
    }

    @Test
    void fulfilmentKeepsEveryKeyOfTheRequestAndTheOrderOfItsNodes() {
        request = request("'from_the_future': [1]");
        status = status(FULFILLED, node(2), node(1));
        assertThat(answer().request())
                .isEqualTo(request("'from_the_future': [1], 'state': 'fulfilled', 'state_time': 1800000000.0,"
                        + " 'nodes': ['9000000002', '9000000001']"));
        assertThat(answer().records()).extracting(NodeRecord::name).containsExactly("9000000002", "9000000001");
    }

    @Test
    void nothingIsWrittenUnderAnothersLock() {
        request = request("");
        lock = THEIRS;
        status = status(FULFILLED, node(1));
        assertThat(next()).isEmpty();
    }

    @Test
    void aRequestThatAnotherLauncherTookIsGivenUpAndAskedAgainIfItComesBack() {
        request = request("'state': 'pending'");
        lock = THEIRS;
        status = status(WAITING);
        assertThat(next()).contains(RELEASE);
        request = request("'declined_by': ['vm-id']");
        lock = FREE;
        status = status(CANCELLED);
        assertThat(asked().getId()).isEqualTo("zuul:200-0000000007:e1:2");
    }

    @Test
    void nodesThatCannotBeHandedOverGoBack() {
        request = request("");
        status = status(FULFILLED, node(1), node(2));
        status.getNodes().get(1).setLost("evicted");
        assertThat(next()).contains(RELEASE);

        status = status(FULFILLED, node(1));
        launchers = new LauncherRoster(List.of(), List.of(OURS), List.of(), Set.of());
        assertThat(next()).contains(RELEASE);

        launchers = beside();
        key = SealingKey.generate();
        assertThat(next()).contains(RELEASE);
    }

    @Test
    void aFailureFailsTheRequestOnlyIfNobodyElseIsLeftToTry() {
        request = request("");
        status = status(FAILED);
        assertThat(answer().request().is("failed")).isTrue();

        launchers = beside(pool("vm", 100, "fedora"));
        request = answer().request();
        assertThat(request.is("requested")).isTrue();
        assertThat(request.declinedBy()).containsExactly("podpool", "ours-id");
        assertThat(next()).isEmpty();

        launchers = beside();
        assertThat(answer().request().is("failed")).isTrue();
    }

    @Test
    void anInvalidRequestFailsAndSoDoesOneThatGoesRoundInCircles() {
        request = request("");
        refused = true;
        assertThat(answer().request().is("failed")).isTrue();
        refused = false;
        status = status(RELEASED);
        status.setId("zuul:200-0000000007:e1:" + ProtocolRules.MAX_ROUNDS);
        assertThat(answer().request().is("failed")).isTrue();
    }

    @Test
    void deletingAnUnansweredRequestCancelsItAndThenItsLockGoes() {
        lock = HELD;
        status = status(LAUNCHING);
        assertThat(next()).contains(RELEASE);
        status = status(FULFILLED, node(1));
        assertThat(next()).contains(RELEASE);
        status = status(RELEASED, node(1));
        assertThat(next()).contains(new BridgeStep.Unlock());
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # state,  locked, request exists, next
            ready,    false,  true,           nothing
            ready,    true,   false,          nothing
            ready,    false,  false,          remove
            in-use,   true,   false,          nothing
            in-use,   false,  false,          remove
            in-use,   false,  true,           remove
            used,     true,   false,          release
            used,     false,  false,          release
            deleting, false,  true,           remove
            garbled,  true,   false,          nothing
            """)
    void aNodeGoesBackWhenZuulIsDoneOrDead(String state, boolean locked, boolean requestExists, String expected) {
        request = requestExists ? request("'state': 'fulfilled'") : null;
        status = status(FULFILLED, node(1));
        record(1, "'state': '" + state + "'", locked ? THEIRS : FREE);
        assertThat(next())
                .isEqualTo(Optional.ofNullable(Map.of("release", RELEASE, "remove", new BridgeStep.Remove(records))
                        .get(expected)));
    }

    @Test
    void aNodeGivenBackEarlyGoesWithoutItsSibling() {
        status = status(FULFILLED, node(1), node(2));
        record(2, "'state': 'in-use'", THEIRS);
        assertThat(next()).contains(new BridgeStep.Send(new NodeDeletionRequested("0000000001", null, null)));
        gone = Set.of("0000000001");
        assertThat(next()).isEmpty();
    }

    @Test
    void anAutoholdIsInForceBeforeItsRequestIsReleasedAndItsRecordGoesWhenItEnds() {
        status = status(FULFILLED, node(1));
        record(
                1,
                "'state': 'hold', 'hold_job': 'blue p lint .*', 'comment': 'why', 'hold_expiration': '60',"
                        + " 'state_time': 1799999990",
                FREE);
        assertThat(next())
                .contains(new BridgeStep.Send(new NodeHeld("0000000001", "blue p lint .*", "why", 50, null, null)));
        held = Set.of("0000000001");
        assertThat(next()).contains(RELEASE);
        status = null;
        assertThat(next()).isEmpty();
        held = Set.of();
        gone = Set.of("0000000001");
        assertThat(next()).contains(new BridgeStep.Remove(records));
    }

    @Test
    void deletingAnAutoholdDeletesItsNodeButAJobsEndLeavesAnOperatorsHold() {
        held = Set.of("0000000001");
        record(1, "'state': 'used', 'hold_job': 'blue p lint .*'", FREE);
        assertThat(next()).contains(new BridgeStep.Send(new NodeDeletionRequested("0000000001", null, null)));
        records.clear();
        record(1, "'state': 'used', 'hold_job': null", FREE);
        assertThat(next()).contains(new BridgeStep.Remove(records));
    }

    @Test
    void aJobOutOfSightKeepsItsNodesForADayAndForGoodIfItComesBack() {
        elsewhere = true;
        status = status(FULFILLED, node(1));
        assertThat(next()).contains(new BridgeStep.Send(new LeaseRenewed(ID, 86_400, null)));
        status.setLeaseSeconds(86_400);
        assertThat(next()).isEmpty();
        elsewhere = false;
        record(1, "'state': 'in-use'", THEIRS);
        assertThat(next()).contains(new BridgeStep.Send(new LeaseRenewed(ID, 0, null)));
    }

    @Test
    void anotherLaunchersLockDirectoryIsItsOwnToSweep() {
        lock = FREE;
        assertThat(next()).contains(new BridgeStep.Unlock());
        launchers = beside(pool("vm", 100, "ubuntu"));
        assertThat(next()).isEmpty();
    }

    @Test
    void aRequestForAWithheldProviderIsShownAsWaitingAndAskedForOnceThatIsFree() {
        request = request("");
        launchers = new LauncherRoster(List.of(), List.of(Examples.OURS), List.of(), Set.of());
        NodesRequested shown = asked();
        assertThat(shown.getHeldBack()).startsWith("provider ours, which is withheld");
        status = status(RequestState.WAITING);
        status.setMetadata(shown.getMetadata());
        assertThat(next()).isEmpty();

        launchers = beside();
        assertThat(next()).contains(RELEASE);
        status = status(RequestState.CANCELLED);
        assertThat(asked().getId()).endsWith(":2");
        assertThat(asked().getHeldBack()).isNull();
    }
}
