package dev.podpool.runners.fleet;

import static dev.podpool.events.RequestState.CANCELLED;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.RELEASED;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.GrantedNode;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.ci.JobReport.JobResult;
import dev.podpool.runners.fleet.RunnerOrder.AskForNode;
import dev.podpool.runners.fleet.RunnerOrder.CloseRunner;
import dev.podpool.runners.fleet.RunnerOrder.NoteJob;
import dev.podpool.runners.fleet.RunnerOrder.RetireRunner;
import dev.podpool.runners.fleet.RunnerOrder.StartRunner;
import dev.podpool.runners.fleet.RunnerPrograms.ProgramEnd;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunnerSetTest {
    private Instant now = Instant.EPOCH;
    private int named;
    private RunnerSet set = set(0, 100, true);

    private RunnerSet set(int idle, int most, boolean countsRunningJobs) {
        return new RunnerSet(new OfferedLabel("small", idle, most), countsRunningJobs, () -> "r" + ++named);
    }

    private void status(String runner, RequestState state, Map<String, String> metadata) {
        var node = new GrantedNode();
        node.setId("node-" + runner);
        var status = new RequestStatus();
        status.setState(state);
        status.setReason("no such image");
        status.setNodes(List.of(node));
        status.setMetadata(metadata);
        set.status(runner, status, now);
    }

    private void status(String runner, RequestState state) {
        status(runner, state, Map.of());
    }

    private List<RunnerOrder> after(int seconds) {
        now = now.plusSeconds(seconds);
        return set.plan(now);
    }

    private List<RunnerOrder> demand(int jobs) {
        set.demand(jobs);
        return after(0);
    }

    private void run(String runner) {
        status(runner, FULFILLED);
        assertThat(after(0)).containsExactly(new StartRunner(runner, "node-" + runner, false));
        set.started(runner, now);
    }

    private static JobReport job(String runner, JobResult result) {
        return new JobReport(runner, "acme/shop", "7", "build", "", result);
    }

    private static CloseRunner cancelled(String runner) {
        return new CloseRunner(runner, null, null, false, null);
    }

    @Test
    void aJobGetsOneRunnerWhoseNodeIsReleasedWhenBothHaveEnded() {
        assertThat(demand(1)).containsExactly(new AskForNode("r1"));
        run("r1");
        set.report(job("r1", null), now);
        assertThat(after(3600)).containsExactly(new NoteJob(job("r1", null)));
        set.ended("r1", new ProgramEnd(true, "ended with 0"), now);
        assertThat(after(1))
                .as("no second runner while the count still has the job")
                .isEmpty();
        set.report(job("r1", JobResult.FAILED), now);
        assertThat(demand(0))
                .containsExactly(new CloseRunner("r1", "node-r1", job("r1", JobResult.FAILED), false, null));
        status("r1", RELEASED);
        assertThat(set.isEmpty()).isTrue();
    }

    @Test
    void whereTheCountIsOfQueuedJobsABusyRunnerCoversNone() {
        set = set(0, 100, false);
        demand(1);
        run("r1");
        set.report(job("r1", null), now);
        assertThat(demand(1)).containsExactly(new NoteJob(job("r1", null)), new AskForNode("r2"));
    }

    @Test
    void theNewestWaitingRequestsGoFirstAndAStartedRunnerOnlyAfterAMoment() {
        demand(3);
        run("r1");
        assertThat(demand(2)).containsExactly(cancelled("r3"));
        assertThat(demand(0)).containsExactly(cancelled("r2"));
        assertThat(after(2)).containsExactly(new RetireRunner("r1", "node-r1"));
        set.retired("r1", true, now);
        assertThat(after(0)).containsExactly(new CloseRunner("r1", "node-r1", null, true, null));
    }

    @Test
    void aRunnerThatTookAJobAsItWasRetiredIsKept() {
        demand(1);
        run("r1");
        demand(0);
        after(2);
        set.retired("r1", false, now);
        assertThat(after(3600)).isEmpty();
        assertThat(set.states()).containsEntry("busy", 1);
    }

    @Test
    void aCancelledJobFreesItsNodeThoughItsRunnerGoesOn() {
        demand(1);
        run("r1");
        set.report(job("r1", JobResult.CANCELLED), now);
        demand(0);
        assertThat(after(5))
                .containsExactly(new CloseRunner("r1", "node-r1", job("r1", JobResult.CANCELLED), false, null));
    }

    @Test
    void idleRunnersComeOnTopOfTheJobsAndWithinTheMaximum() {
        set = set(2, 3, true);
        assertThat(demand(0)).hasSize(2);
        assertThat(demand(5)).containsExactly(new AskForNode("r3"));
    }

    @Test
    void nothingIsAddedOrTakenAwayWhileTheServerIsSilent() {
        demand(2);
        run("r1");
        set.demand(null);
        status("r2", CANCELLED);
        assertThat(after(3600)).containsExactly(cancelled("r2"));
    }

    @Test
    void anAdoptedRunnerIsLookedForBeforeAnythingIsDecidedAboutIt() {
        status("old", FULFILLED, job("old", null).toMetadata());
        status("unknown", FULFILLED);
        status("waiting", WAITING);
        assertThat(demand(0))
                .containsExactly(
                        cancelled("waiting"),
                        new StartRunner("old", "node-old", true),
                        new StartRunner("unknown", "node-unknown", true));
        set.started("old", now);
        set.started("unknown", now);
        assertThat(after(2)).containsExactly(new RetireRunner("unknown", "node-unknown"));
    }

    @Test
    void aBusyRunnerThatCannotBeFollowedKeepsItsNodeUntilItsJobEnds() {
        status("old", FULFILLED, job("old", null).toMetadata());
        demand(1);
        set.lost("old", "the credential was not sealed to this key", now);
        assertThat(after(3600)).containsExactly(new RunnerOrder.AwaitRemoval("old"));
        set.report(job("old", JobResult.SUCCEEDED), now);
        demand(0);
        assertThat(after(5)).singleElement().isInstanceOf(CloseRunner.class);
    }

    @Test
    void aPodThatDiesLeavesNoRegistration() {
        demand(1);
        run("r1");
        set.report(job("r1", null), now);
        status("r1", FAILED);
        assertThat(demand(0)).containsExactly(new CloseRunner("r1", "node-r1", job("r1", null), true, null));
    }

    @Test
    void aRunnerThatEndsWithZeroAndNoJobHasFailed() {
        demand(1);
        run("r1");
        set.ended("r1", new ProgramEnd(true, "ended with 0"), now);
        assertThat(after(5))
                .containsExactly(
                        new CloseRunner("r1", "node-r1", null, true, "it took no job, and ended with 0"),
                        new AskForNode("r2"));
    }

    @Test
    void aLabelThatKeepsFailingGetsOneTrialAtATimeUntilOneWorks() {
        demand(100);
        List.of("r1", "r2", "r3").forEach(runner -> status(runner, FAILED));
        assertThat(after(0)).hasSize(100).allMatch(CloseRunner.class::isInstance);
        assertThat(set.failing()).contains("its request failed: no such image");
        for (int i = 4; i <= 100; i++) {
            status("r" + i, CANCELLED);
        }

        List<Long> trials = new ArrayList<>();
        while (trials.size() < 8) {
            for (RunnerOrder order : after(1)) {
                if (order instanceof AskForNode ask && trials.add(now.getEpochSecond()) && trials.size() < 8) {
                    status(ask.runner(), FAILED);
                }
            }
        }
        assertThat(trials).containsExactly(5L, 15L, 35L, 75L, 155L, 275L, 395L, 515L);

        run("r108");
        set.report(job("r108", null), now);
        assertThat(after(0)).filteredOn(AskForNode.class::isInstance).hasSize(99);
        assertThat(set.failing()).isEmpty();
    }

    @Test
    void aDrainedLabelLetsItsJobsFinish() {
        demand(2);
        run("r1");
        set.report(job("r1", null), now);
        set.drain();
        assertThat(after(0)).containsExactly(new NoteJob(job("r1", null)), cancelled("r2"));
        assertThat(after(3600)).isEmpty();
    }
}
