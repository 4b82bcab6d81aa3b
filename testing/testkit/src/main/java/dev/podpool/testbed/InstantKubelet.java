package dev.podpool.testbed;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.Filterable;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Marks pods with {@code schedulerName: instant} Running and Ready as soon as they appear, so that a real API server
 * shows podpool's own cost. No scheduler has that name, so they reach no node and are gone as soon as deleted.
 */
public final class InstantKubelet implements AutoCloseable {
    public static final String SCHEDULER_NAME = "instant";

    private static final Logger LOG = LoggerFactory.getLogger(InstantKubelet.class);
    /** Pods that are still pending are tried again this often, which covers an outage of the API server. */
    private static final long RESYNC_MILLIS = 5000;

    private final KubernetesClient client;
    private final ExecutorService writers = Executors.newFixedThreadPool(16);
    private final Set<String> queued = ConcurrentHashMap.newKeySet();
    private final SharedIndexInformer<Pod> pending;

    /** Serves all namespaces. */
    public InstantKubelet(KubernetesClient client) {
        this(client, client.pods().inAnyNamespace());
    }

    public InstantKubelet(KubernetesClient client, String namespace) {
        this(client, client.pods().inNamespace(namespace));
    }

    private InstantKubelet(
            KubernetesClient client, Filterable<FilterWatchListDeletable<Pod, PodList, PodResource>> pods) {
        this.client = client;
        var handler = new ResourceEventHandler<Pod>() {
            @Override
            public void onAdd(Pod pod) {
                // Under a backlog, a resync would otherwise add a second write for each pod.
                String version = pod.getMetadata().getUid() + pod.getMetadata().getResourceVersion();
                if (queued.add(version)) {
                    writers.execute(() -> {
                        start(pod);
                        queued.remove(version);
                    });
                }
            }

            @Override
            public void onUpdate(Pod before, Pod pod) {
                onAdd(pod);
            }

            @Override
            public void onDelete(Pod pod, boolean finalStateUnknown) {}
        };
        this.pending = pods.withField("spec.schedulerName", SCHEDULER_NAME)
                .withField("status.phase", "Pending")
                .inform(handler, RESYNC_MILLIS);
    }

    private void start(Pod pod) {
        String since = pod.getMetadata().getCreationTimestamp();
        var status = new PodStatusBuilder(pod.getStatus()).withPhase("Running").withStartTime(since);
        for (String type : List.of("PodScheduled", "Initialized", "ContainersReady", "Ready")) {
            status.addNewCondition()
                    .withType(type)
                    .withStatus("True")
                    .withLastTransitionTime(since)
                    .endCondition();
        }
        for (var container : pod.getSpec().getContainers()) {
            status.addNewContainerStatus()
                    .withName(container.getName())
                    .withImage(container.getImage())
                    .withReady(true)
                    .withStarted(true)
                    .withRestartCount(0)
                    .withNewState()
                    .withNewRunning(since)
                    .endState()
                    .endContainerStatus();
        }
        try {
            // No more is sent or read than must be: this shares its cores with what is measured.
            var update = new Pod();
            update.setMetadata(
                    pod.getMetadata().edit().withManagedFields(List.of()).build());
            update.setStatus(status.build());
            client.raw(
                    "/api/v1/namespaces/%s/pods/%s/status"
                            .formatted(
                                    pod.getMetadata().getNamespace(),
                                    pod.getMetadata().getName()),
                    "PUT",
                    update);
        } catch (KubernetesClientException e) {
            // After a conflict the informer brings the newer pod.
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND
                    && e.getCode() != HttpURLConnection.HTTP_CONFLICT
                    && !writers.isShutdown()) {
                LOG.warn("Could not start pod {}: {}", pod.getMetadata().getName(), e.getMessage());
            }
        }
    }

    @Override
    public void close() {
        pending.close();
        writers.shutdownNow();
    }
}
