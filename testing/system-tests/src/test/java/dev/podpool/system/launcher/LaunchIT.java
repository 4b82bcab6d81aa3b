package dev.podpool.system.launcher;

import static dev.podpool.events.NodePhase.DISRUPTED;
import static dev.podpool.events.NodePhase.FAILED;
import static dev.podpool.events.NodePhase.GONE;
import static dev.podpool.events.NodePhase.HOPELESS;
import static dev.podpool.events.NodePhase.LOST;
import static dev.podpool.events.NodePhase.READY;
import static dev.podpool.events.NodePhase.STARTING;
import static dev.podpool.events.NodePhase.STUCK;
import static dev.podpool.system.launcher.Rig.eventually;
import static dev.podpool.system.launcher.Rig.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.testbed.Cluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The life of a pod on a real kubelet, launched by an account with the rights of deploy/rbac/openshiftpods.yaml. */
class LaunchIT extends WithBroker {
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    private final Cluster cluster = Cluster.shared();
    private final KubernetesClient admin = cluster.admin();

    @Case
    void aPodComesWithItsVolumeAndIsGoneOnlyWhenBothAre() {
        Pool pool = pool(rig);
        Node node = pool.node(Pool.claim("storageClassName: fast"), "volumeMounts: [{name: data, mountPath: /data}]");
        node.getLaunch().getTemplate().setDynamicLabels(Map.of("job", "{request.requestor_data[job_name]}"));
        node.getLaunch()
                .setRequest(NodesRequested.newBuilder()
                        .setId("request")
                        .setLabels(List.of(node.getLabel()))
                        .setMetadata(Map.of("job_name", "unit tests / py3"))
                        .build());

        NodeStatus ready = rig.use(node);

        assertThat(ready.getHost()).isNotEmpty();
        assertThat(cluster.exec(ready.getNamespace(), ready.getPod(), "sh", "-c", "echo kept >/data/f; cat /data/f"))
                .isEqualTo("kept\n");
        assertThat(pool.pod(node).get().getMetadata().getLabels().get("job")).startsWith("unit-tests-py3-");
        var claim = admin.persistentVolumeClaims().inNamespace(pool.name()).withName(ready.getPod() + "-data");
        claim.patch(MERGE, "{\"metadata\": {\"finalizers\": [\"example.com/backup\"]}}");

        rig.order(node, NodeState.DELETING);
        eventually(() -> pool.pods().isEmpty());
        steadily(() -> !rig.outcomes(node).contains(GONE));
        claim.patch(MERGE, "{\"metadata\": {\"finalizers\": null}}");

        rig.expect(node, GONE);
        assertThat(claim.get()).isNull();
    }

