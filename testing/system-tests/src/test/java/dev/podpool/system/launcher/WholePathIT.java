package dev.podpool.system.launcher;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.PodpoolClient;
import dev.podpool.client.SealingKey;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** What requesters see of the launcher, with the real allocator, a real config file and the roles of deploy/rbac. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WholePathIT {
    private static final String CONFIG = """
            providers:
              - name: shared
                driver: openshiftpods
                context: pods-only
                launch-retries: 1
                pools:
                  - name: $NAMESPACE
                    labels:
                      - {name: plain, image: '$IMAGE', image-pull: Never}
                      - {name: absent, image: localhost/absent, image-pull: Never}
                      - name: crashing
                        spec:
                          restartPolicy: Never
                          initContainers: [{name: init, image: '$IMAGE', imagePullPolicy: Never, command: ['false']}]
                          containers: [{name: job, image: '$IMAGE', imagePullPolicy: Never}]
              - name: own
                driver: kubernetes
                context: namespaces
                pools:
                  - name: each
                    labels:
                      - name: isolated
                        type: pod
                        image: '$IMAGE'
                        image-pull: Never
                        volume-claims: [{name: data, mount-path: /data, size: 1Gi}]
            """;

    private final Cluster cluster = Cluster.shared();
    private final Kubeconfig kubeconfig = new Kubeconfig();
    private final SealingKey key = SealingKey.generate();
    private Installation podpool;

    @BeforeAll
    void start() {
        String namespace = cluster.newNamespace("launcher");
        kubeconfig.put("pods-only", ShippedRoles.account(cluster, namespace, "openshiftpods"));
        kubeconfig.put(
                "namespaces",
                ShippedRoles.account(
                        cluster, cluster.newNamespace("launcher"), "kubernetes", "kubernetes-credentials"));
        podpool = new Installation(cluster, namespace, CONFIG, Map.of("KUBECONFIG", kubeconfig.path.toString()));
    }

    @AfterAll
    void stop() {
        podpool.close();
        kubeconfig.close();
    }

    private RequestStatus requestWithCredential(String label) {
        return get(podpool.client()
                .request(PodpoolClient.nodes(label)
                        .setCredentialKey(key.publicKey())
                        .build()));
    }

    private Node deleted(String label) {
        return eventually()
                .until(
                        () -> podpool.nodes().stream()
                                .filter(node -> node.getLabel().equals(label) && node.getState() == NodeState.DELETED)
                                .findFirst(),
                        found -> found.isPresent())
                .orElseThrow();
    }

    @Case
    void aHopelessLaunchFailsItsRequestAtTheFirstAttempt() {
        RequestStatus status = podpool.request("absent");

        assertThat(status.getState()).isEqualTo(RequestState.FAILED);
        assertThat(status.getReason()).contains("ErrImageNeverPull");
        assertThat(deleted("absent").getAttempt()).isEqualTo(1);
    }

    @Case
    void aFailingLaunchIsRetriedAndThenFreesItsSlot() {
        RequestStatus status = podpool.request("crashing");

        assertThat(status.getState()).isEqualTo(RequestState.FAILED);
        assertThat(status.getReason()).contains("container init ended with exit code 1");
        assertThat(deleted("crashing").getAttempt()).isEqualTo(2);
    }

    @Case
    void missingRightsFailOnlyRequestsThatWantACredentialAndAHolderHearsOfItsLoss() {
        RequestStatus refused = requestWithCredential("plain");
        assertThat(refused.getState()).isEqualTo(RequestState.FAILED);
        assertThat(refused.getReason()).contains("create serviceaccounts", "shared-credentials");

        RequestStatus held = podpool.request("plain");
        cluster.admin().resource(podpool.pod(held.getNodes().get(0))).delete();

        RequestStatus lost = podpool.awaitState(held.getId(), RequestState.FAILED);
        assertThat(lost.getNodes().get(0).getLost()).contains("deleted");
    }

    @Case
    void aPodInItsOwnNamespaceIsUsedThroughItsCredentialAndLeavesNothing() {
        RequestStatus status = requestWithCredential("isolated");
        GrantedNode node = status.getNodes().get(0);

        try (var job = new Job(node.getNamespace(), key.open(node.getCredential()))) {
            assertThat(job.kubectl("exec", node.getPod(), "--", "sh", "-c", "echo in >/data/f; cat /data/f"))
                    .isEqualTo("in");
        }
        get(podpool.client().release(status.getId()));

        deleted("isolated");
        assertThat(cluster.admin().namespaces().withName(node.getNamespace()).get())
                .isNull();
    }
}
