package dev.podpool.launcher.kubernetes;

import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.launcher.manifests.ObjectNames.Origin;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.PodJudge;
import dev.podpool.launcher.rules.Verdict;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.AnyNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches what one installation has in one namespace or, for the drivers that make namespaces, in a whole cluster. */
public final class PartWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PartWatcher.class);
    private static final Duration RETRY_OPTIONAL = Duration.ofSeconds(30);

    /** The events of a launch that goes well, which are most, and those that a pod's status repeats. */
    private static final List<String> ROUTINE = List.of(
            "Scheduled", "Pulling", "Pulled", "Created", "Started", "Killing", "AddedInterface", "FailedScheduling");

    private static final ResourceDefinitionContext PROJECT = new ResourceDefinitionContext.Builder()
            .withGroup("project.openshift.io")
            .withVersion("v1")
            .withKind("Project")
            .withPlural("projects")
            .withNamespaced(false)
            .build();

    /** Called on the watches' threads, in the order of each watch's events. */
    public interface Listener {
        void seen(NodePart part);

        void gone(NodePart part);

        void warned(Origin origin, Verdict verdict);

        /** All that existed at the start has been seen. */
        void caughtUp();

        void cannotStart(CallRefusal refusal);
    }

    private final ApiServer api;
    private final String installation;
    private final ObjectNames.Reader names;
    private final SiteDriver driver;
    private final @Nullable String namespace;
    private final Listener listener;
    private final List<PatientInformer<?>> watches = new CopyOnWriteArrayList<>();
    private final List<Supplier<Stream<NodePart>>> caches = new CopyOnWriteArrayList<>();
    private final AtomicInteger starting = new AtomicInteger(1);
    private final AtomicBoolean relisting = new AtomicBoolean();
    private volatile boolean closed;

    /** @param namespace a pool's namespace, or a node's project; null for all */
    public PartWatcher(
            ApiServer api, String installation, SiteDriver driver, @Nullable String namespace, Listener listener) {
        this.api = api;
        this.installation = installation;
        this.names = new ObjectNames.Reader(installation);
        this.driver = driver;
        this.namespace = namespace;
        this.listener = listener;
    }

    public PartWatcher start() {
        if (watchesProjects()) {
            require(projects(), false);
        } else {
            require(labelled(Kind.POD, Pod.class), false);
        }
        if (driver.sharesNamespace()) {
            require(labelled(Kind.CLAIM, PersistentVolumeClaim.class).optional(), true);
        } else if (!driver.rightsComeWithNamespace()) {
            require(labelled(Kind.NAMESPACE, Namespace.class), false);
        }
        oneStarted();
        return this;
    }

    /** OpenShift's watch on projects cannot resume, so what it missed while it reconnected shows only in a new list. */
    public void relistProjects() {
        if (watchesProjects() && starting.get() == 0 && relisting.compareAndSet(false, true)) {
            watches.get(0).start(() -> relisting.set(false), refusal -> PatientInformer.RETRY);
        }
    }

    /** What the caches hold. */
    public Stream<NodePart> parts() {
        return caches.stream().flatMap(Supplier::get);
    }

    private boolean watchesProjects() {
        return driver.rightsComeWithNamespace() && namespace == null;
    }

    /** @param optional whether to go on without it if the account may not have it, as plain pods need no claims */
    private void require(PatientInformer<?> watch, boolean optional) {
        starting.incrementAndGet();
        var counted = new AtomicBoolean();
        Runnable count = () -> {
            if (!counted.getAndSet(true)) {
                oneStarted();
            }
        };
        add(watch).start(count, refusal -> {
            if (optional && refusal.code() == 403) {
                if (!counted.get()) {
                    LOG.warn("A node may count as gone before its volumes are: {}", refusal.message());
                }
                count.run();
                return RETRY_OPTIONAL;
            }
            if (!counted.get()) {
                listener.cannotStart(refusal);
            }
            return PatientInformer.RETRY;
        });
    }

    private void oneStarted() {
        if (starting.decrementAndGet() > 0) {
            return;
        }
        listener.caughtUp();
        if (!watchesProjects()) {
            // The watch on events starts last, so that each event finds its pod.
            var warned = new AtomicBoolean();
            add(events().optional().keepingNamesOnly(Event.class)).start(() -> {}, refusal -> {
                if (refusal.code() == 403 && !warned.getAndSet(true)) {
                    LOG.warn("A launch with a faulty volume will wait for its timeout: {}", refusal.message());
                }
                return refusal.code() == 403 ? RETRY_OPTIONAL : PatientInformer.RETRY;
            });
        }
    }

    private PatientInformer<?> add(PatientInformer<?> watch) {
        watches.add(watch);
        if (closed) {
            watch.close();
        }
        return watch;
    }

    private <T extends HasMetadata> PatientInformer<T> labelled(Kind kind, Class<T> type) {
        return watch(
                ApiServer.core(namespace, HasMetadata.getPlural(type)),
                client -> within(client.resources(type)).withLabel(Manifests.INSTALLATION, installation),
                object -> origin(kind, object.getMetadata()).map(origin -> PartCalls.of(kind, object, origin)));
    }

    private PatientInformer<GenericKubernetesResource> projects() {
        return watch(driver.namespaces(), client -> client.genericKubernetesResources(PROJECT), project -> names.origin(
                        project.getMetadata().getName())
                .filter(origin -> origin.attempt() == 0)
                .map(origin -> PartCalls.of(Kind.NAMESPACE, project, origin)));
    }

    private PatientInformer<Event> events() {
        Function<KubernetesClient, Informable<Event>> source = client -> {
            var filter = within(client.resources(Event.class)).withNewFilter();
            for (String reason : ROUTINE) {
                filter = filter.withoutField("reason", reason);
            }
            return filter.endFilter();
        };
        return new PatientInformer<>(api, ApiServer.core(namespace, "events"), source, (before, event) -> {
            if (event != null) {
                Optional.ofNullable(event.getInvolvedObject())
                        .map(subject -> subject.getName())
                        .flatMap(names::origin)
                        .filter(origin -> atHome(origin.nodeId(), event.getMetadata()))
                        .ifPresent(
                                origin -> PodJudge.judge(event).ifPresent(verdict -> listener.warned(origin, verdict)));
            }
        });
    }

    /** @param reader gives nothing for an object that is no node's part */
    private <T extends HasMetadata> PatientInformer<T> watch(
            String path, Function<KubernetesClient, Informable<T>> source, Function<T, Optional<NodePart>> reader) {
        var informer = new PatientInformer<T>(
                api,
                path,
                source,
                (before, after) -> changed(
                        Optional.ofNullable(before).flatMap(reader),
                        Optional.ofNullable(after).flatMap(reader)));
        caches.add(() -> informer.objects().stream().map(reader).flatMap(Optional::stream));
        return informer;
    }

    private void changed(Optional<NodePart> before, Optional<NodePart> after) {
        before.filter(old -> after.stream()
                        .noneMatch(now ->
                                now.uid().equals(old.uid()) && now.nodeId().equals(old.nodeId())))
                .ifPresent(listener::gone);
        if (!before.equals(after)) {
            after.ifPresent(listener::seen);
        }
    }

    private <T, L, R extends Resource<T>> AnyNamespaceOperation<T, L, R> within(MixedOperation<T, L, R> resources) {
        return namespace == null ? resources.inAnyNamespace() : resources.inNamespace(namespace);
    }

    private Optional<Origin> origin(Kind kind, ObjectMeta metadata) {
        String nodeId = metadata.getLabels().getOrDefault(Manifests.NODE, "");
        String attempt = metadata.getLabels().getOrDefault(Manifests.ATTEMPT, "");
        if (nodeId.isEmpty() || (kind != Kind.NAMESPACE && !atHome(nodeId, metadata))) {
            return Optional.empty();
        }
        int number = attempt.matches("\\d{1,9}") ? Integer.parseInt(attempt) : 1;
        return Optional.of(new Origin(nodeId, kind == Kind.NAMESPACE ? 0 : number));
    }

    /** A job that is given a namespace can put any label on its pods. They must not pass for another node's. */
    private boolean atHome(String nodeId, ObjectMeta metadata) {
        return driver.sharesNamespace()
                || names.origin(metadata.getNamespace()).equals(Optional.of(new Origin(nodeId, 0)));
    }

    @Override
    public void close() {
        closed = true;
        watches.forEach(PatientInformer::close);
    }
}
