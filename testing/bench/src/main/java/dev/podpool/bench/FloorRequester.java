package dev.podpool.bench;

import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Requester;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The floor: a bare client that creates a pod, watches for Ready, and deletes it. It keeps no record and no limit. */
final class FloorRequester implements Requester {
    private final Cluster cluster;
    private final String namespace;
    private final Map<String, CompletableFuture<Void>> starting = new ConcurrentHashMap<>();
    private final ExecutorService calls = Executors.newFixedThreadPool(32);
    private final SharedIndexInformer<Pod> pods;

    FloorRequester(Cluster cluster) {
        this.cluster = cluster;
        namespace = cluster.newNamespace("floor");
        pods = cluster.admin().pods().inNamespace(namespace).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pod pod) {
                var ready = Readiness.isPodReady(pod)
                        ? starting.remove(pod.getMetadata().getName())
                        : null;
                if (ready != null) {
                    ready.complete(null);
                }
            }

            @Override
            public void onUpdate(Pod before, Pod pod) {
                onAdd(pod);
            }

            @Override
            public void onDelete(Pod pod, boolean finalStateUnknown) {}
        });
    }

    @Override
    public CompletableFuture<Grant> request(String label) {
        String name = "floor-" + UUID.randomUUID();
        String path = "/api/v1/namespaces/" + namespace + "/pods";
        String pod = """
                {"metadata": {"name": "%s"}, "spec": {"schedulerName": "%s", "restartPolicy": "Never", "automountServiceAccountToken": false,
                 "containers": [{"name": "job", "image": "%s", "imagePullPolicy": "Never",
                   "command": ["/bin/sh", "-c", "trap exit TERM; sleep 9999 & wait"]}]}}
                """.formatted(
                name, label.equals("instant") ? InstantKubelet.SCHEDULER_NAME : "default-scheduler", cluster.image());
        var ready = new CompletableFuture<Void>();
        starting.put(name, ready);
        return call("POST", path, pod)
                .thenCompose(created -> ready)
                .thenApply(running -> new Grant(name, () -> name, () -> call("DELETE", path + "/" + name, "{}")));
    }

    private CompletableFuture<Void> call(String method, String path, String body) {
        return CompletableFuture.runAsync(() -> cluster.admin().raw(path, method, body), calls);
    }

    @Override
    public void close() {
        pods.close();
        calls.shutdown();
    }
}
