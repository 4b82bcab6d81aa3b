package dev.podpool.operator.parts;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.operator.plan.ObservedNamespace;
import dev.podpool.operator.plan.Obstacle;
import dev.podpool.operator.plan.PlanStep;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.plan.ZuulPlan;
import dev.podpool.operator.resource.Zuul;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A namespace in memory, with a Zuul that has all it needs. Each {@link #reconcile} carries out one plan. */
final class Scene implements ObservedNamespace {
    static final KubernetesSerialization YAML = new KubernetesSerialization();
    static final String PROVIDERS = """
            labels: [{name: small, min-ready: 2}]
            providers:
              - name: pods
                driver: kubernetes
                pools: [{name: main, labels: [{name: small, type: pod, image: busybox}]}]
              - name: cloud
                cloud: elsewhere
            """;

    final Zuul zuul = new Zuul();
    final Map<Class<?>, JsonNode> addons = new HashMap<>();
    OperatorImages images = new OperatorImages(Optional.of("podpool:1"), "zookeeper:1", "mariadb:1");
    Instant now = Instant.parse("2027-01-01T00:00:00Z");

    private final Map<List<?>, HasMetadata> objects = new LinkedHashMap<>();
    private ZuulPlan plan;

    Scene() {
        zuul.setMetadata(new ObjectMetaBuilder()
                .withNamespace("ci")
                .withName("main")
                .withUid("uid")
                .withGeneration(1L)
                .withCreationTimestamp(now.toString())
                .build());
        zuul.setSpec(YAML.unmarshal("""
                database: {allowUnsafeConfig: true}
                scheduler: {config: {secretName: tenants}}
                launcher: {config: {secretName: nodepool}}
                connections: {review: {driver: gerrit}}
                """, JsonNode.class));
        put(zuul).secret("tenants", "main.yaml", "[]").secret("nodepool", "nodepool.yaml", PROVIDERS);
        yaml(
                "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}");
        yaml("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, allowVolumeExpansion: true}");
    }

    /** Merges this into the spec. */
    Scene spec(String yaml) {
        try {
            zuul.setSpec(OpenFields.JSON.updateValue(zuul.getSpec(), YAML.unmarshal("---\n" + yaml, JsonNode.class)));
            return this;
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    Scene secret(String name, String key, String text) {
        return put(data(name).with(key, text).toSecret(name));
    }

    Scene yaml(String object) {
        return put(YAML.unmarshal("---\n" + object));
    }

    Scene put(HasMetadata object) {
        objects.put(List.of(object.getClass(), object.getMetadata().getName()), object);
        return this;
    }

    Scene delete(Class<?> type, String name) {
        objects.remove(List.of(type, name));
        return this;
    }

    Scene reconcile() {
        plan = ZuulPlanner.plan(zuul, this, images, now);
        for (PlanStep step : plan.steps()) {
            if (step instanceof PlanStep.Write) {
                put(step.object());
            } else {
                delete(step.object().getClass(), step.object().getMetadata().getName());
            }
        }
        return this;
    }

    List<PlanStep> steps() {
        return plan.steps();
    }

    /** What the last plan found that needs a person, as "Reason: message". */
    List<String> problems() {
        return plan.findings().stream()
                .filter(Obstacle::needsAction)
                .map(finding -> finding.reason() + ": " + finding.message())
                .toList();
    }

    SecretData data(String secret) {
        return get(Secret.class, secret).map(SecretData::of).orElse(SecretData.EMPTY);
    }

    String text(String secret, String key) {
        return data(secret).text(key).orElseThrow();
    }

    String zuulConf() {
        return text("zuul-config", "zuul.conf");
    }

    StatefulSet set(String name) {
        return get(StatefulSet.class, name).orElseThrow();
    }

    PodSpec pod(String workload) {
        return templates().get(workload).getSpec();
    }

    Map<String, PodTemplateSpec> templates() {
        return Stream.concat(
                        list(StatefulSet.class).stream()
                                .map(set -> Map.entry(
                                        set.getMetadata().getName(),
                                        set.getSpec().getTemplate())),
                        list(Deployment.class).stream()
                                .map(set -> Map.entry(
                                        set.getMetadata().getName(),
                                        set.getSpec().getTemplate())))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The workloads whose pods this change restarts. */
    List<String> restartsAfter(Runnable change) {
        Map<String, PodTemplateSpec> before = reconcile().templates();
        change.run();
        return reconcile().templates().entrySet().stream()
                .filter(after -> !after.getValue().equals(before.get(after.getKey())))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    @Override
    public <T extends HasMetadata> Optional<T> get(Class<T> type, String name) {
        return Optional.ofNullable(type.cast(objects.get(List.of(type, name))));
    }

    @Override
    public <T extends HasMetadata> List<T> list(Class<T> type) {
        return objects.values().stream()
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    @Override
    public List<StorageClass> storageClasses() {
        return list(StorageClass.class);
    }

    @Override
    public Optional<JsonNode> schemaOf(Class<? extends HasMetadata> addon) {
        return Optional.ofNullable(addons.get(addon));
    }
}
