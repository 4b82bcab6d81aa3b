package dev.podpool.system.config;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.config.ConfigLoader;
import dev.podpool.config.NodeSelectors;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.reconciler.doctor.ConfigExaminer;
import dev.podpool.reconciler.doctor.Doctor;
import dev.podpool.reconciler.namespaces.NamespaceSelectors;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against real PodNodeSelector admission, whose default is {@code pool=general}. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NodeSelectorsIT {
    private static final String ANNOTATION = "scheduler.alpha.kubernetes.io/node-selector";
    private static final String CONFIG = """
            x-pod: &pod {image: busybox, scheduler-name: instant}
            namespaces: [{name: not-a-pool, node-selector: ""}]
            providers:
              - name: ci
                driver: openshiftpods
                context: %1$s
                pools:
                  - name: %2$s
                    labels: [{<<: *pod, name: inherited}]
                  - name: opted-out
                    namespace-node-selector: ""
                    labels: [{<<: *pod, name: opted-out}]
                  - name: replaced
                    namespace-node-selector: {pool: ci}
                    labels:
                      - {<<: *pod, name: replaced, node-selector: {disk: ssd}}
                      - {<<: *pod, name: conflicting, node-selector: {pool: gpu}}
              - name: each
                driver: kubernetes
                pools:
                  - name: node
                    namespace-node-selector: pool=own
                    labels: [{<<: *pod, name: per-node, type: pod}]
            """;

    @TempDir
    static Path folder;

    private static Cluster cluster;
    private static String undeclared;
    private static Path config;
    private static Installation podpool;
    private static InstantKubelet kubelet;

    @BeforeAll
    static void start() throws IOException {
        cluster = Cluster.start("--control-plane-only", "--default-node-selector", "pool=general");
        cluster.admin()
                .resource("apiVersion: v1\nkind: Node\nmetadata: {name: one, labels: {pool: general}}")
                .create();
        kubelet = new InstantKubelet(cluster.admin());
        undeclared = cluster.newNamespace("undeclared");
        config = Files.writeString(folder.resolve("nodepool.yaml"), CONFIG.formatted(cluster.context(), undeclared));
        podpool = new Installation(cluster, undeclared, Files.readString(config), Map.of());
        for (String made : List.of("opted-out", "replaced", "not-a-pool")) {
            awaitFurnished(made);
        }
    }

    @AfterAll
    static void stop() {
        podpool.close();
        kubelet.close();
        cluster.close();
    }

    private static void awaitFurnished(String namespace) {
        eventually()
                .until(() -> cluster.admin()
                                .serviceAccounts()
                                .inNamespace(namespace)
                                .withName("default")
                                .get()
                        != null);
    }

    private static Resource<Namespace> namespace(String name) {
        return cluster.admin().namespaces().withName(name);
    }

    private static Map<String, String> annotations(String name) {
        return Optional.ofNullable(namespace(name).get())
                .map(found -> found.getMetadata().getAnnotations())
                .orElse(Map.of());
    }

    private static Clusters clusters(Path kubeconfig) {
        return new Clusters(new ServiceSettings(Map.of("KUBECONFIG", kubeconfig.toString())));
    }

    private static ConfigInForce inForce(String yaml) {
        return new ConfigInForce(
                "test", 1L, ConfigSource.APPLIED, ConfigLoader.parse(yaml).config(), null, List.of());
    }

    private static Cli.Result doctor(Path file) {
        return new Cli(Map.of("KUBECONFIG", cluster.kubeconfig().toString())).run("doctor", "-c", file);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            inherited | pool=general
            opted-out | ''
            replaced  | disk=ssd,pool=ci
            per-node  | pool=own
            """)
    void aPodGetsItsNamespacesSelector(String label, String selector) {
        RequestStatus status = podpool.request(label);

        assertThat(status.getState()).as(status.getReason()).isEqualTo(RequestState.FULFILLED);
        assertThat(podpool.pod(status.getNodes().get(0)).getSpec().getNodeSelector())
                .isEqualTo(NodeSelectors.parse(selector));
        assertThat(annotations(undeclared)).isEmpty();
    }

    @Test
    void aConflictFailsItsRequestInTheClustersWords() {
        RequestStatus status = podpool.request("conflicting");

        assertThat(status.getState()).isEqualTo(RequestState.FAILED);
        assertThat(status.getReason()).contains("conflicts with its namespace node label selector");
    }

    @Test
    void doctorShowsEachEffectiveSelectorAndTheConflict() {
        Cli.Result run = doctor(config);

        assertThat(run.exitCode()).isOne();
        assertThat(run.out())
                .contains(
                        "label inherited in ci/" + undeclared + ": node selector pool=general; a node matches",
                        "label opted-out in ci/opted-out: no node selector; a node matches",
                        "label replaced in ci/replaced: node selector disk=ssd,pool=ci; no schedulable node matches",
                        "label per-node in each/node: node selector pool=own",
                        "its selector pool=gpu conflicts with the namespace's, pool=ci",
                        "namespace opted-out of context " + cluster.context() + ": opted out of the default selector",
                        "1 problem,");
    }

    @Test
    void theReconcilerFindsTheConflictWhenTheConfigArrives() throws IOException {
        var metrics = new SimpleMeterRegistry();
        try (var examiner = new ConfigExaminer(
                Doctor.forReconciler(clusters(cluster.kubeconfig())), metrics, examination -> true)) {
            examiner.onConfig(inForce(Files.readString(config)));

            eventually()
                    .until(() -> metrics.get("podpool.doctor.findings")
                                    .tag("level", "problem")
                                    .gauge()
                                    .value()
                            == 1);
        }
    }

    @Test
    void driftIsRepairedAndNothingElseIsTouched() {
        namespace("not-a-pool").patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"metadata": {"labels": {"team": "a"}, "annotations": {"owner": "a", "%s": null}}}""".formatted(ANNOTATION));

        eventually().until(() -> annotations("not-a-pool"), Map.of("owner", "a", ANNOTATION, "")::equals);
        ObjectMeta repaired = namespace("not-a-pool").get().getMetadata();
        assertThat(repaired.getLabels()).containsEntry("team", "a");

        namespace("not-a-pool").delete();

        eventually().until(() -> annotations("not-a-pool"), Map.of(ANNOTATION, "")::equals);
    }

    @Test
    void theDocumentedRightsAreEnoughAndANamespaceOutlivesItsDeclaration() {
        Path account = cluster.kubeconfigFor(
                undeclared, List.of(), List.of(Cluster.rule("", "namespaces", "get,create,patch,list,watch")));
        try (var selectors = new NamespaceSelectors(clusters(account), new SimpleMeterRegistry())) {
            selectors.onConfig(inForce("namespaces: [{name: first, node-selector: a=b}]"));
            eventually().until(() -> annotations("first"), Map.of(ANNOTATION, "a=b")::equals);
            selectors.onConfig(inForce("namespaces: [{name: first, node-selector: a=c}]"));
            eventually().until(() -> annotations("first"), Map.of(ANNOTATION, "a=c")::equals);
            selectors.onConfig(inForce("namespaces: [{name: second, node-selector: a=d}]"));
            eventually().until(() -> annotations("second"), Map.of(ANNOTATION, "a=d")::equals);
        }

        assertThat(annotations("first")).isEqualTo(Map.of(ANNOTATION, "a=c"));
        assertThat(namespace("first").get().getMetadata().getDeletionTimestamp())
                .isNull();
    }

    /** The API server ends a watch that names no version with an error, since this cluster's etcd is an old one. */
    @Test
    void theWatchStartsFromAListAndOutlivesTheApiServer() {
        var watcher = Cluster.rule("", "namespaces", "get,create,patch,list,watch");
        var metrics = new SimpleMeterRegistry();
        Path account = cluster.kubeconfigFor(undeclared, List.of(), List.of(watcher));
        try (var selectors = new NamespaceSelectors(clusters(account), metrics)) {
            selectors.onConfig(inForce("namespaces: [{name: watched, node-selector: a=b}]"));
            awaitFurnished("watched");
            cluster.restartApi(Duration.ZERO);
            for (String drift : List.of("a=c", "a=d")) {
                namespace("watched").patch(PatchContext.of(PatchType.JSON_MERGE), """
                        {"metadata": {"annotations": {"%s": "%s"}}}""".formatted(ANNOTATION, drift));
                eventually().until(() -> annotations("watched"), Map.of(ANNOTATION, "a=b")::equals);
            }
        }
        assertThat(podpool.request("inherited").getState()).isEqualTo(RequestState.FULFILLED);
    }

    @Test
    void aNamespaceThatTheAccountMayNotMakeIsCounted() {
        var metrics = new SimpleMeterRegistry();
        try (var selectors = new NamespaceSelectors(clusters(cluster.kubeconfigFor(undeclared)), metrics)) {
            selectors.onConfig(inForce("namespaces: [{name: denied, node-selector: a=b}]"));

            eventually()
                    .until(() ->
                            metrics.get("podpool.namespaces.failing").gauge().value() == 1);
        }
    }

    /** Last, because from here on the cluster looks like OpenShift, while its admission is still Kubernetes'. */
    @Test
    @Order(Integer.MAX_VALUE)
    void openShiftGetsItsOwnAnnotationAndDoctorSeesWhenThatIsIgnored() throws IOException {
        cluster.admin().resource("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: projects.project.openshift.io}
                spec:
                  group: project.openshift.io
                  names: {kind: Project, plural: projects}
                  scope: Cluster
                  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
                """).create();
        eventually().until(() -> cluster.admin().getApiGroup("project.openshift.io") != null);
        Path file =
                Files.writeString(folder.resolve("shifted.yaml"), "namespaces: [{name: shifted, node-selector: a=b}]");

        try (var selectors = new NamespaceSelectors(clusters(cluster.kubeconfig()), new SimpleMeterRegistry())) {
            selectors.onConfig(inForce(Files.readString(file)));
            awaitFurnished("shifted");
        }

        assertThat(annotations("shifted")).isEqualTo(Map.of("openshift.io/node-selector", "a=b"));
        assertThat(doctor(file).out())
                .contains("the cluster ignores openshift.io/node-selector: pods get \"pool=general\", not \"a=b\"");
    }
}
