package dev.podpool.operator.parts;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatusBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodTroublesTest {
    private static final String SCHEDULER = "zuul-scheduler";

    private final Scene scene = new Scene().reconcile();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            name: scheduler, state: {waiting: {reason: ContainerCreating}}                    |
            name: scheduler, state: {running: {}}, restartCount: 1, lastState: {terminated: {exitCode: 1}} |
            name: scheduler, ready: true, state: {running: {}}, restartCount: 9, lastState: {terminated: {exitCode: 1}} |
            name: scheduler, image: a/b, state: {waiting: {reason: ErrImagePull}}             | ImagePullBackOff: Pod zuul-scheduler-0 cannot pull the image a/b
            name: scheduler, image: a/b, state: {waiting: {reason: ImagePullBackOff}}         | ImagePullBackOff: Pod zuul-scheduler-0 cannot pull the image a/b
            name: scheduler, state: {waiting: {reason: CreateContainerConfigError, message: no key}} | CreateContainerConfigError: Pod zuul-scheduler-0 cannot start: no key
            name: scheduler, state: {terminated: {exitCode: 78}}, restartCount: 2             | CrashLoopBackOff: Pod zuul-scheduler-0 keeps ending with exit code 78; see kubectl logs --previous -n ci zuul-scheduler-0 -c scheduler
            name: reconfigure, state: {running: {}}, restartCount: 1, lastState: {terminated: {exitCode: 78, message: 'extra keys'}} | InvalidTenantConfig: extra keys
            """)
    void onlyWhatWillNotPassByItselfIsAProblem(String container, String problem) {
        pod("{containerStatuses: [{%s}]}".formatted(container), "new");

        assertThat(scene.reconcile().problems())
                .containsExactly(problem == null ? new String[0] : new String[] {problem});
    }

    @Test
    void aPodThatFitsNoHostOrCannotBeMadeIsAProblem() {
        pod("{conditions: [{type: PodScheduled, reason: Unschedulable, message: '1 Insufficient cpu'}]}", "new");
        scene.set("podpool")
                .setStatus(new StatefulSetStatusBuilder().withReplicas(0).build());
        scene.set("podpool").getMetadata().setUid("set");
        scene.yaml(
                "{apiVersion: v1, kind: Event, metadata: {name: e}, involvedObject: {uid: set}, message: no account}");

        assertThat(scene.reconcile().problems())
                .containsExactly(
                        "Unschedulable: Pod zuul-scheduler-0 fits no host: 1 Insufficient cpu",
                        "FailedCreate: no account");
    }

    @ParameterizedTest
    @CsvSource({"old, false, false", "old, true, true", "new, false, true"})
    void onlyAnOutdatedPodThatDoesNotServeIsReplaced(String revision, boolean ready, boolean stays) {
        pod("{containerStatuses: [{name: scheduler, ready: %s, state: {}}]}".formatted(ready), revision);

        assertThat(scene.reconcile().get(Pod.class, SCHEDULER + "-0").isPresent())
                .isEqualTo(stays);
    }

    private void pod(String status, String revision) {
        var set = scene.set(SCHEDULER);
        set.setStatus(new StatefulSetStatusBuilder()
                .withReplicas(1)
                .withUpdateRevision("new")
                .build());
        scene.put(new PodBuilder()
                .withNewMetadataLike(set.getSpec().getTemplate().getMetadata())
                .withName(SCHEDULER + "-0")
                .addToLabels("controller-revision-hash", revision)
                .endMetadata()
                .withSpec(set.getSpec().getTemplate().getSpec())
                .withStatus(Scene.YAML.unmarshal("---\n" + status, PodStatus.class))
                .build());
    }
}
