package dev.podpool.launcher.rules;

import static dev.podpool.launcher.Nodes.START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.SealedCredential;
import dev.podpool.launcher.Nodes;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.Verdict.Health;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NodePlannerTest {
    private final NodePlanner planner = new NodePlanner(Duration.ofMinutes(5));
    private final NodeKnowledge known = new NodeKnowledge();
    private Node node = Nodes.launching(Driver.OPENSHIFTPODS);
    private Instant now = START;
    private PartMarks marks = new PartMarks(null, "job", false, Map.of());
    private JobContainer job;

    @ParameterizedTest(name = "{0} with a {1} pod after {2} s: {3} {4}")
    @CsvSource(textBlock = """
            LAUNCHING,         ,   0, MAKE_POD,
            LAUNCHING, STARTING,   1, NONE,
            LAUNCHING, STARTING, 599, NONE,     STARTING
            LAUNCHING, STARTING, 601, NONE,     FAILED
            LAUNCHING, READY,      0, NONE,     READY
            LAUNCHING, READY,    999, NONE,     READY
            LAUNCHING, SUSPECT,   30, NONE,     STARTING
            LAUNCHING, SUSPECT,   35, NONE,     FAILED
            LAUNCHING, BROKEN,     0, NONE,     FAILED
            LAUNCHING, DEAD,       0, NONE,     FAILED
            LAUNCHING, HOPELESS,   0, NONE,     HOPELESS
            LAUNCHING, DOOMED,     0, NONE,     DISRUPTED
            LAUNCHING, REMOVED,    0, NONE,     DISRUPTED
            READY,     READY,      0, NONE,
            READY,     STARTING,   0, READ,
            READY,     DOOMED,     0, READ,
            READY,             ,   0, READ,
            IN_USE,    STARTING, 999, NONE,
            IN_USE,    DOOMED,     0, NONE,
            IN_USE,    BROKEN,     0, NONE,
            IN_USE,    DEAD,       0, READ,
            IN_USE,    REMOVED,    0, READ,
            HELD,      READY,    999, NONE,
            HELD,              ,   0, READ,
            STRAY,     STARTING, 999, NONE,
            STRAY,     DEAD,       0, READ,
            DELETING,  READY,      0, DELETE,
            DELETING,  READY,    300, DELETE,   STUCK
            DELETING,          ,   0, READ,
            """)
    void stateAndPodGiveTheStep(NodeState state, Health health, int seconds, Action action, NodePhase phase) {
        node.setState(state);
        known.ordered(node, true, now);
        if (health != null) {
            known.saw(pod(1, health), now);
        }
        pass(seconds);

        expect(action, phase);
    }

    @ParameterizedTest
    @EnumSource(NodeState.class)
    void nothingIsDoneBeforeTheWatchesHaveCaughtUp(NodeState state) {
        node.setState(state);
        node.setAttempt(2);
        known.ordered(node, true, now);
        known.saw(pod(1, Health.READY), now);

        NodeStep step = planner.next(known, new SiteView(false, host -> false), now);

        assertThat(step.action()).isEqualTo(Action.NONE);
        assertThat(step.phase()).isNull();
    }

    @Test
    void aWarmNodeIsMadeAfterAPauseThatARequestEnds() {
        node.setRequestId(null);
        order();
        assertThat(expect(Action.NONE, null).wakeAt()).isEqualTo(START.plusMillis(60));

        node = Node.newBuilder(node).setRequestId("job").build();
        order();
        expect(Action.MAKE_POD, null);
    }

    @Test
    void aPodThatHadToWaitForItsTurnIsNotReportedAsSlow() {
        order();
        pass(30);
        NodeStep make = expect(Action.MAKE_POD, null);
        known.made(pod(1, Health.STARTING), now);
        known.succeeded(make, now);
        expect(Action.NONE, null);

        pass(2);
        expect(Action.NONE, NodePhase.STARTING);
    }

    @Test
    void aPodWithoutARecordIsReportedAndNotDeleted() {
        known.saw(pod(1, Health.READY), now);

        expect(Action.NONE, NodePhase.STRAY);
    }

    @Test
    void aStaleLauncherLeavesALaterAttemptAlone() {
        order();
        known.saw(pod(2, Health.READY), now);

        expect(Action.NONE, NodePhase.TAKEN);
    }

    @Test
    void aRetryWaitsForItsBackOffAndForTheLastPodAndItsClaim() {
        order();
        NodePart pod = pod(1, Health.DEAD);
        NodePart claim = part(Kind.CLAIM, 1, Health.READY, null);
        known.saw(pod, now);
        known.saw(claim, now);
        node = Node.newBuilder(node).setAttempt(4).build();
        order();

        assertThat(expect(Action.CLEAR, null).parts()).containsExactly(pod);
        known.sawGone(pod);
        assertThat(expect(Action.CLEAR, null).parts()).containsExactly(claim);
        known.sawGone(claim);
        assertThat(expect(Action.NONE, null).wakeAt()).isEqualTo(START.plusSeconds(2));
        pass(2);
        expect(Action.MAKE_POD, null);
    }

    @ParameterizedTest(name = "{0} for {1} s: {2} {3}")
    @CsvSource(textBlock = """
            QUOTA,     9, MAKE_POD, STARTING
            QUOTA,  9999, MAKE_POD, STARTING
            BUSY,      1, MAKE_POD,
            BUSY,    599, MAKE_POD, STARTING
            BUSY,    600, NONE,     FAILED
            DENIED,    3, MAKE_POD, STARTING
            DENIED,    9, MAKE_POD, STARTING
            INVALID,   0, NONE,     HOPELESS
            """)
    void aRefusalIsWaitedOutAsItsKindAllows(CallRefusal.Kind kind, int seconds, Action action, NodePhase phase) {
        order();
        refuse(Action.MAKE_POD, CallRefusal.of(kind, "the cause"));
        pass(seconds);

        NodeStep step = expect(action, phase);

        assertThat(step.reason()).contains(phase == null ? "" : "the cause");
    }

    @ParameterizedTest(name = "after a {0}: hopeless at {1} s")
    @CsvSource({"403, 4", "429, 4", "503, 60"})
    void aDenialIsFinalOnceItOutlastsItsGrace(int before, int seconds) {
        order();
        CallRefusal denial = CallRefusal.ofStatus(403, "forbidden", Duration.ZERO);
        refuse(Action.MAKE_POD, CallRefusal.ofStatus(before, "forbidden", Duration.ZERO));
        refuse(Action.MAKE_POD, denial);
        for (NodeStep step = planner.next(known, Nodes.WATCHED, now);
                step.phase() != NodePhase.HOPELESS;
                step = planner.next(known, Nodes.WATCHED, now)) {
            if (step.action() == Action.MAKE_POD) {
                refuse(Action.MAKE_POD, denial);
            } else {
                now = step.wakeAt();
            }
        }

        assertThat(now).isEqualTo(START.plusSeconds(seconds));
    }

    @Test
    void pausesGrowToALimitAndHonourRetryAfter() {
        order();
        refuse(Action.MAKE_POD, CallRefusal.ofStatus(429, "slow down", Duration.ofSeconds(1)));
        assertThat(expect(Action.NONE, null).wakeAt()).isEqualTo(START.plusMillis(1100));

        for (int i = 0; i < 100; i++) {
            refuse(Action.MAKE_POD, CallRefusal.of(CallRefusal.Kind.QUOTA, "full"));
        }
        assertThat(expect(Action.NONE, NodePhase.STARTING).wakeAt()).isEqualTo(START.plusSeconds(8));

        assertThat(known.retries.quotaFreed()).isTrue();
        expect(Action.MAKE_POD, NodePhase.STARTING);
    }

    @Test
    void timeSpentWaitingForQuotaIsNotThePods() {
        order();
        pass(5000);
        known.made(pod(1, Health.STARTING), now);
        pass(599);

        expect(Action.NONE, NodePhase.STARTING);
    }

    @Test
    void aLateAnswerToACreateDoesNotBringBackAPodThatIsGone() {
        order();
        NodePart pod = pod(1, Health.STARTING);
        known.saw(pod, now);
        known.sawGone(pod);
        known.made(pod, now);

        expect(Action.NONE, NodePhase.DISRUPTED);
    }

    @Test
    void aLossIsReportedOnlyAfterAReadThatNoEventOvertook() {
        enter(NodeState.IN_USE);
        NodeKnowledge.Moment overtaken = known.moment();
        known.saw(pod(1, Health.DEAD), now);
        known.read(overtaken, List.of(), now);
        expect(Action.READ, null);

        known.read(known.moment(), List.of(pod(1, Health.READY)), now);
        expect(Action.NONE, null);

        known.saw(pod(1, Health.DEAD), now);
        known.read(known.moment(), List.of(), now);
        assertThat(expect(Action.NONE, NodePhase.LOST).reason()).isEqualTo("DEAD");
    }

    @Test
    void aCredentialIsMadeWhileThePodStartsAndIsNeverKeptForAnotherOrder() {
        node.setCredentialOrder(new CredentialOrder("key", null));
        order();
        known.made(pod(1, Health.STARTING), now);
        expect(Action.GRANT, null);
        NodeKnowledge.Moment first = known.moment();

        node = Node.newBuilder(node)
                .setCredentialOrder(new CredentialOrder("other key", null))
                .build();
        order();
        known.granted(first, new SealedCredential("sealed to key", null));
        known.saw(pod(1, Health.READY), now);
        expect(Action.GRANT, null);

        known.granted(known.moment(), new SealedCredential("sealed to other key", null));
        expect(Action.NONE, NodePhase.READY);
    }

    @ParameterizedTest(name = "after a {0}: {1} {2}")
    @CsvSource({"403, NONE, GONE", "429, NONE, GONE", "504, READ,"})
    void aNodeIsGoneAtOnceUnlessItsCreateMayHaveLanded(int code, Action action, NodePhase phase) {
        order();
        refuse(Action.MAKE_POD, CallRefusal.ofStatus(code, "no", Duration.ZERO));
        enter(NodeState.DELETING);

        expect(action, phase);
    }

    @Test
    void aNodeIsGoneOnlyWhenItsAccountIs() {
        node.setCredentialOrdered(true);
        order();
        NodePart pod = pod(1, Health.READY);
        known.saw(pod, now);
        known.sawGone(pod);
        enter(NodeState.DELETING);

        known.succeeded(expect(Action.DELETE, null), now);

        expect(Action.NONE, NodePhase.GONE);
    }

    @Test
    void aPodIsForcedOnceItIsOverdueBeyondItsGracePeriod() {
        enter(NodeState.DELETING);
        known.saw(part(Kind.POD, 1, Health.REMOVED, Duration.ofHours(1)), now);
        pass(3600);
        expect(Action.NONE, null);
        pass(15);
        known.succeeded(expect(Action.READ, null), now);

        pass(285);
        known.succeeded(expect(Action.FORCE, NodePhase.STUCK), now);

        expect(Action.NONE, NodePhase.STUCK);
    }

    @Test
    void aNamespaceComesFirstAndOnOpenShiftGoesLast() {
        node = Nodes.launching(Driver.OPENSHIFT);
        order();
        expect(Action.MAKE_NAMESPACE, null);
        NodePart project = part(Kind.NAMESPACE, 0, Health.READY, null);
        known.saw(project, now);
        expect(Action.MAKE_NAMESPACE, null);
        known.made(project, now);
        expect(Action.MAKE_POD, null);
        NodePart pod = pod(1, Health.READY);
        known.saw(pod, now);

        enter(NodeState.DELETING);

        assertThat(expect(Action.DELETE, null).parts()).containsExactly(pod);
        known.sawGone(pod);
        assertThat(expect(Action.DELETE, null).parts()).containsExactly(project);
    }

    @Test
    void aNamespaceThatIsDeletedWhileItLaunchesIsMadeAgain() {
        node = Nodes.launching(Driver.KUBERNETES);
        node.setKind(NodeKind.NAMESPACE);
        order();
        NodePart going = part(Kind.NAMESPACE, 0, Health.REMOVED, Duration.ZERO);
        known.made(going, now);
        expect(Action.NONE, null);

        known.sawGone(going);

        expect(Action.MAKE_NAMESPACE, null);
    }

    @ParameterizedTest
    @CsvSource({"2", "-2"})
    void theLaunchersClockNeedNotAgreeWithTheBrokers(int hoursAhead) {
        now = START.plus(Duration.ofHours(hoursAhead));
        node.setAttempt(2);
        order();
        assertThat(expect(Action.NONE, null).wakeAt()).isEqualTo(now.plusMillis(500));
        known.saw(pod(2, Health.STARTING), now);
        pass(599);
        expect(Action.NONE, NodePhase.STARTING);
        pass(1);
        expect(Action.NONE, NodePhase.FAILED);

        node = Node.newBuilder(node).setState(NodeState.DELETING).build();
        order();
        known.saw(part(Kind.POD, 2, Health.REMOVED, Duration.ofSeconds(30)), now);
        pass(329);
        expect(Action.READ, null);
        pass(1);
        expect(Action.FORCE, NodePhase.STUCK);
    }

    @ParameterizedTest
    @EnumSource(names = {"LAUNCHING", "READY", "IN_USE", "DELETING"})
    void aPodOfAnEarlierNodeWithTheSameIdIsNeitherUsedNorDeleted(NodeState state) {
        node.setRun("second");
        node.setCredentialOrdered(true);
        enter(state);
        marks = new PartMarks("first", "another job", false, Map.of());
        NodePart theirs = pod(1, Health.READY);
        known.made(theirs, now);
        expect(Action.READ, null);

        known.read(known.moment(), List.of(theirs), now);
        assertThat(expect(Action.NONE, NodePhase.TAKEN).parts()).containsExactly(theirs);
    }

    @Test
    void aNodeWithAPodOfItsOwnGoesOnBesideANamesakeAndLeavesIt() {
        node.setRun("second");
        enter(NodeState.IN_USE);
        known.saw(part(Kind.NAMESPACE, 0, Health.READY, null), now);
        marks = new PartMarks("second", "job", false, Map.of());
        NodePart own = pod(1, Health.READY);
        known.saw(own, now);
        expect(Action.NONE, null);

        enter(NodeState.DELETING);
        assertThat(expect(Action.DELETE, null).parts()).containsExactly(own);
    }

    @ParameterizedTest(name = "{0}, marked {1}, found used by {2}: {3} {4}")
    @CsvSource(textBlock = """
            READY,    ,      ,       CHECK_USE,
            DELETING, '',    ,       CHECK_USE,
            READY,    other, ,       NONE,      TAKEN
            DELETING, other, ,       NONE,      TAKEN
            READY,    '',    other,  NONE,      TAKEN
            READY,    '',    '',     MARK,
            READY,    job,   job,    NONE,      READY
            DELETING, '',    '',     DELETE,
            """)
    void aDoubtedNodeIsLeftAloneUntilItIsSeenUnused(
            NodeState state, String mark, String found, Action action, NodePhase phase) {
        node.setState(state);
        node.setDoubtedIn("second");
        known.ordered(node, true, now);
        marks = new PartMarks(null, mark, false, Map.of());
        known.saw(pod(1, Health.READY), now);
        known.progress.learned(found == null ? null : NodeUse.by(found));

        expect(action, phase);
    }

    @Test
    void aLauncherThatOutlivesTheLossRemembersTheHandOver() {
        marks = new PartMarks(null, null, false, Map.of());
        node.setRequestId(null);
        order();
        known.saw(pod(1, Health.READY), now);
        Node warm = Node.newBuilder(node)
                .setState(NodeState.READY)
                .setDoubtedIn("second")
                .build();
        known.ordered(warm, false, now);
        known.progress.marked(PartMarks.NOBODY);
        expect(Action.NONE, NodePhase.READY);

        node = Node.newBuilder(node).setRequestId("job").build();
        enter(NodeState.IN_USE);
        expect(Action.MARK, null);
        known.ordered(warm, false, now);
        assertThat(expect(Action.NONE, NodePhase.TAKEN).reason()).isEqualTo("it was handed to request job");
    }

    @ParameterizedTest(name = "{0} restarts when ready, {1} now, running: {2}")
    @CsvSource({"1, 1, true, false", "1, 2, true, true", "1, 1, false, true", ", 3, true, false"})
    void aJobContainerThatEndsOrRestartsLosesTheNode(Integer before, int restarts, boolean running, boolean lost) {
        node.setRestarts(before);
        enter(NodeState.IN_USE);
        job = new JobContainer("job", running, restarts, "it ran out of memory");
        known.read(known.moment(), List.of(pod(1, Health.READY)), now);

        assertThat(expect(Action.NONE, lost ? NodePhase.LOST : null).reason())
                .startsWith(lost ? "it ran out of memory" : "");
    }

    private void order() {
        known.ordered(node, false, now);
    }

    private void enter(NodeState state) {
        node = Node.newBuilder(node).setState(state).setStateSince(now).build();
        order();
    }

    private void refuse(Action action, CallRefusal refusal) {
        known.refused(known.moment(), action, refusal, now, 1);
    }

    private void pass(int seconds) {
        now = now.plusSeconds(seconds);
    }

    private NodeStep expect(Action action, NodePhase phase) {
        NodeStep step = planner.next(known, Nodes.WATCHED, now);
        assertThat(step).extracting(NodeStep::action, NodeStep::phase).containsExactly(action, phase);
        assertThat(step.wakeAt()).isAfter(now);
        return step;
    }

    private NodePart pod(int attempt, Health health) {
        return part(Kind.POD, attempt, health, null);
    }

    private NodePart part(Kind kind, int attempt, Health health, Duration grace) {
        String name = kind.name() + attempt;
        var verdict = new Verdict(health, health.name());
        return new NodePart(kind, node.getId(), attempt, "ci", name, name, grace, verdict, null, marks, job);
    }
}
