package dev.podpool.launcher.rules;

import static dev.podpool.launcher.rules.Verdict.Health.BROKEN;
import static dev.podpool.launcher.rules.Verdict.Health.DEAD;
import static dev.podpool.launcher.rules.Verdict.Health.DOOMED;
import static dev.podpool.launcher.rules.Verdict.Health.HOPELESS;
import static dev.podpool.launcher.rules.Verdict.Health.READY;
import static dev.podpool.launcher.rules.Verdict.Health.REMOVED;
import static dev.podpool.launcher.rules.Verdict.Health.STARTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.rules.Verdict.Health;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PodJudgeTest {
    private static final String IS_READY = "{type: Ready, status: 'True'}";
    private static final String MARKED = "{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler}";

    private static Pod pod(String status) {
        return Serialization.unmarshal("""
                metadata: {name: pod}
                spec:
                  restartPolicy: Never
                  initContainers: [{name: sidecar, restartPolicy: Always}, {name: init}]
                  containers: [{name: job}, {name: helper, resources: {limits: {memory: 64Mi}}}]
                status: {%s}
                """.formatted(status), Pod.class);
    }

    private static String ended(String container, int code) {
        return "{name: %s, state: {terminated: {exitCode: %d, reason: Error}}}".formatted(container, code);
    }

    private static String unschedulable(String message) {
        return "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: '" + message + "'}]";
    }

    static Stream<Arguments> statuses() {
        return Stream.of(
                arguments("", STARTING, "pending"),
                arguments("phase: Running", STARTING, "pending"),
                arguments("phase: Running, conditions: [" + IS_READY + "]", READY, ""),
                arguments(unschedulable("3 Insufficient cpu"), STARTING, "Unschedulable: 3 Insufficient cpu"),
                arguments(unschedulable("persistentvolumeclaim \"cache\" not found"), HOPELESS, "cache"),
                arguments(unschedulable("persistentvolumeclaim \"pod-data\" not found"), STARTING, "pod-data"),
                arguments("initContainerStatuses: [" + ended("sidecar", 1) + "]", STARTING, "pending"),
                arguments(
                        "phase: Failed, initContainerStatuses: [" + ended("sidecar", 137) + ", " + ended("init", 2)
                                + "]",
                        DEAD,
                        "container init ended with exit code 2"),
                arguments("phase: Running, containerStatuses: [" + ended("job", 0) + "]", DEAD, "container job"),
                arguments("phase: Running, containerStatuses: [" + ended("helper", 1) + "]", BROKEN, "helper"),
                arguments("phase: Failed, reason: Evicted, message: low on memory", REMOVED, "low on memory"),
                arguments("phase: Failed, reason: OutOfcpu", REMOVED, "OutOfcpu"),
                arguments("phase: Failed, reason: DeadlineExceeded", DEAD, "DeadlineExceeded"),
                arguments("phase: Failed, conditions: [" + MARKED + "]", REMOVED, "PreemptionByScheduler"),
                arguments("conditions: [" + IS_READY + ", " + MARKED + "]", DOOMED, "PreemptionByScheduler"));
    }

    @ParameterizedTest
    @MethodSource("statuses")
    void aStatusGivesAVerdictInKubernetesWords(String status, Health health, String words) {
        Verdict verdict = PodJudge.judge(pod(status));

        assertThat(verdict.health()).isEqualTo(health);
        assertThat(verdict.reason()).contains(words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            STARTING | ContainerCreating          | pulling for a long time
            HOPELESS | ErrImageNeverPull          | not present with pull policy of Never
            HOPELESS | InvalidImageName           | invalid reference format
            HOPELESS | ErrImagePull               | rpc error: code = NotFound desc = failed to pull and unpack image
            HOPELESS | ImagePullBackOff           | reading manifest 9: manifest unknown
            SUSPECT  | ErrImagePull               | dial tcp: i/o timeout
            SUSPECT  | ImagePullBackOff           | Back-off pulling image
            HOPELESS | CreateContainerConfigError | secret "key" not found
            SUSPECT  | CreateContainerConfigError | failed to sync secret cache: timed out waiting for the condition
            SUSPECT  | CreateContainerConfigError | services have not yet been read at least once, cannot construct envvars
            SUSPECT  | CrashLoopBackOff           | back-off 10s restarting failed container
            """)
    void theWorstWaitingContainerDecides(Health health, String reason, String message) {
        Pod pod = pod("""
                containerStatuses: [{name: job, state: {waiting: {reason: %s, message: '%s'}}},
                  {name: helper, state: {waiting: {reason: %1$s, message: '%2$s'}}}],
                  initContainerStatuses: [{name: init, state: {terminated: {exitCode: 0}}}]""".formatted(reason, message));

        assertThat(PodJudge.judge(pod)).isEqualTo(new Verdict(health, reason + ": " + message));
    }

    @Test
    void aMainContainerThatWillBeRestartedIsNotDead() {
        Pod pod = pod("phase: Running, containerStatuses: [" + ended("job", 1) + "]");
        pod.getSpec().setRestartPolicy("Always");

        assertThat(PodJudge.judge(pod).health()).isEqualTo(STARTING);
    }

    @Test
    void theJobsContainerIsTheOneThatPodpoolNamedAndItsEndHasItsCause() {
        Pod pod = pod("""
                phase: Running, containerStatuses: [{name: job, state: {running: {}}},
                  {name: helper, restartCount: 2, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]""");
        pod.getMetadata().getAnnotations().put(Manifests.CONTAINER, "helper");
        String cause =
                "container helper ran out of memory at its limit of 64Mi, and ended with exit code 137 (OOMKilled)";

        assertThat(PodJudge.judge(pod)).isEqualTo(new Verdict(DEAD, cause));
        assertThat(PodJudge.jobContainer(pod)).isEqualTo(new JobContainer("helper", false, 2, cause));
    }

    @Test
    void aTerminatingPodIsNeverReady() {
        Pod pod = pod("conditions: [" + IS_READY + "]");
        pod.getMetadata().setDeletionTimestamp("2027-01-01T00:00:00Z");

        assertThat(PodJudge.judge(pod).health()).isEqualTo(REMOVED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HOPELESS | Warning | ProvisioningFailed   | 1 | storageclass.storage.k8s.io "ssd" not found
            HOPELESS | Normal  | FailedBinding        | 1 | no persistent volumes available for this claim and no storage class is set
            STARTING | Warning | ProvisioningFailed   | 9 | failed to provision volume: rate exceeded
            STARTING | Warning | FailedBinding        | 9 | ephemeral volume data: create PVC: exceeded quota
            STARTING | Warning | FailedMount          | 1 | MountVolume.SetUp failed: secret "key" not found
            HOPELESS | Warning | FailedMount          | 4 | MountVolume.SetUp failed: secret "key" not found
            STARTING | Warning | FailedMount          | 9 | MountVolume.SetUp failed: configmap "kube-root-ca.crt" not found
                     | Normal  | WaitForFirstConsumer | 1 | waiting for first consumer to be created before binding
                     | Warning | MissingClusterDNS    | 1 | kubelet does not have ClusterDNS IP configured
            """)
    void eventsTellOfVolumes(Health health, String type, String reason, int count, String message) {
        var event = new EventBuilder()
                .withType(type)
                .withReason(reason)
                .withCount(count)
                .withMessage(message)
                .build();

        assertThat(PodJudge.judge(event).map(Verdict::health).orElse(null)).isEqualTo(health);
    }
}
