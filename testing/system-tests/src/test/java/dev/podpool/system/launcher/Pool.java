package dev.podpool.system.launcher;

import dev.podpool.events.Driver;
import dev.podpool.events.Launch;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodeState;
import dev.podpool.events.Site;
import dev.podpool.events.Template;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A pool with a namespace, an account and a context of its own, all of one name. */
record Pool(Rig rig, Cluster cluster, Site site, Config account) {
    static final String INSTANT = "schedulerName: " + InstantKubelet.SCHEDULER_NAME;
    static final String UNSCHEDULABLE = "nodeSelector: {no-machine: has-this}";

    /** @param roles the files of deploy/rbac that its account gets */
    static Pool of(Rig rig, Cluster cluster, Driver driver, String... roles) {
        String name = cluster.newNamespace("launcher");
        Config account = ShippedRoles.account(cluster, name, roles);
        return new Pool(rig, cluster, new Site("provider", name, driver, rig.kubeconfig.put(name, account)), account);
    }

    String name() {
        return site.getPool();
    }

    /** Has the launcher reach the cluster at another address. Call it before the first node is ordered. */
    Pool through(String server) {
        rig.kubeconfig.put(name(), server, account.getAutoOAuthToken());
        return this;
    }

    /** A node whose pod idles, with more fields for its spec. */
    Node node(String spec) {
        return node(spec, "");
    }

    /** Both are YAML mappings without their braces. */
    Node node(String spec, String container) {
        Map<String, Object> job = yaml("""
                name: job, image: '%s', imagePullPolicy: Never,
                command: [sh, -c, 'trap exit TERM; echo idle; sleep 9999 & wait']""".formatted(cluster.image()));
        job.putAll(yaml(container));
        Map<String, Object> pod = yaml("restartPolicy: Never, automountServiceAccountToken: false");
        pod.put("containers", List.of(job));
        pod.putAll(yaml(spec));
        return node(Template.newBuilder().setKind(NodeKind.POD).setPodSpec(Serialization.asJson(pod)));
    }

    Node node(NodeKind kind) {
        return node(Template.newBuilder().setKind(kind));
    }

    private Node node(Template.Builder template) {
        return Node.newBuilder()
                .setId(rig.nextId())
                .setInstallation(rig.installation)
                .setRun("run1")
                .setState(NodeState.LAUNCHING)
                .setStateSince(Instant.now())
                .setCreatedAt(Instant.now())
                .setLabel("Linux x86_64")
                .setKind(template.getKind())
                .setSite(site)
                .setLaunch(new Launch(template.setLabel("Linux x86_64").build(), 600, null, null, false))
                .build();
    }

    PodResource pod(Node node) {
        return cluster.admin()
                .pods()
                .inNamespace(SiteDriver.namespaceOf(node))
                .withName(ObjectNames.pod(node, node.getAttempt()));
    }

    List<Pod> pods() {
        return cluster.admin().pods().inNamespace(name()).list().getItems();
    }

    /** Makes the node's pod as some other launcher would. */
    Pod plant(Node node) {
        Pod pod = Serialization.unmarshal(Manifests.pod(node).toString(), Pod.class);
        return cluster.admin().resource(pod).inNamespace(name()).create();
    }

    void apply(String yaml) {
        cluster.admin().resource("---\n" + yaml).inNamespace(name()).serverSideApply();
    }

    InstantKubelet instantPods() {
        return new InstantKubelet(cluster.admin(), name());
    }

    /** A spec's field for one claim, as volume-claims gives it. */
    static String claim(String fields) {
        return """
                volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {
                  accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}, %s}}}}]""".formatted(fields);
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> yaml(String fields) {
        return Serialization.unmarshal("---\n{" + fields + "}", Map.class);
    }
}
