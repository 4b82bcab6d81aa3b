package dev.podpool.launcher.kubernetes;

import dev.podpool.launcher.rules.CallRefusal;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An informer that keeps trying to start. Once it has started, fabric8 lists and watches again as needed. */
final class PatientInformer<T extends HasMetadata> implements AutoCloseable {
    static final Duration RETRY = Duration.ofSeconds(1);

    /** Paging also makes the first list a consistent one, where it could else come from a cache that lags. */
    private static final long PAGE = 500;

    /** Hears of each change. What is new has no {@code before}, and what has gone no {@code after}. */
    interface ChangeListener<T> {
        void changed(@Nullable T before, @Nullable T after);
    }

    private final ApiServer api;
    private final String path;
    private final Function<KubernetesClient, Informable<T>> source;
    private final ChangeListener<T> listener;
    private volatile @Nullable SharedIndexInformer<T> informer;
    private @Nullable Class<T> namesOnly;
    private boolean optional;
    private boolean closed;

    PatientInformer(
            ApiServer api, String path, Function<KubernetesClient, Informable<T>> source, ChangeListener<T> listener) {
        this.api = api;
        this.path = path;
        this.source = source;
        this.listener = listener;
    }

    /** Has the cache keep no more than names, for objects that are many and are only read as they come. */
    synchronized PatientInformer<T> keepingNamesOnly(Class<T> type) {
        namesOnly = type;
        return this;
    }

    /** Notes that podpool can do without this watch. */
    synchronized PatientInformer<T> optional() {
        optional = true;
        return this;
    }

    /**
     * Starts, or starts afresh with a new list.
     *
     * @param started runs when the listener has had all that exists
     * @param refused is told of each failure, and gives the time until the next try
     */
    synchronized void start(Runnable started, Function<CallRefusal, Duration> refused) {
        if (closed) {
            return;
        }
        // A plain call comes first, since an informer that fails logs a stack trace in place of the server's words.
        String first = path + "?limit=1";
        var unused = (optional ? api.callIfAllowed("GET", first, null) : api.call("GET", first, null))
                .thenCompose(listed -> inform(api.client()))
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        started.run();
                    } else {
                        Duration pause = refused.apply(CallRefusedException.refusal(failure));
                        CompletableFuture.delayedExecutor(pause.toMillis(), TimeUnit.MILLISECONDS)
                                .execute(() -> start(started, refused));
                    }
                });
    }

    private synchronized CompletableFuture<Void> inform(KubernetesClient client) {
        var listed = new CompletableFuture<Void>();
        if (closed) {
            return listed;
        }
        stop();
        SharedIndexInformer<T> next = source.apply(client)
                .withLimit(PAGE)
                .runnableInformer(0)
                .initialState(objects().stream())
                .exceptionHandler((running, failure) -> running)
                .addEventHandler(new ResourceEventHandler<T>() {
                    @Override
                    public void onAdd(T object) {
                        listener.changed(null, object);
                    }

                    @Override
                    public void onUpdate(T before, T after) {
                        listener.changed(before, after);
                    }

                    @Override
                    public void onDelete(T object, boolean finalStateUnknown) {
                        listener.changed(object, null);
                    }

                    @Override
                    public void onList(String resourceVersion, boolean remainedEmpty) {
                        listed.complete(null);
                    }
                });
        if (namesOnly != null) {
            next.itemStore(new ReducedStateItemStore<>(
                    ReducedStateItemStore.NAME_KEY_STATE, namesOnly, client.getKubernetesSerialization()));
        }
        informer = next;
        return next.start().toCompletableFuture().thenCompose(watching -> listed);
    }

    boolean has(String key) {
        SharedIndexInformer<T> current = informer;
        return current != null && current.getStore().getByKey(key) != null;
    }

    List<T> objects() {
        SharedIndexInformer<T> current = informer;
        return current == null ? List.of() : current.getStore().list();
    }

    private void stop() {
        Optional.ofNullable(informer).ifPresent(SharedIndexInformer::stop);
    }

    /** Reports all that it has seen as gone, because no later event will. */
    @Override
    public synchronized void close() {
        closed = true;
        stop();
        objects().forEach(object -> listener.changed(object, null));
        informer = null;
    }
}
