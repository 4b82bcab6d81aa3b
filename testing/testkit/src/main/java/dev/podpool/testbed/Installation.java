package dev.podpool.testbed;

import static org.awaitility.Awaitility.await;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.Standalone;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.avro.specific.SpecificRecord;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/**
 * All of podpool in this JVM, with a namespace of its own in a real cluster. In its config, {@code $CONTEXT}, {@code
 * $NAMESPACE} and {@code $IMAGE} stand for those of the cluster.
 */
public final class Installation implements AutoCloseable {
    /** How long anything may take on a busy machine. */
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Cluster cluster;
    private final String namespace;
    private final Scratch folder = new Scratch();
    private final Standalone standalone;
    private final PodpoolClient client;
    private final Follower follower;
    private final Map<String, RequestStatus> statuses = new ConcurrentHashMap<>();
    private final Map<String, Node> nodes = new ConcurrentHashMap<>();
    private final AtomicLong configVersion = new AtomicLong();

    /** Starts on the shared cluster, and returns when the config is in force. */
    public static Installation start(String config) {
        Cluster cluster = Cluster.shared();
        return new Installation(cluster, cluster.newNamespace("podpool"), config, Map.of());
    }

    /** {@code settings} adds to, or replaces, the services' environment: {@code KUBECONFIG}, for example. */
    public Installation(Cluster cluster, String namespace, String config, Map<String, String> settings) {
        this.cluster = cluster;
        this.namespace = namespace;
        Map<String, String> environment = new HashMap<>();
        environment.put("KUBECONFIG", cluster.kubeconfig().toString());
        environment.put("PODPOOL_CONFIG", write(config).toString());
        environment.put("PODPOOL_HTTP_PORT", "0");
        environment.putAll(settings);
        standalone = Standalone.start(new ServiceSettings(environment), folder.resolve("data"), 0);
        follower = Follower.fromStart(kafka(), this::note, Topic.REQUEST_STATUS, Topic.NODES, Topic.CONFIG);
        client = new PodpoolClient(kafka());
        eventually().until(standalone::ready);
    }

    /** Starts a bounded wait. */
    public static ConditionFactory eventually() {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .dontCatchUncaughtExceptions();
    }

    /** Joins a future within {@link #PATIENCE}. */
    public static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    private Path write(String config) {
        return folder.write(
                "nodepool.yaml",
                config.replace("$CONTEXT", cluster.context())
                        .replace("$NAMESPACE", namespace)
                        .replace("$IMAGE", cluster.image()));
    }

    /** Saves another config over the file, and returns when it is in force. */
    public void reconfigure(String config) {
        get(follower.catchUp());
        long before = configVersion.get();
        write(config);
        eventually().until(() -> configVersion.get() > before);
    }

    private void note(Topic topic, String key, @Nullable SpecificRecord event) {
        if (event instanceof RequestStatus status) {
            statuses.put(key, status);
        } else if (event instanceof Node node) {
            nodes.put(key, node);
        } else if (event instanceof ConfigInForce config) {
            configVersion.set(config.getVersion());
        }
    }

    /** Requests nodes and returns the outcome, whichever it is. */
    public RequestStatus request(String... labels) {
        return get(client.request(PodpoolClient.nodes(labels).build()));
    }

    /** Waits until a request's published status is in this state. */
    public RequestStatus awaitState(String id, RequestState state) {
        return eventually()
                .alias("request " + id + " " + state)
                .until(() -> Optional.ofNullable(statuses.get(id)), status -> status.map(RequestStatus::getState)
                        .equals(Optional.of(state)))
                .orElseThrow();
    }

    /** The latest record of every node, deleted ones too. */
    public List<Node> nodes() {
        return nodes.values().stream().sorted(Comparator.comparing(Node::getId)).toList();
    }

    /** The pod as the API server has it now, or null if it is gone. */
    public @Nullable Pod pod(GrantedNode node) {
        return cluster.admin()
                .pods()
                .inNamespace(node.getNamespace())
                .withName(node.getPod())
                .get();
    }

    public String exec(GrantedNode node, String script) {
        return cluster.exec(node.getNamespace(), Objects.requireNonNull(node.getPod()), "sh", "-c", script);
    }

    public String namespace() {
        return namespace;
    }

    public PodpoolClient client() {
        return client;
    }

    public String adminToken() {
        try {
            return Files.readString(standalone().adminTokenFile()).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Kafka kafka() {
        return standalone.kafka();
    }

    /** For the HTTP API's address and the admin token. */
    public Standalone standalone() {
        return standalone;
    }

    /** Stops podpool, and deletes the pods left in its namespace so that they do not crowd the cluster. */
    @Override
    public void close() {
        client.close();
        follower.close();
        standalone.close();
        cluster.admin().pods().inNamespace(namespace).delete();
        folder.close();
    }
}
