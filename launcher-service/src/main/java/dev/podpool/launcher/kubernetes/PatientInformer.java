package dev.podpool.launcher.kubernetes;

import dev.podpool.launcher.rules.CallRefusal;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An informer that keeps trying to start, and starts again if a later list fails. */
final class PatientInformer<T extends HasMetadata, S> implements AutoCloseable {
    /** Paging also makes the first list a consistent one, where it could else come from a cache that lags. */
    private static final long PAGE = 500;

    static final Duration RETRY = Duration.ofSeconds(1);

    private final ApiServer api;
    private final String path;
    private final Function<KubernetesClient, Informable<T>> source;
    private final Digest<T, S> digest;
    private @Nullable SharedIndexInformer<T> informer;
    private boolean closed;

    PatientInformer(ApiServer api, String path, Function<KubernetesClient, Informable<T>> source, Digest<T, S> digest) {
        this.api = api;
        this.path = path;
        this.source = source;
        this.digest = digest;
    }

    /**
     * Starts, or starts afresh with a new list.
     *
     * @param started runs when the digest has had all that exists
     * @param refused is told of each failure, and gives the time until the next try
     */
    synchronized void start(Runnable started, Function<CallRefusal, Duration> refused) {
        if (closed) {
            return;
        }
        // A plain call comes first, since an informer that fails gives a stack trace in place of the server's words.
        var unused = api.call("GET", path + "?limit=1", null)
                .thenCompose(listed -> inform(api.client()))
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        started.run();
                    } else {
                        later(refused.apply(CallRefusedException.refusal(failure)), () -> start(started, refused));
                    }
                });
    }

    private synchronized CompletableFuture<Void> inform(KubernetesClient client) {
        if (closed) {
            return new CompletableFuture<>();
        }
        stop();
        SharedIndexInformer<T> next = source.apply(client)
                .withLimit(PAGE)
                .runnableInformer(0)
                .removeIndexer(Cache.NAMESPACE_INDEX)
                .itemStore(digest)
                .exceptionHandler((started, failure) -> false);
        informer = next;
        return next.start().toCompletableFuture().thenRun(() -> restartOnFailure(next));
    }

    /** Left to retry by itself, the informer would log a stack trace every few seconds of an outage. */
    private void restartOnFailure(SharedIndexInformer<T> running) {
        var unused = running.stopped().exceptionally(failure -> {
            later(RETRY, () -> start(() -> {}, refusal -> RETRY));
            return null;
        });
    }

    private static void later(Duration pause, Runnable task) {
        CompletableFuture.delayedExecutor(pause.toMillis(), TimeUnit.MILLISECONDS)
                .execute(task);
    }

    boolean has(String key) {
        return digest.get(key) != null;
    }

    Stream<S> summaries() {
        return digest.summaries();
    }

    private void stop() {
        if (informer != null) {
            informer.stop();
        }
    }

    /** What it had seen is reported as gone, since nobody would tell when it goes. */
    @Override
    public synchronized void close() {
        closed = true;
        stop();
        digest.keySet().toList().forEach(digest::remove);
    }
}
