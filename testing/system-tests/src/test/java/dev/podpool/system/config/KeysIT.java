package dev.podpool.system.config;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The central keys of the config, each followed from the file to a pod or a status event. */
class KeysIT {
    private static final String CONFIG = """
            x-real: &real {image: $IMAGE, image-pull: Never}
            x-instant: &instant {image: $IMAGE, scheduler-name: instant}
            providers:
              - name: main
                driver: openshiftpods
                context: $CONTEXT
                launch-retries: 1
                storage-class-name: slow
                pools:
                  - name: $NAMESPACE
                    node-attributes: {executor-zone: north}
                    labels:
                      - <<: *real
                        name: Fedora 40 (x86_64)
                        cpu: 0.01
                        cpu-limit: 1
                        memory: 64
                        python-path: /usr/bin/python3
                        env: [{name: VERSION, value: 3.10}]
                        node-selector: {kubernetes.io/os: linux}
                      - <<: *real
                        name: with-volumes
                        volume-claims:
                          - {name: own, mount-path: /own, size: 1Gi, storage-class-name: fast}
                          - {name: inherited, mount-path: /inherited, size: 512Mi}
                      - {<<: *real, name: idle}
                      - {<<: *instant, name: plain}
                      - {<<: *instant, name: csh, shell-type: csh, image-pull: Always}
                      - {<<: *instant, name: fish, shell-type: fish, image-pull: Never}
                      - {<<: *instant, name: cmd, shell-type: cmd}
                      - {<<: *instant, name: powershell, shell-type: powershell}
                      - name: crashing
                        spec:
                          restartPolicy: Never
                          initContainers: [&crash {name: a, image: $IMAGE, imagePullPolicy: Never, command: [false]}]
                          containers: [{<<: *crash, name: b}]
              - name: limited
                driver: openshiftpods
                context: $CONTEXT
                max-pods: 1
                pools:
                  - {name: $NAMESPACE, labels: [{<<: *instant, name: here}]}
                  - {name: %s, labels: [{<<: *instant, name: there}]}
              - name: astray
                driver: openshiftpods
                context: no-such-context
                pools: [{name: $NAMESPACE, labels: [{<<: *instant, name: astray}]}]
            """;

    private static final Cluster cluster = Cluster.shared();
    private static Installation podpool;
    private static String otherNamespace;
    private static List<InstantKubelet> kubelets;

    @BeforeAll
    static void start() {
        otherNamespace = cluster.newNamespace("other");
        podpool = Installation.start(CONFIG.formatted(otherNamespace));
        kubelets = List.of(
                new InstantKubelet(cluster.admin(), podpool.namespace()),
                new InstantKubelet(cluster.admin(), otherNamespace));
    }

    @AfterAll
    static void stop() {
        podpool.close();
        kubelets.forEach(InstantKubelet::close);
    }

    private static GrantedNode node(String label) {
        RequestStatus status = podpool.request(label);
        assertThat(status.getState()).as(status.getReason()).isEqualTo(RequestState.FULFILLED);
        return status.getNodes().get(0);
    }

    @Test
    void aLabelsKeysShapeARunningPodAndItsStatus() {
        GrantedNode node = node("Fedora 40 (x86_64)");
        Pod pod = podpool.pod(node);
        Container container = pod.getSpec().getContainers().get(0);

        assertThat(node)
                .returns(podpool.namespace(), GrantedNode::getNamespace)
                .returns("/usr/bin/python3", GrantedNode::getPythonPath)
                .returns(Map.of("executor-zone", "north"), GrantedNode::getAttributes);
        assertThat(node.getResources()).containsEntry("cores", 0.01).containsEntry("ram", 64.0);
        assertThat(container.getImage()).isEqualTo(cluster.image());
        assertThat(container.getResources().getRequests())
                .isEqualTo(Map.of("cpu", new Quantity("10m"), "memory", new Quantity("64Mi")));
        assertThat(container.getResources().getLimits()).containsEntry("cpu", new Quantity("1"));
        assertThat(pod.getSpec().getNodeSelector()).isEqualTo(Map.of("kubernetes.io/os", "linux"));
        assertThat(podpool.exec(node, "echo $VERSION; test -e /var/run/secrets/kubernetes.io || echo no token"))
                .isEqualTo("3.10\nno token\n");
    }

