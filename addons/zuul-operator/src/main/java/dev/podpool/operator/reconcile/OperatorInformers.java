package dev.podpool.operator.reconcile;

import static io.fabric8.kubernetes.client.informers.cache.Cache.NAMESPACE_INDEX;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.operator.plan.ObservedNamespace;
import dev.podpool.operator.plan.PodTroubles;
import dev.podpool.operator.resource.OtherOperators;
import dev.podpool.operator.resource.Zuul;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelector;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelector.Field;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.EventSourceRetriever;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The operator's informers. A change in a namespace wakes the Zuul there; a cluster-wide one wakes them all. */
final class OperatorInformers {
    private static final List<Class<? extends HasMetadata>> BUILT_IN = List.of(
            Service.class, StatefulSet.class, Deployment.class, PodDisruptionBudget.class, PersistentVolumeClaim.class);
    private static final List<Class<? extends HasMetadata>> ADDONS = List.of(
            OtherOperators.Issuer.class, OtherOperators.Certificate.class, OtherOperators.PerconaXtraDBCluster.class);

    private final EventSourceContext<Zuul> context;
    private final Consumer<HasMetadata> onDelete;
    private final Map<Class<?>, InformerEventSource<?, Zuul>> sources = new ConcurrentHashMap<>();
    private final Map<Class<?>, InformerEventSource<CustomResourceDefinition, Zuul>> definitions = new HashMap<>();
    private final Map<Class<?>, Schema> schemas = new ConcurrentHashMap<>();

    /** Percona's schema is large, so it is turned into a tree once for each version. */
    private record Schema(String resourceVersion, JsonNode tree) {}

    OperatorInformers(EventSourceContext<Zuul> context, Consumer<HasMetadata> onDelete) {
        this.context = context;
        this.onDelete = onDelete;
        BUILT_IN.forEach(type -> sources.put(type, namespaced(type)));
        // Helm's releases are the bulk of most clusters' secrets, and only one config map is of interest.
        sources.put(Secret.class, namespaced(Secret.class, new Field("type", "helm.sh/release.v1", true)));
        sources.put(ConfigMap.class, namespaced(ConfigMap.class, named("zookeeper-settings")));
        sources.put(Event.class, namespaced(Event.class, new Field("reason", "FailedCreate")));
        sources.put(Pod.class, namespaced(Pod.class));
        sources.put(StorageClass.class, clusterWide(StorageClass.class, "storageclasses"));
        for (var addon : ADDONS) {
            String name = HasMetadata.getFullResourceName(addon);
            definitions.put(addon, clusterWide(CustomResourceDefinition.class, "definition-" + name, named(name)));
        }
    }

    List<EventSource<?, Zuul>> eventSources() {
        List<EventSource<?, Zuul>> all = new ArrayList<>(sources.values());
        all.addAll(definitions.values());
        return all;
    }

    @SuppressWarnings("unchecked")
    <T extends HasMetadata> Optional<InformerEventSource<T, Zuul>> source(Class<T> type) {
        return Optional.ofNullable((InformerEventSource<T, Zuul>) sources.get(type));
    }

    /** Starts or stops watching the resources of operators that have been installed or removed. */
    synchronized void followAddons(EventSourceRetriever<Zuul> registry) {
        for (var addon : ADDONS) {
            Optional<CustomResourceDefinition> definition = requireNonNull(definitions.get(addon))
                    .list()
                    .filter(OperatorInformers::isEstablished)
                    .findAny();
            if (definition.isEmpty()) {
                schemas.remove(addon);
                Optional.ofNullable(sources.remove(addon))
                        .ifPresent(source -> registry.dynamicallyDeRegisterEventSource(source.name()));
                continue;
            }
            if (!sources.containsKey(addon)) {
                sources.put(addon, (InformerEventSource<?, Zuul>)
                        registry.dynamicallyRegisterEventSource(namespaced(addon)));
            }
            String version = definition.get().getMetadata().getResourceVersion();
            schemas.compute(
                    addon,
                    (type, known) -> known != null && known.resourceVersion().equals(version)
                            ? known
                            : new Schema(version, schema(definition.get(), addon)));
        }
    }

