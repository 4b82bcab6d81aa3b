package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.Standalone;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.HttpRequester;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Scratch;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;

/**
 * Cuts the end off one of a standalone's Kafka logs between two starts, as a disk that does not honour flushes would. After
 * each cut, a pod in use must still be there and go to nobody else, a new config must come into force, and an operator's
 * releases and deletions must leave no record and no pod but warm ones.
 */
public final class LogCuts implements AutoCloseable {
    private final Cluster cluster = Cluster.shared();
    private final String namespace = cluster.newNamespace("cuts");
    private final InstantKubelet kubelet = new InstantKubelet(cluster.admin(), namespace);
    private final Scratch folder = new Scratch();
    private final Path logs = folder.resolve("data/kafka");
    private final Map<String, String> requestOfPod = new HashMap<>();
    private Standalone podpool;
    private int configs;

    public LogCuts() {
        configure();
        podpool = start();
    }

    private Standalone start() {
        var variables = Map.of(
                "KUBECONFIG", cluster.kubeconfig().toString(),
                "PODPOOL_CONFIG", folder.resolve("nodepool.yaml").toString(),
                "PODPOOL_HTTP_PORT", "0");
        var started = Standalone.start(new ServiceSettings(variables), folder.resolve("data"), 0);
        eventually().alias("ready").until(started::ready);
        return started;
    }

    /** Returns the label that only this config has. */
    private String configure() {
        String label = "config-" + ++configs;
        folder.write("nodepool.yaml", """
                labels: [{name: plain, min-ready: 1}]
                providers:
                - name: k8s
                  driver: openshiftpods
                  context: %s
                  max-pods: 10
                  pools:
                  - name: %s
                    labels:
                    - &plain {name: plain, image: localhost/none, scheduler-name: instant}
                    - {<<: *plain, name: %s}
                """.formatted(cluster.context(), namespace, label));
        return label;
    }

    /** The names of the logs' folders, such as {@code podpool.nodes-0}. */
    public List<String> logs() throws IOException {
        try (var all = Files.list(logs)) {
            return all.filter(Files::isDirectory)
                    .map(log -> log.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    /**
     * Serves some jobs, cuts the log, and throws if a guarantee is then broken.
     *
     * @param bytes 40 tears the last record, which is often a transaction's marker
     * @param rebooted whether the machine restarted too, so that the allocator's own copy of the store is not used
     */
    public void cut(String log, int bytes, boolean rebooted) throws IOException {
        String kept = getPod("plain");
        String released = getPod("plain");
        call("DELETE", "/v1/requests/" + requestOfPod.get(released), "");
        eventually().until(() -> !pods().containsValue(released));
        podpool.close();

        try (var segments = Files.list(logs.resolve(log))) {
            Path newest = segments.filter(file -> file.toString().endsWith(".log"))
                    .max(Path::compareTo)
                    .orElseThrow();
            try (var file = FileChannel.open(newest, StandardOpenOption.WRITE)) {
                file.truncate(Math.max(0, file.size() - bytes));
            }
        }
        // Without these the broker checks its logs, as it does after a crash.
        Files.deleteIfExists(logs.resolve(".kafka_cleanshutdown"));
        Files.deleteIfExists(logs.resolve("recovery-point-offset-checkpoint"));
        if (rebooted) {
            folder.delete("data/last-boot");
        }
        String newLabel = configure();
        podpool = start();

        eventually()
                .alias("a pod of the new config")
                .ignoreException(CompletionException.class)
                .until(() -> getPod(newLabel), pod -> true);
        getPod("plain");
        if (!pods().containsValue(kept)) {
            throw new IllegalStateException(kept + " was deleted while it was in use");
        }
        eventually().pollInterval(Duration.ofMillis(200)).until(this::tidyUp, List::isEmpty);
    }

    /** Returns the UID of the pod. */
    private String getPod(String label) {
        JsonNode status = call("POST", "/v1/requests?wait=60", "{\"labels\": [\"" + label + "\"]}");
        if (!status.path("state").asText().equals("fulfilled")) {
            throw new CompletionException("a request was not served: " + status, null);
        }
        String pod = status.at("/nodes/0/pod").asText();
        // A launch that is ordered again makes a new pod of the old name.
        String uid = cluster.admin()
                .pods()
                .inNamespace(namespace)
                .withName(pod)
                .require()
                .getMetadata()
                .getUid();
        if (requestOfPod.put(uid, status.path("id").asText()) != null) {
            throw new IllegalStateException(pod + " was handed out twice");
        }
        return uid;
    }

    /** Does what an operator would, and returns what is still left. */
    private List<String> tidyUp() {
        List<String> left = new ArrayList<>();
        for (JsonNode request : call("GET", "/v1/requests", "")) {
            left.add("request " + request);
            tryToDelete("/v1/requests/" + request.path("id").asText());
        }
        Map<String, String> unexplained = pods();
        for (JsonNode node : call("GET", "/v1/nodes", "")) {
            String pod = unexplained.remove(node.path("pod").asText());
            if (pod == null
                    || requestOfPod.containsKey(pod)
                    || !node.path("state").asText().equals("ready")) {
                left.add("node " + node);
            }
            if (node.path("state").asText().equals("stray")) {
                tryToDelete("/v1/nodes/" + node.path("id").asText());
            }
        }
        unexplained.keySet().forEach(pod -> left.add("pod " + pod + ", which has no record"));
        return left;
    }

    /** The UID of each pod, by its name. */
    private Map<String, String> pods() {
        return cluster.admin().pods().inNamespace(namespace).list().getItems().stream()
                .map(Pod::getMetadata)
                .collect(Collectors.toMap(ObjectMeta::getName, ObjectMeta::getUid));
    }

    /** It may have gone since it was listed. One that cannot be deleted is listed again. */
    private void tryToDelete(String path) {
        http().call("DELETE", path, "").handle((answer, refusal) -> path).join();
    }

    private JsonNode call(String method, String path, String body) {
        return Installation.get(http().call(method, path, body));
    }

    private HttpRequester http() {
        try {
            return new HttpRequester(
                    podpool.url(), Files.readString(podpool.adminTokenFile()).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        podpool.close();
        kubelet.close();
        folder.close();
    }
}