    @Test
    void theIdleCommandEndsOnSigtermAndIsNotRestarted() {
        GrantedNode node = node("idle");
        var pod = cluster.admin().pods().inNamespace(node.getNamespace()).withName(node.getPod());
        // A finalizer keeps the ended pod in sight after the launcher has deleted it.
        pod.edit(found -> found.edit()
                .editMetadata()
                .addToFinalizers("podpool.dev/test")
                .endMetadata()
                .build());
        try {
            pod.withGracePeriod(3_600).delete();

            eventually().until(() -> pod.get().getStatus().getPhase(), "Succeeded"::equals);
        } finally {
            pod.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"finalizers\": null}}");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "plain,      sh,         /bin/sh, IfNotPresent",
        "csh,        csh,        /bin/sh, Always",
        "fish,       fish,       /bin/sh, Never",
        "cmd,        cmd,        cmd.exe, IfNotPresent",
        "powershell, powershell, cmd.exe, IfNotPresent"
    })
    void theShellTypeReachesTheRequesterAndThePullPolicyThePod(String label, String shell, String idle, String pull) {
        GrantedNode node = node(label);
        Pod pod = podpool.pod(node);

        assertThat(node).returns(shell, GrantedNode::getShellType).returns("auto", GrantedNode::getPythonPath);
        assertThat(pod.getSpec().getContainers().get(0).getCommand()).startsWith(idle);
        assertThat(pod.getSpec().getContainers().get(0).getImagePullPolicy()).isEqualTo(pull);
        assertThat(pod.getSpec().getNodeSelector()).isEmpty();
    }

    @Test
    void claimsBecomeWritableVolumesOfTheNearestClass() {
        GrantedNode node = node("with-volumes");

        assertThat(podpool.exec(node, "echo a >/own/f; echo b >/inherited/f; cat /own/f /inherited/f"))
                .isEqualTo("a\nb\n");
        assertThat(node.getResources()).containsEntry("volumes", 2.0).containsEntry("volume-gb", 1.5);
        assertThat(cluster.admin().persistentVolumeClaims().inNamespace(node.getNamespace()).list().getItems().stream()
                        .collect(Collectors.toMap(claim -> claim.getMetadata().getName(), claim -> claim.getSpec()
                                .getStorageClassName())))
                .isEqualTo(Map.of(node.getPod() + "-own", "fast", node.getPod() + "-inherited", "slow"));
    }

    @Test
    void maxPodsHoldsOverAllPoolsOfAProvider() {
        RequestStatus first = podpool.request("here");
        var request = PodpoolClient.nodes("there").build();
        var second = podpool.client().request(request);

        assertThat(podpool.awaitState(request.getId(), RequestState.WAITING).getReason())
                .contains("limited");
        assertThat(cluster.admin().pods().inNamespace(otherNamespace).list().getItems())
                .isEmpty();

        get(podpool.client().release(first.getId()));

        assertThat(get(second).getNodes()).extracting(GrantedNode::getNamespace).containsExactly(otherNamespace);
    }

    @Test
    void oneLaunchRetryMeansTwoAttempts() {
        assertThat(podpool.request("crashing").getState()).isEqualTo(RequestState.FAILED);

        eventually().untilAsserted(() -> assertThat(podpool.nodes())
                .filteredOn(node -> node.getLabel().equals("crashing"))
                .extracting(Node::getAttempt)
                .containsExactly(2));
    }

    @Test
    void aProviderUsesItsOwnContextAndNoOther() {
        RequestStatus status = podpool.request("astray");

        assertThat(status.getState()).isEqualTo(RequestState.FAILED);
        assertThat(status.getReason()).contains("no-such-context");
    }
}