    @Execution(ExecutionMode.CONCURRENT)
    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``| image: localhost/absent                                      | ErrImageNeverPull
            ``| image: 'Not An Image'                                        | InvalidImageName
            ``| command: [/bin/absent]                                       | /bin/absent
            ``| envFrom: [{secretRef: {name: absent}}]                       | secret "absent" not found
            ``| name: Not_A_Name                                             | spec.containers[0].name
            serviceAccountName: absent                                    |``| serviceaccount "absent" not found
            volumes: [{name: v, persistentVolumeClaim: {claimName: none}}]|``| persistentvolumeclaim "none" not found
            volumes: [{name: v, secret: {secretName: none}}] | volumeMounts: [{name: v, mountPath: /v}] | secret "none" not found
            """)
    void aHopelessPodIsReportedInKubernetesWords(String spec, String container, String words) {
        Pool pool = pool(rig);
        Node node = rig.order(pool.node(spec, container));

        rig.expect(node, HOPELESS, words);

        rig.release(node);
        assertThat(pool.pods()).isEmpty();
        assertThat(rig.outcomes(node)).containsOnly(HOPELESS, GONE);
    }

    @Case
    void aStorageClassThatDoesNotExistIsHopeless() {
        Pool pool = pool(rig);
        Node node = rig.order(pool.node(Pool.claim("storageClassName: absent")));

        rig.expect(node, HOPELESS, "storageclass.storage.k8s.io \"absent\" not found");

        rig.release(node);
        assertThat(admin.persistentVolumeClaims()
                        .inNamespace(pool.name())
                        .list()
                        .getItems())
                .isEmpty();
    }

    @Case
    void aRefusalByAdmissionIsHopeless() {
        Pool pool = pool(rig);
        admin.namespaces()
                .withName(pool.name())
                .patch(MERGE, "{\"metadata\": {\"labels\": {\"pod-security.kubernetes.io/enforce\": \"baseline\"}}}");

        rig.expect(rig.order(pool.node("hostNetwork: true")), HOPELESS, "violates PodSecurity");
    }

    @Case
    void anAccountWithoutRightsIsToldWhichAndWorksOnceItHasThem() {
        Pool pool = Pool.of(rig, cluster, Driver.OPENSHIFTPODS);
        Node refused = rig.order(pool.node(""));
        rig.expect(refused, HOPELESS, "cannot list resource \"pods\"");
        rig.release(refused);

        ShippedRoles.grant(cluster, pool.name(), "openshiftpods");

        Node node = pool.node("");
        rig.use(node);
        rig.release(node);
    }

    @Case
    void anUnknownContextIsNeverTakenForTheCurrentOne() {
        Pool pool = pool(rig);
        Node node = pool.node("");
        node.getSite().setContext("misspelt");

        rig.expect(rig.order(node), HOPELESS, "no context 'misspelt'");

        rig.release(node);
        assertThat(pool.pods()).isEmpty();
    }

    @Case
    void aPodThatFindsNoMachineWaitsForItsTimeoutAndIsReplacedByTheNextAttempt() {
        Pool pool = pool(rig);
        Node first = pool.node(Pool.UNSCHEDULABLE);
        first.getLaunch().setTimeoutSeconds(8);
        rig.expect(rig.order(first), FAILED, "launch-timeout of 8 s: Unschedulable");

        Node second = rig.retry(first);

        eventually(() -> pool.pod(second).get() != null);
        assertThat(pool.pod(first).get()).isNull();
        rig.release(second);
        assertThat(pool.pods()).isEmpty();
    }

    @Case
    void aFullQuotaIsWaitedOutEvenPastTheTimeout() {
        Pool pool = pool(rig);
        pool.apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: one}, spec: {hard: {pods: '1'}}}");
        Node holder = pool.node("");
        rig.use(holder);
        Node waiter = pool.node("");
        waiter.getLaunch().setTimeoutSeconds(1);
        rig.expect(rig.order(waiter), STARTING, "exceeded quota: one");
        steadily(() -> rig.outcomes(waiter).isEmpty());
        waiter.getLaunch().setTimeoutSeconds(600);
        rig.order(waiter);

        rig.release(holder);

        rig.expect(waiter, READY);
        assertThat(rig.outcomes(waiter)).containsExactly(READY);
    }

    @Case
    void anEvictionBeforeReadinessIsADisruptionAndNoFailure() {
        Pool pool = pool(rig);
        Node node = rig.order(pool.node("", "readinessProbe: {exec: {command: ['false']}}"));
        rig.expect(node, STARTING, "ContainersNotReady");

        pool.pod(node).evict();

        rig.expect(node, DISRUPTED, "Eviction API");
        assertThat(rig.outcomes(node)).containsOnly(DISRUPTED);
    }

    @Case
    void aPodThatIsDeletedInUseIsLostAndNotMadeAgain() {
        Pool pool = pool(rig);
        Node node = pool.node("");
        rig.use(node);

        pool.pod(node).delete();

        rig.expect(node, LOST);
        eventually(() -> pool.pods().isEmpty());
        steadily(() -> pool.pods().isEmpty());
    }

    @Case
    void theMainContainerDecidesWhateverItsSidecarsDo() {
        Pool pool = pool(rig);
        String image = "image: '" + cluster.image() + "', imagePullPolicy: Never";
        Node node = pool.node("""
                initContainers: [{name: native, restartPolicy: Always, command: [sleep, '9999'], %1$s}],
                containers: [
                  {name: job, command: [sh, -c, 'until [ -e /end ]; do sleep 0.2; done; exit 3'], %1$s},
                  {name: helper, command: [sleep, '9999'], %1$s}]""".formatted(image));
        NodeStatus ready = rig.use(node);

        cluster.exec(pool.name(), ready.getPod(), "sh", "-c", "(sleep 1; touch /end) >/dev/null 2>&1 &");

        rig.expect(node, LOST, "container job ended with exit code 3");
        assertThat(pool.pod(node).get().getStatus().getPhase()).isEqualTo("Running");
    }

    @Case
    void aJobContainerThatRestartsInUseLosesTheNode() {
        Pool pool = pool(rig);
        Node node = pool.node(
                "restartPolicy: Always", "command: [sh, -c, 'until [ -e /end ]; do sleep 0.2; done; exit 4']");
        NodeStatus ready = rig.expect(rig.order(node), READY);
        node.setRestarts(ready.getRestarts());
        rig.order(node, NodeState.IN_USE);

        cluster.exec(pool.name(), ready.getPod(), "sh", "-c", "(sleep 1; touch /end) >/dev/null 2>&1 &");
        rig.expect(node, LOST, "container job ended with exit code 4");
        assertThat(ready.getContainer()).isEqualTo("job");
    }

    @Case
    void aWarmPodIsGivenUpWhenItsSecretChanges() {
        Pool pool = Pool.of(rig, cluster, Driver.OPENSHIFTPODS, "openshiftpods", "openshiftpods-inputs");
        String secret = "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {KEY: %s}}";
        pool.apply(secret.formatted("old"));
        Node node = pool.node("", "envFrom: [{secretRef: {name: key}}]");
        rig.expect(rig.order(node), READY);
        rig.order(node, NodeState.READY);
        steadily(() -> rig.outcomes(node).equals(List.of(READY)));

        pool.apply(secret.formatted("new"));
        rig.expect(node, DISRUPTED, "secrets/key has changed");
    }

    @Case
    void aLivePodThatDropsOutOfTheWatchIsNotTakenForLost() {
        Pool pool = pool(rig);
        Node node = pool.node("");
        rig.use(node);
        steadily(() -> rig.outcomes(node).equals(List.of(READY)));

        pool.pod(node).patch(MERGE, "{\"metadata\": {\"labels\": null}}");

        steadily(() -> rig.outcomes(node).equals(List.of(READY)));
        rig.release(node);
        assertThat(pool.pods()).isEmpty();
    }

    @Case
    void aShellThatIgnoresSigtermGetsNoGracePeriodUnlessItsSpecAsksForOne() {
        Pool pool = pool(rig);
        Node hasty = pool.node("", "command: [sleep, '9999']");
        Node patient = pool.node("terminationGracePeriodSeconds: 25", "command: [sleep, '9999']");
        rig.use(hasty);
        rig.use(patient);

        rig.order(patient, NodeState.DELETING);
        rig.release(hasty);

        assertThat(pool.pods())
                .extracting(pod -> pod.getMetadata().getDeletionGracePeriodSeconds())
                .containsExactly(25L);
        pool.pod(patient).withGracePeriod(0).delete();
    }

    @Case
    void aPodThatNoKubeletStopsIsForcedAndOneWithAFinalizerKeepsItsSlot() {
        try (Rig own = newRig()) {
            own.start("PODPOOL_LAUNCHER_STUCK_SECONDS", "2");
            Pool pool = pool(own);
            Node node = own.order(pool.node("nodeName: a-dead-machine"));
            eventually(() -> !pool.pods().isEmpty());
            pool.pod(node).patch(MERGE, "{\"metadata\": {\"finalizers\": [\"example.com/audit\"]}}");

            own.order(node, NodeState.DELETING);

            own.expect(node, STUCK, "example.com/audit");
            eventually(() -> {
                Pod pod = pool.pod(node).get();
                return pod.getMetadata().getDeletionGracePeriodSeconds() == 0;
            });
            steadily(() -> !own.outcomes(node).contains(GONE));
            pool.pod(node).patch(MERGE, "{\"metadata\": {\"finalizers\": null}}");
            own.expect(node, GONE);
        }
    }
}
