package dev.podpool.system.launcher;

import static dev.podpool.events.NodePhase.DISRUPTED;
import static dev.podpool.events.NodePhase.GONE;
import static dev.podpool.events.NodePhase.HOPELESS;
import static dev.podpool.events.NodePhase.READY;
import static dev.podpool.events.NodePhase.STARTING;
import static dev.podpool.system.launcher.Pool.INSTANT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Programs;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What takes a cluster of its own to provoke. */
class PrivateClusterIT extends WithBroker {
    private Cluster cluster;
    private InstantKubelet kubelet;

    @BeforeAll
    void startCluster() {
        cluster = Cluster.start("--control-plane-only", "--default-node-selector", "role=apps");
        kubelet = new InstantKubelet(cluster.admin());
    }

    @AfterAll
    void stopCluster() {
        kubelet.close();
        cluster.close();
    }

    @Test
    void aClaimWithoutAClassOnAClusterWithoutADefaultIsHopeless() {
        cluster.admin().storage().v1().storageClasses().withName("standard").delete();
        Pool pool = Pool.of(rig, cluster, Driver.OPENSHIFTPODS, "openshiftpods");
        Node node = rig.order(pool.node(Pool.claim("volumeMode: Filesystem")));

        rig.expect(node, HOPELESS, "no storage class is set");

        rig.release(node);
    }

    @Test
    void anEmptySelectorOptsANodesNamespaceOutOfTheClustersDefault() {
        Pool pool = Pool.of(rig, cluster, Driver.KUBERNETES, "kubernetes");
        Node bound = rig.order(pool.node(INSTANT + ", nodeSelector: {role: ci}"));
        Node free = pool.node(INSTANT + ", nodeSelector: {role: ci}");
        free.getLaunch().setNamespaceNodeSelector("");

        rig.use(free);

        rig.expect(bound, HOPELESS, "conflicts with its namespace node label selector");
    }

    @Test
    void aCordonIsReportedForWarmNodesAlone() {
        var host = cluster.admin()
                .resource("{\"apiVersion\": \"v1\", \"kind\": \"Node\", \"metadata\": {\"name\": \"host\"}}");
        host.create();
        Pool pool = Pool.of(rig, cluster, Driver.OPENSHIFTPODS, "openshiftpods", "cordons");
        Node warm = pool.node(INSTANT + ", nodeName: host");
        Node used = pool.node(INSTANT + ", nodeName: host");
        rig.use(used);
        rig.expect(rig.order(warm), READY);
        rig.order(warm, NodeState.READY);

        cluster.dev("kubectl", "cordon", "host");

        rig.expect(warm, DISRUPTED, "its host host is cordoned");
        assertThat(rig.outcomes(used)).containsExactly(READY);
        host.delete();
    }

    @Test
    void aRestartOfTheApiServerCostsNoPodAndNoAttempt() {
        Pool pool = Pool.of(rig, cluster, Driver.OPENSHIFTPODS, "openshiftpods");
        Node kept = pool.node(INSTANT);
        Node released = pool.node(INSTANT);
        rig.use(kept);
        rig.use(released);

        var restart = CompletableFuture.runAsync(() -> cluster.restartApi(Duration.ofSeconds(5)));
        Rig.eventually(() -> !answers());
        Node launched = rig.order(pool.node(INSTANT));
        rig.order(released, NodeState.DELETING);
        rig.expect(launched, STARTING, "cannot reach");
        restart.join();

        rig.expect(launched, READY);
        rig.expect(released, GONE);
        assertThat(rig.outcomes(launched)).containsExactly(READY);
        assertThat(rig.outcomes(kept)).containsExactly(READY);
        assertThat(pool.pods()).hasSize(2);
    }

    private boolean answers() {
        try {
            return !cluster.dev("kubectl", "get", "--raw", "/livez").isEmpty();
        } catch (Programs.Failed down) {
            return false;
        }
    }
}
