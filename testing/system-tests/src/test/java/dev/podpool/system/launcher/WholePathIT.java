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
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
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
              - name: managed
                driver: openshiftpods
                context: restricted
                pools:
                  - name: RESTRICTED
                    labels:
                      - name: with-service
                        image: '$IMAGE'
                        env: [{name: TOKEN, value: '%(NODEPOOL_TOKEN)'}]
                        volume-claims: [{name: data, mount-path: /data, size: 1Mi}]
                        tolerations: [{key: ci, operator: Exists}]
                        service-account: podpool
                        services:
                          - name: web
                            image: '$IMAGE'
                            run-as-user: 7
                            command: [sh, -c, 'sleep 1; while :; do id -u | nc -l -p 8080; done']
                            port: 8080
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
                        run-as-user: 1234
                        volume-claims: [{name: data, mount-path: /data, size: 1Gi}]
            """;

    private static final String SECRET = "hunter2 \"$1\" #";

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
        String restricted = cluster.newNamespace("restricted");
        cluster.admin().namespaces().withName(restricted).patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}""");
        cluster.admin().resource("""
                apiVersion: v1
                kind: Service
                metadata: {name: redis}
                spec: {ports: [{port: 6379}]}
                """).inNamespace(restricted).create();
        kubeconfig.put("restricted", ShippedRoles.account(cluster, restricted, "openshiftpods"));
        podpool = new Installation(
                cluster,
                namespace,
                CONFIG.replace("RESTRICTED", restricted),
                Map.of("NODEPOOL_TOKEN", SECRET, "KUBECONFIG", kubeconfig.path.toString()));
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
    void aGeneratedPodWorksInARestrictedNamespaceAndOutlivesAJobThatKillsAll() {
        RequestStatus status = get(podpool.client()
                .request(PodpoolClient.nodes("with-service")
                        .setTenant("Team Blue")
                        .build()));
        assertThat(status.getState()).as(status.getReason()).isEqualTo(RequestState.FULFILLED);
        GrantedNode node = status.getNodes().get(0);

        assertThat(podpool.exec(node, "id -u; nc 127.0.0.1 8080 </dev/null; echo \"$TOKEN\" $REDIS_PORT"))
                .isEqualTo("1000\n7\n" + SECRET + "\n");
        podpool.exec(
                node, "for s in TERM INT HUP QUIT KILL; do kill -s $s 1; kill -s $s -1; done; killall sleep; true");
        Rig.steadily(() -> podpool.pod(node).getStatus().getContainerStatuses().stream()
                .allMatch(container -> container.getState().getRunning() != null));

        // This cluster's host-path volumes ignore the group, and nothing may open them as root here.
        assertThat(podpool.pod(node).getSpec().getSecurityContext().getFsGroup())
                .isEqualTo(1000);
        String tenant = podpool.pod(node).getMetadata().getLabels().get("podpool.dev/tenant");
        assertThat(cluster.admin()
                        .network()
                        .v1()
                        .networkPolicies()
                        .inNamespace(node.getNamespace())
                        .list()
                        .getItems())
                .singleElement()
                .satisfies(
                        policy -> assertThat(policy.getSpec().getPodSelector().getMatchLabels())
                                .containsEntry("podpool.dev/tenant", tenant));
        var published = new ConcurrentLinkedQueue<String>();
        try (var all = Follower.fromStart(
                podpool.kafka(),
                (topic, id, event) -> published.add(String.valueOf(event)),
                Topic.CONFIG_CHANGES,
                Topic.CONFIG,
                Topic.NODES,
                Topic.NODE_STATUS,
                Topic.HISTORY)) {
            get(all.catchUp());
        }
        assertThat(published.toString()).contains("%(NODEPOOL_TOKEN)").doesNotContain("hunter2");

        get(podpool.client().release(status.getId()));
        deleted("with-service");
    }

    @Case
    void aHopelessLaunchFailsItsRequestAtTheFirstAttempt() {
        RequestStatus status = podpool.request("absent");

        assertThat(status.getState()).isEqualTo(RequestState.FAILED);
        assertThat(status.getReason()).contains("ErrImageNeverPull");
        assertThat(deleted("absent").getAttempt()).isEqualTo(1);

        var cli = new Cli(
                Map.of("PODPOOL_URL", podpool.standalone().url().toString(), "PODPOOL_TOKEN", podpool.adminToken()));
        eventually().untilAsserted(() -> {
            podpool.request("absent");
            assertThat(cli.run("pools").out()).contains("absent (resting: ErrImageNeverPull");
        });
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
