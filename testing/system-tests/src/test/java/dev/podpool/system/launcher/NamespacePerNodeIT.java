package dev.podpool.system.launcher;

import static dev.podpool.events.NodePhase.FAILED;
import static dev.podpool.events.NodePhase.GONE;
import static dev.podpool.events.NodePhase.HOPELESS;
import static dev.podpool.events.NodePhase.LOST;
import static dev.podpool.events.NodePhase.READY;
import static dev.podpool.events.NodePhase.STRAY;
import static dev.podpool.system.launcher.Job.wantingCredential;
import static dev.podpool.system.launcher.Rig.eventually;
import static dev.podpool.system.launcher.Rig.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.launcher.LauncherService;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.testbed.Cluster;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;

/** The drivers kubernetes and openshift, with the roles of deploy/rbac. {@link ProjectApi} stands in for OpenShift. */
class NamespacePerNodeIT extends WithBroker {
    private final Cluster cluster = Cluster.shared();
    private final KubernetesClient admin = cluster.admin();

    private Pool kubernetes(Rig on) {
        return Pool.of(on, cluster, Driver.KUBERNETES, "kubernetes", "kubernetes-credentials");
    }

    private Pool openShift(Rig on, ApiProxy proxy, String... roles) {
        Pool pool = Pool.of(on, cluster, Driver.OPENSHIFT, roles).through(proxy.address());
        proxy.handler = new ProjectApi(admin, pool.name());
        return pool;
    }

    private Namespace namespace(Node node) {
        return admin.namespaces().withName(SiteDriver.namespaceOf(node)).get();
    }

    @Case
    void aPodGetsANamespaceWithThePoolsSelectorAndItsJobGetsOnlyThePod() {
        Pool pool = kubernetes(rig);
        Node node = wantingCredential(pool.node(Pool.claim("storageClassName: fast")));
        node.getLaunch().setNamespaceNodeSelector("kubernetes.io/os=linux");

        NodeStatus ready = rig.use(node);

        assertThat(ready.getNamespace()).startsWith(pool.name() + "-" + node.getId());
        assertThat(namespace(node).getMetadata().getLabels()).containsEntry("nodepool_node_id", node.getId());
        assertThat(pool.pod(node).get().getSpec().getNodeSelector()).containsEntry("kubernetes.io/os", "linux");
        try (var job = new Job(ready)) {
            assertThat(job.kubectl("exec", ready.getPod(), "--", "echo", "in")).isEqualTo("in");
            assertThat(job.refusal("run", "mine", "--image=" + cluster.image())).contains("Forbidden");
        }
        rig.release(node);
        assertThat(namespace(node)).isNull();
    }

    @Case
    void aNamespacesJobCanDeployThereAndCannotPassForAnotherNode() {
        Pool pool = kubernetes(rig);
        Node node = wantingCredential(pool.node(NodeKind.NAMESPACE));
        Node victim = pool.node("");

        NodeStatus ready = rig.use(node);

        assertThat(ready.getPod()).isNull();
        try (var job = new Job(ready)) {
            job.kubectl("create", "deployment", "web", "--replicas=0", "--image=" + cluster.image());
            assertThat(job.refusal("get", "pods", "--namespace=" + pool.name())).contains("Forbidden");
            job.kubectl(
                    "run",
                    "impostor",
                    "--image=" + cluster.image(),
                    "--overrides={\"spec\": {\"schedulerName\": \"none\"}}",
                    "--labels=%s=%s,%s=%s"
                            .formatted(Manifests.INSTALLATION, rig.installation, Manifests.NODE, victim.getId()));
        }
        steadily(() -> rig.reports(victim).isEmpty());

        admin.namespaces().withName(ready.getNamespace()).delete();

        rig.expect(node, LOST, "was deleted");
        rig.release(node);
        assertThat(namespace(node)).isNull();
    }

    @Case
    void theLeastRoleWithoutCredentialsServesRequestsThatWantNone() {
        try (Rig own = newRig()) {
            own.start();
            Pool pool = Pool.of(own, cluster, Driver.KUBERNETES, "kubernetes");
            Node refused = own.order(wantingCredential(pool.node(NodeKind.NAMESPACE)));
            own.expect(refused, HOPELESS, "bind clusterroles edit");
            assertThat(namespace(refused)).isNull();

            Node first = own.order(pool.node("initContainers: [{name: init, command: ['false'], image: '"
                    + cluster.image() + "', imagePullPolicy: Never}]"));
            own.expect(first, FAILED, "container init ended with exit code 1");
            String uid = namespace(first).getMetadata().getUid();
            first.setLaunch(pool.node("").getLaunch());
            Node second = own.retry(first);

            own.expect(second, READY);
            assertThat(namespace(second).getMetadata().getUid()).isEqualTo(uid);
            assertThat(pool.pod(first).get()).isNull();
            own.release(second);
        }
    }

    @Case
    void aNamespaceWhoseRecordIsGoneIsAStray() {
        try (Rig own = newRig()) {
            own.start();
            Pool pool = kubernetes(own);
            Node node = pool.node(NodeKind.NAMESPACE);
            own.use(node);

            own.order(node, NodeState.DELETED);

            assertThat(own.expect(node, STRAY).getSite()).isEqualTo(pool.site());
            own.release(node);
            assertThat(namespace(node)).isNull();
        }
    }

    @Case
    void onOpenShiftAPodGetsAProjectWithTheSelectorAndItsJobIsNoAdmin() {
        try (var proxy = new ApiProxy(cluster)) {
            Pool pool = openShift(rig, proxy, "openshift", "openshift-node-selector");
            Node node = wantingCredential(pool.node(""));
            node.getLaunch().setNamespaceNodeSelector("");

            NodeStatus ready = rig.use(node);

            assertThat(namespace(node).getMetadata().getAnnotations()).containsEntry("openshift.io/node-selector", "");
            assertThat(pool.pod(node).get().getSpec().getImagePullSecrets())
                    .extracting("name")
                    .containsExactly("default-dockercfg");
            assertThat(proxy.calls)
                    .containsSubsequence(
                            "PATCH /api/v1/namespaces/" + ready.getNamespace(),
                            "POST /api/v1/namespaces/" + ready.getNamespace() + "/pods");
            try (var job = new Job(ready, pool.account())) {
                assertThat(job.kubectl("exec", ready.getPod(), "--", "echo", "in"))
                        .isEqualTo("in");
                assertThat(job.refusal("get", "secrets")).contains("Forbidden");
            }
            rig.release(node);
            assertThat(namespace(node)).isNull();
        }
    }

    @Case
    void onOpenShiftTheRightToRequestProjectsIsEnoughAlsoAfterARestart() {
        try (Rig own = newRig();
                var proxy = new ApiProxy(cluster)) {
            LauncherService first = own.start();
            Pool pool = openShift(own, proxy, "openshift");
            Node project = wantingCredential(pool.node(NodeKind.PROJECT));
            Node pod = pool.node("");
            try (var job = new Job(own.use(project), pool.account())) {
                job.kubectl("create", "rolebinding", "guests", "--clusterrole=view", "--user=guest");
                assertThat(job.refusal("get", "pods", "--namespace=" + pool.name()))
                        .contains("Forbidden");
            }
            own.use(pod);
            first.close();
            own.order(project, NodeState.DELETING);

            own.start();

            steadily(() -> own.outcomes(pod).equals(List.of(READY)));
            pool.pod(pod).delete();
            own.expect(pod, LOST);
            own.release(pod);
            own.expect(project, GONE);
            eventually(() -> namespace(project) == null && namespace(pod) == null);
        }
    }
}
