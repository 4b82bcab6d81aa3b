package dev.podpool.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.audit.JobAudit.Ending;
import dev.podpool.events.Node;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A check that cannot fail proves nothing, so each one is shown the fault that it is there to find. */
class PlantedFaultsTest {
    private final PodAudit pods = new PodAudit(1);
    private final JobAudit jobs = new JobAudit();

    private static Instant at(int second) {
        return Instant.EPOCH.plusSeconds(second);
    }

    private static Node deleted(String id, int second) {
        var node = new Node();
        node.setId(id);
        node.setStateSince(at(second));
        return node;
    }

    /** Node a is recorded as deleted at 10 s, node b takes its place, and a's create lands at 12 s. */
    private void aCreateLandsLateAndStaysUntil(int second) {
        pods.nodeDeleted(deleted("a", 10));
        pods.appeared("pod-b", "b", at(11));
        pods.appeared("pod-a", "a", at(12));
        pods.survived("pod-a");
        pods.went("pod-a", at(second));
    }

    @Test
    void onePodTooManyIsFound() {
        pods.appeared("pod-a", "a", at(0));
        pods.appeared("pod-b", "b", at(1));

        assertThat(pods.violations(at(2))).containsExactly("2 pods existed at once: [a, b]");
    }

    @Test
    void aLateCreateInAFaultIsAllowed() {
        pods.fault(at(5), at(30));
        aCreateLandsLateAndStaysUntil(34);

        assertThat(pods.violations(at(60))).isEmpty();
        assertThat(pods.latePods()).isOne();
    }

    @Test
    void aLatePodThatLingersIsFound() {
        pods.fault(at(5), at(30));
        aCreateLandsLateAndStaysUntil(36);

        assertThat(pods.violations(at(60))).containsExactly("the late pod of node a lived for 6 s");
    }

    @Test
    void aLateCreateWithoutAFaultIsFound() {
        pods.fault(at(0), at(1));
        aCreateLandsLateAndStaysUntil(13);

        assertThat(pods.violations(at(60)))
                .containsExactly("a pod of node a was created late, with no fault to explain it");
    }

    @Test
    void aNodeReportedGoneTooEarlyDoesNotPassForALateCreate() {
        pods.fault(at(0), at(30));
        pods.appeared("pod-a", "a", at(5));
        pods.nodeDeleted(deleted("a", 10));
        pods.survived("pod-a");
        pods.appeared("pod-b", "b", at(11));
        pods.nodeCameBack("a");

        assertThat(pods.violations(at(12)))
                .containsExactly("2 pods existed at once: [a, b]", "node a was reported gone while its pod existed");
        assertThat(pods.latePods()).isZero();
    }

    @Test
    void aFrozenLaunchersMemoryOfAPodIsNoPod() {
        pods.appeared("pod-a", "a", at(5));
        pods.went("pod-a", at(9));
        pods.nodeDeleted(deleted("a", 10));
        pods.nodeCameBack("a");

        assertThat(pods.violations(at(20))).isEmpty();
        assertThat(pods.latePods()).isZero();
    }

    @Test
    void lostDataExcusesOnlyThePodsThatWereThere() {
        pods.appeared("pod-a", "a", at(0));
        pods.dataWasLost();
        pods.appeared("pod-b", "b", at(1));
        assertThat(pods.violations(at(2))).isEmpty();

        pods.appeared("pod-c", "c", at(3));
        assertThat(pods.violations(at(4))).containsExactly("3 pods existed at once: [a, b, c]");
    }

    @Test
    void aPodThatGoesToASecondJobIsFound() {
        jobs.jobBegins("blue", "small-1", "uid-1");
        jobs.jobEnds("blue", "small-1", "uid-1");
        jobs.jobBegins("green", "small-1", "uid-1");

        assertThat(jobs.violations()).containsExactly("pod small-1 went to blue and to green");
    }

    @Test
    void aPodThatIsDeletedOrReplacedInUseIsFound() {
        jobs.jobBegins("blue", "small-1", "uid-1");
        jobs.jobBegins("blue", "small-2", "uid-2");
        jobs.jobEnds("blue", "small-1", null);
        jobs.jobEnds("blue", "small-2", "uid-3");

        assertThat(jobs.violations())
                .containsExactly("pod small-1 went while blue used it", "pod small-2 went while blue used it");
    }

    @ParameterizedTest
    @CsvSource({"3, abc, 0", "125, ab, 0", "0, abc, 1", "3, ab, 1", "3, abbc, 1", "125, abb, 1"})
    void aCommandsResultIsTrueOrAdmittedToBeUnknown(int exitCode, String output, int violations) {
        jobs.commandEnded("blue", new Ending(3, "abc"), new Ending(exitCode, output));

        assertThat(jobs.violations()).hasSize(violations);
    }
}
