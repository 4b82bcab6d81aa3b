package dev.podpool.system.operator;

import static dev.podpool.testbed.OperatedCluster.patiently;

import dev.podpool.operator.resource.Zuul;
import dev.podpool.testbed.OperatedCluster;
import dev.podpool.testbed.OperatedCluster.Replica;
import dev.podpool.testbed.OperatedCluster.Tenancy;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** The operator on a real API server and controller manager. There is no node, so no pod runs. */
abstract class WithOperator {
    static final String SCHEDULER_CLAIM = "zuul-scheduler-zuul-scheduler-0";

    static OperatedCluster cluster;
    static Replica operator;

    private final List<Runnable> cleanups = new ArrayList<>();

    @BeforeAll
    static void start() {
        cluster = new OperatedCluster("--control-plane-only");
        cluster.install("deploy/operator/all-namespaces.yaml");
        operator = cluster.startOperator(cluster.settings());
    }

    @AfterEach
    void cleanUp() {
        cluster.admin().resources(Zuul.class).inAnyNamespace().delete();
        cleanups.forEach(Runnable::run);
    }

    @AfterAll
    static void stop() {
        operator.close();
        cluster.close();
    }

    static Tenancy example(String changes) {
        Tenancy zuul = cluster.newNamespace();
        zuul.create(zuul.example(), changes);
        return zuul;
    }

    /** Only the definition: what the other operator would do, the test does. */
    void installAddon(String group, String kind, String specProperties) {
        var definition = cluster.admin()
                .resource("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: %2$s.%1$s}
                spec:
                  group: %1$s
                  scope: Namespaced
                  names: {kind: %3$s, plural: %2$s}
                  versions:
                    - name: v1
                      served: true
                      storage: true
                      schema:
                        openAPIV3Schema:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: %4$s}}
                """.formatted(group, kind.toLowerCase(Locale.ROOT) + "s", kind, specProperties));
        definition.create();
        patiently().until(() -> definition.get().toString().contains("InitialNamesAccepted"));
        cleanups.add(() -> definition.withTimeoutInMillis(60_000).delete());
    }

    static List<String> events(Tenancy zuul) {
        return cluster
                .admin()
                .resources(Event.class)
                .inNamespace(zuul.name())
                .withField("involvedObject.kind", "Zuul")
                .list()
                .getItems()
                .stream()
                .map(event -> event.getReason() + ": " + event.getMessage())
                .toList();
    }

    static String uid(HasMetadata object) {
        return object.getMetadata().getUid();
    }
}
