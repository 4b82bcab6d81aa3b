package dev.podpool.testbed;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.operator.ZuulOperator;
import dev.podpool.operator.plan.Conditions;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.resource.Zuul;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.core.ConditionFactory;

/** A private cluster with the Zuul operator installed from {@code deploy/}, and running under its own account. */
public final class OperatedCluster implements AutoCloseable {
    public static final String ACCOUNT = "podpool-operator";
    /** No registry has these, so nothing is pulled. */
    public static final String IMAGE_PREFIX = "localhost/stand-in";

    private final Cluster cluster;
    private final Path kubeconfig;

    /** A running operator. */
    public record Replica(ZuulOperator operator, MeterRegistry metrics) implements AutoCloseable {
        public boolean leads() {
            return metrics.get("podpool.operator.leader").gauge().value() == 1;
        }

        public double writes() {
            return metrics.find("podpool.operator.writes").counters().stream()
                    .mapToDouble(Counter::count)
                    .sum();
        }

        public long reconciliations() {
            return metrics.timer("podpool.operator.reconciliations").count();
        }

        /** Returns when no reconciliation has ended for two seconds. */
        public void awaitQuiet() {
            var last = new AtomicLong(-1);
            patiently()
                    .pollInterval(Duration.ofSeconds(2))
                    .until(() -> last.getAndSet(reconciliations()) == last.get());
        }

        @Override
        public void close() {
            operator.close();
        }
    }

    /** The options are those of {@code dev/cluster up}. No namespace is bound yet. */
    public OperatedCluster(String... options) {
        cluster = Cluster.start(options);
        install("deploy/crds/zuuls.yaml");
        install("deploy/operator/rbac.yaml");
        try {
            kubeconfig = Files.writeString(
                    Files.createTempFile("podpool-", ".kubeconfig"),
                    new Account(admin(), ACCOUNT, ACCOUNT).kubeconfig(cluster.context()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static ConditionFactory patiently() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptionsInstanceOf(IllegalStateException.class);
    }

    public Cluster cluster() {
        return cluster;
    }

    public KubernetesClient admin() {
        return cluster.admin();
    }

    /** Applies a file of the project. */
    public void install(String file) {
        cluster.dev(
                "kubectl",
                "apply",
                "--server-side",
                "--force-conflicts",
                "-f",
                Programs.home().resolve(file).toString());
    }

    public ServiceSettings settings() {
        return new ServiceSettings(Map.of(
                "KUBECONFIG", kubeconfig.toString(),
                "PODPOOL_OPERATOR_PODPOOL_IMAGE", IMAGE_PREFIX + "/podpool:1",
                "PODPOOL_OPERATOR_ZOOKEEPER_IMAGE", IMAGE_PREFIX + "/zookeeper:1",
                "PODPOOL_OPERATOR_MARIADB_IMAGE", IMAGE_PREFIX + "/mariadb:1"));
    }

    /** Returns when it leads, or knows that another does. */
    public Replica startOperator(ServiceSettings settings) {
        var metrics = new SimpleMeterRegistry();
        var replica = new Replica(ZuulOperator.start(settings, metrics), metrics);
        patiently().until(replica.operator()::ready);
        return replica;
    }

    public Tenancy newNamespace() {
        return new Tenancy(admin(), cluster.newNamespace("zuul"));
    }

    /** A namespace, as the owner of the Zuul named {@code zuul} in it works with it. */
    public record Tenancy(KubernetesClient admin, String name) {
        /** Makes what {@code examples/zuul.yaml} has in Zuul's namespace here, and returns its Zuul, yet to be created. */
        public Zuul example() {
            try (var file = Files.newInputStream(Programs.home().resolve("examples/zuul.yaml"))) {
                var objects = new ArrayList<>(admin.load(file).items());
                objects.removeIf(object -> !"zuul".equals(object.getMetadata().getNamespace()));
                objects.forEach(object -> object.getMetadata().setNamespace(name));
                Zuul zuul =
                        admin.getKubernetesSerialization().convertValue(objects.remove(objects.size() - 1), Zuul.class);
                objects.forEach(object -> admin.resource(object).create());
                return zuul;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Creates a Zuul, with this YAML merged into its spec. */
        public Zuul create(Zuul zuul, String changes) {
            try {
                zuul.setSpec(new ObjectMapper().updateValue(zuul.getSpec(), tree(changes)));
                return admin.resource(zuul).create();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Merges this YAML into the Zuul's spec. */
        public void change(String spec) {
            patch(Zuul.class, "zuul", "{\"spec\": " + tree(spec) + "}");
        }

        public void patch(Class<? extends HasMetadata> type, String object, String mergePatch) {
            resource(type, object)
                    .patch(
                            PatchContext.of(PatchType.JSON_MERGE),
                            tree(mergePatch).toString());
        }

        public void apply(String yaml) {
            admin.resourceList("---\n" + yaml).inNamespace(name).create();
        }

        public void setSecret(String secret, String key, String text) {
            Secret changed = SecretData.EMPTY.with(key, text).toSecret(secret);
            admin.resource(changed)
                    .inNamespace(name)
                    .fieldManager(key)
                    .forceConflicts()
                    .serverSideApply();
        }

        public String secret(String secret, String key) {
            return SecretData.of(get(Secret.class, secret)).text(key).orElseThrow();
        }

        public <T extends HasMetadata> Resource<T> resource(Class<T> type, String object) {
            return admin.resources(type).inNamespace(name).withName(object);
        }

        /** Waits for the object to exist. */
        public <T extends HasMetadata> T get(Class<T> type, String object) {
            return requireNonNull(
                    patiently().alias(object).until(() -> resource(type, object).get(), found -> found != null));
        }

        /** Waits for the claim to be bound. */
        public PersistentVolumeClaim bound(String claim) {
            return patiently()
                    .alias(claim)
                    .until(
                            () -> get(PersistentVolumeClaim.class, claim),
                            found -> found.getStatus().getPhase().equals("Bound"));
        }

        /** "Reason: message" of a condition about the present spec; "True" if it holds; empty if there is none. */
        public String condition(String type) {
            Zuul zuul = get(Zuul.class, "zuul");
            return Conditions.find(zuul, type)
                    .filter(condition -> condition
                            .getObservedGeneration()
                            .equals(zuul.getMetadata().getGeneration()))
                    .map(condition -> condition.getStatus().equals("True")
                            ? "True"
                            : condition.getReason() + ": " + condition.getMessage())
                    .orElse("");
        }

        private JsonNode tree(String yaml) {
            return admin.getKubernetesSerialization().unmarshal("---\n" + yaml, JsonNode.class);
        }
    }

    @Override
    public void close() {
        kubeconfig.toFile().delete();
        cluster.close();
    }
}
