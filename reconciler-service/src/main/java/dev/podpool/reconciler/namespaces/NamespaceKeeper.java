package dev.podpool.reconciler.namespaces;

import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Right;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.micrometer.core.instrument.Counter;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one cluster's namespaces in being and annotated, on a thread of its own so that a cluster that is down delays
 * no other. It never deletes, and writes only the one annotation. An informer tells it when to look again. While that
 * is not watching, as under an account that may not list and watch, it looks at intervals.
 */
final class NamespaceKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NamespaceKeeper.class);
    private static final Duration RETRY = Duration.ofSeconds(10);

    /** This pause bounds the writes when another controller wants another value. */
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Clusters clusters;
    private final String context;
    private final Counter writes;
    private final Thread thread = new Thread(this::run, "namespace-keeper");
    private final Semaphore newConfig = new Semaphore(0);
    private final Semaphore wakeUps = new Semaphore(0);
    private final Map<String, String> failures = new ConcurrentHashMap<>();
    private volatile Map<String, String> wanted = Map.of();
    private volatile boolean closed;
    private @Nullable KubernetesClient client;
    private @Nullable SharedIndexInformer<Namespace> informer;

    NamespaceKeeper(Clusters clusters, String context, Counter writes) {
        this.clusters = clusters;
        this.context = context;
        this.writes = writes;
        thread.setDaemon(true);
    }

    void keep(Map<String, String> selectors) {
        Map<String, String> before = wanted;
        wanted = selectors;
        if (before.isEmpty()) {
            thread.start();
        } else if (!before.equals(selectors)) {
            newConfig.release();
            wakeUps.release();
        }
    }

    int failing() {
        return failures.size();
    }

    private void run() {
        try {
            while (!closed) {
                wakeUps.drainPermits();
                pass(wanted);
                if (!newConfig.tryAcquire(PAUSE.toMillis(), TimeUnit.MILLISECONDS)) {
                    awaitReasonToLook();
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("No longer keeping the namespaces of {}", Clusters.describe(context));
        } finally {
            disconnect();
        }
    }

    private void awaitReasonToLook() throws InterruptedException {
        boolean wasSettled = isSettled();
        while (!wakeUps.tryAcquire(RETRY.toMillis(), TimeUnit.MILLISECONDS)) {
            if (!wasSettled || !isSettled()) {
                return;
            }
        }
    }

    private boolean isSettled() {
        return informer != null && informer.isWatching() && failures.isEmpty();
    }

    private void pass(Map<String, String> selectors) {
        failures.keySet().retainAll(selectors.keySet());
        try {
            if (client == null) {
                client = clusters.connect(context);
            }
            KubernetesClient cluster = client;
            var annotation = SelectorAnnotation.honouredBy(cluster);
            watch(cluster, annotation);
            selectors.forEach((name, selector) -> ensure(cluster, annotation, name, selector));
        } catch (RuntimeException e) {
            selectors.keySet().forEach(name -> failed(name, e));
            // The kubeconfig is read afresh, since the cure may be there.
            disconnect();
        }
    }

    private void ensure(KubernetesClient cluster, SelectorAnnotation annotation, String name, String selector) {
        try {
            var resource = cluster.namespaces().withName(name);
            Namespace found = resource.get();
            if (found == null) {
                cluster.resource(new NamespaceBuilder()
                                .withNewMetadata()
                                .withName(name)
                                .addToAnnotations(annotation.key, selector)
                                .endMetadata()
                                .build())
                        .create();
                wrote("Created", name, annotation, selector);
            } else if (!annotation.on(found).equals(Optional.of(selector))) {
                var patch = Map.of("metadata", Map.of("annotations", Map.of(annotation.key, selector)));
                resource.patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        cluster.getKubernetesSerialization().asJson(patch));
                wrote("Annotated", name, annotation, selector);
            }
            failures.remove(name);
        } catch (KubernetesClientException e) {
            if (e.getStatus() == null) {
                throw e;
            } else if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                // Another reconciler has just made it.
                wakeUps.release();
            } else {
                failed(name, e);
            }
        }
    }

    private void watch(KubernetesClient cluster, SelectorAnnotation annotation) {
        if ((informer != null && informer.isRunning())
                || !Right.on("", "namespaces", "list", "watch").stream()
                        .allMatch(right -> right.isHeldBy(cluster, ""))) {
            return;
        }
        informer = cluster.namespaces().inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Namespace namespace) {
                wakeUnless(annotation.on(namespace), namespace);
            }

            @Override
            public void onUpdate(Namespace before, Namespace namespace) {
                wakeUnless(annotation.on(namespace), namespace);
            }

            @Override
            public void onDelete(Namespace namespace, boolean finalStateUnknown) {
                wakeUnless(Optional.empty(), namespace);
            }
        });
    }

    private void wakeUnless(Optional<String> found, Namespace namespace) {
        String selector = wanted.get(namespace.getMetadata().getName());
        if (selector != null && !found.equals(Optional.of(selector))) {
            wakeUps.release();
        }
    }

    private void wrote(String verb, String name, SelectorAnnotation annotation, String selector) {
        writes.increment();
        LOG.info(
                "{} namespace {} of {} with {}: \"{}\"",
                verb,
                name,
                Clusters.describe(context),
                annotation.key,
                selector);
    }

    private void failed(String name, RuntimeException failure) {
        String reason = Clusters.reason(failure);
        if (!closed && !reason.equals(failures.put(name, reason))) {
            LOG.warn(
                    "Cannot keep the node selector of namespace {} of {}: {}",
                    name,
                    Clusters.describe(context),
                    reason);
        }
    }

    private void disconnect() {
        if (informer != null) {
            informer.close();
        }
        if (client != null) {
            client.close();
        }
        client = null;
        informer = null;
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }
}
