package dev.podpool.kubelet;

import dev.podpool.kubernetes.Finding;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.NodeSwapStatus;
import io.fabric8.kubernetes.api.model.NodeSystemInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What a cluster tells of its kubelets. */
record ClusterKubelets(KubernetesClient client) {
    private static final int ASKED_AT_ONCE = 16;

    static String subject(String host) {
        return "host " + host;
    }

    static Optional<Finding> swapConflict(Node node, KubeletSettings wanted) {
        return Optional.ofNullable(node.getStatus())
                .map(NodeStatus::getNodeInfo)
                .map(NodeSystemInfo::getSwap)
                .map(NodeSwapStatus::getCapacity)
                .filter(bytes -> bytes > 0 && wanted.failSwapOn())
                .map(bytes -> Finding.warning(
                        subject(wanted.host()),
                        "has %d MiB of swap, so with failSwapOn: true its kubelet would refuse to start"
                                .formatted(bytes >> 20),
                        wanted.swapCure()));
    }

    /** Asks each node's kubelet for its settings, and hands on the differences by host, or why it could not. */
    void compare(
            Map<String, KubeletSettings> wantedByNode,
            BiConsumer<String, List<Finding>> compared,
            Consumer<Finding> unchecked) {
        ExecutorService askers = Executors.newFixedThreadPool(ASKED_AT_ONCE);
        try {
            Map<KubeletSettings, CompletableFuture<Object>> answers = new LinkedHashMap<>();
            wantedByNode.forEach((node, wanted) ->
                    answers.put(wanted, CompletableFuture.supplyAsync(() -> configuration(node), askers)));
            answers.forEach((wanted, answer) -> {
                try {
                    compared.accept(wanted.host(), differences(wanted, answer.join()));
                } catch (CompletionException e) {
                    var failure = e.getCause() instanceof KubernetesClientException cause
                            ? cause
                            : new KubernetesClientException("", e);
                    // A missing right is the same for every host, and so is said once.
                    String subject = failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN
                            ? KubeletSurvey.SUBJECT
                            : subject(wanted.host());
                    unchecked.accept(Finding.unchecked(subject, "for drift", "get nodes/proxy", failure));
                }
            });
        } finally {
            askers.shutdownNow();
        }
    }

    private Object configuration(String node) {
        String json = client.raw("/api/v1/nodes/" + node + "/proxy/configz");
        Object configuration = json == null
                ? null
                : client.getKubernetesSerialization().unmarshal(json, Map.class).get("kubeletconfig");
        if (configuration == null) {
            throw new KubernetesClientException("its kubelet does not serve /configz");
        }
        return configuration;
    }

    private static List<Finding> differences(KubeletSettings wanted, Object configuration) {
        return wanted.values().entrySet().stream()
                .filter(entry -> !entry.getKey()
                        .type
                        .satisfies(entry.getValue(), entry.getKey().in(configuration)))
                .map(entry -> Finding.problem(
                        subject(wanted.host()),
                        "%s is %s, and the model wants %s"
                                .formatted(
                                        entry.getKey().field,
                                        Objects.requireNonNullElse(
                                                entry.getKey().in(configuration), "unset"),
                                        entry.getValue()),
                        "run 'podpool kubelet apply' on that host"))
                .toList();
    }
}