    ObservedNamespace observe(String namespace) {
        return new ObservedNamespace() {
            private final Map<List<?>, Optional<? extends HasMetadata>> answers = new HashMap<>();

            @Override
            public <T extends HasMetadata> Optional<T> get(Class<T> type, String name) {
                return answers.computeIfAbsent(List.of(type, name), key -> source(type)
                                .flatMap(source -> source.get(new ResourceID(name, namespace))))
                        .map(type::cast);
            }

            @Override
            public <T extends HasMetadata> List<T> list(Class<T> type) {
                List<? extends HasMetadata> cached = type == Zuul.class
                        ? zuulsIn(namespace)
                        : source(type).orElseThrow().byIndex(NAMESPACE_INDEX, namespace);
                return cached.stream().map(type::cast).toList();
            }

            @Override
            public List<StorageClass> storageClasses() {
                return source(StorageClass.class).orElseThrow().list().toList();
            }

            @Override
            public Optional<JsonNode> schemaOf(Class<? extends HasMetadata> addon) {
                return Optional.ofNullable(schemas.get(addon)).map(Schema::tree);
            }
        };
    }

    private List<Zuul> zuulsIn(String namespace) {
        return context.getPrimaryCache().byIndex(NAMESPACE_INDEX, namespace);
    }

    private <T extends HasMetadata> InformerEventSource<T, Zuul> namespaced(Class<T> type, Field... fields) {
        var settings = settings(type, HasMetadata.getFullResourceName(type), fields)
                .withLabelSelector(type == Pod.class ? PodTroubles.PART_OF + "=" + PodTroubles.ZUUL : null)
                .withNamespacesInheritedFromController()
                .withSecondaryToPrimaryMapper(
                        object -> ids(zuulsIn(object.getMetadata().getNamespace()).stream()))
                .withOnDeleteFilter((object, stateUnknown) -> {
                    onDelete.accept(object);
                    return true;
                });
        return new InformerEventSource<>(settings.build(), context);
    }

    private <T extends HasMetadata> InformerEventSource<T, Zuul> clusterWide(
            Class<T> type, String name, Field... fields) {
        var settings = settings(type, name, fields)
                .withWatchAllNamespaces()
                .withSecondaryToPrimaryMapper(
                        object -> ids(context.getPrimaryCache().list()));
        return new InformerEventSource<>(settings.build(), context);
    }

    /** Objects are looked up by name, so the empty mapper spares the SDK an index from Zuuls to them. */
    private static <T extends HasMetadata> InformerEventSourceConfiguration.Builder<T> settings(
            Class<T> type, String name, Field... fields) {
        return InformerEventSourceConfiguration.from(type, Zuul.class)
                .withName(name)
                .withFieldSelector(new FieldSelector(fields))
                .withPrimaryToSecondaryMapper(zuul -> Set.of());
    }

    private JsonNode schema(CustomResourceDefinition definition, Class<?> addon) {
        Object schema = definition.getSpec().getVersions().stream()
                .filter(version -> version.getName().equals(HasMetadata.getVersion(addon)))
                .<Object>map(version -> version.getSchema().getOpenAPIV3Schema())
                .findAny()
                .orElse(Map.of());
        return context.getClient().getKubernetesSerialization().convertValue(schema, JsonNode.class);
    }

    private static boolean isEstablished(CustomResourceDefinition definition) {
        return !definition.isMarkedForDeletion()
                && definition.getSpec().getVersions().stream()
                        .anyMatch(version -> version.getName().equals("v1") && version.getServed())
                && definition.getStatus() != null
                && definition.getStatus().getConditions() != null
                && definition.getStatus().getConditions().stream()
                        .anyMatch(condition -> condition.getType().equals("Established")
                                && condition.getStatus().equals("True"));
    }

    private static Field named(String name) {
        return new Field("metadata.name", name);
    }

    private static Set<ResourceID> ids(Stream<Zuul> zuuls) {
        return zuuls.map(ResourceID::fromResource).collect(toSet());
    }
}
