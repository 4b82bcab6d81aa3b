package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.kafka.Kafka;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.HttpRequester;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.TlsZooKeeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** podpool as real processes, with a cluster and a ZooKeeper of its own, so that any of them can be broken. */
public abstract class Deployment implements AutoCloseable {
    final int maxPods;
    final Scratch folder = new Scratch();
    final Path logs;
    final Cluster cluster;
    final String namespace;
    final TlsZooKeeper zooKeeper = TlsZooKeeper.start();
    private final InstantKubelet kubelet;
    private int configs;

    /** @param clusterOptions those of {@code dev/cluster up} */
    Deployment(int maxPods, String... clusterOptions) throws IOException {
        this.maxPods = maxPods;
        logs = Files.createTempDirectory(
                Files.createDirectories(Programs.home().resolve("testing/system-tests/target")), "deployment-");
        cluster = Cluster.start(clusterOptions);
        namespace = cluster.newNamespace("faults");
        kubelet = new InstantKubelet(cluster.admin(), namespace);
        Programs.prepare();
    }

    public abstract Kafka kafka();

    /** Every process of podpool's. */
    public abstract Stream<Replica> replicas();

    /** Those that serve the HTTP API. */
    abstract List<Replica> frontDoors();

    /** Strikes, and returns what undoes the fault, where podpool must first get on without that. */
    abstract Runnable inject(Fault fault, Random random, Load load, Auditor auditor) throws IOException;

    final Map<String, String> commonSettings() {
        return Map.of(
                "PODPOOL_CONFIG", configure(2).toString(),
                "PODPOOL_SECRETS_DIR", folder.resolve("secrets").toString(),
                "KUBECONFIG", cluster.kubeconfig().toString());
    }

    final Path configure(int minReady) {
        return folder.write(
                "nodepool.yaml",
                zooKeeper.yaml("")
                        + """
                labels: [{name: plain, min-ready: %d}]
                providers:
                - name: k8s
                  driver: openshiftpods
                  context: %s
                  max-pods: %d
                  pools:
                  - name: %s
                    node-attributes: {config: "%d"}
                    labels:
                    - &plain {name: plain, image: localhost/none, scheduler-name: instant}
                    - {<<: *plain, name: volume, volume-claims: [{name: work, mount-path: /work, size: 1Gi}]}
                    - {name: real, image: %s}
                """.formatted(minReady, cluster.context(), maxPods, namespace, ++configs, cluster.image()));
    }

    final String adminToken() {
        try {
            return Files.readString(folder.resolve("secrets/admin-token")).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final List<URI> urls() {
        return frontDoors().stream()
                .map(replica -> URI.create("http://127.0.0.1:" + replica.port()))
                .toList();
    }

    final List<HttpRequester> httpClients() {
        return urls().stream().map(url -> new HttpRequester(url, adminToken())).toList();
    }

    /** Nothing starts a service that gave up, so one that exits fails the run. */
    void awaitWhole() {
        replicas().forEach(replica -> eventually()
                .pollInterval(Duration.ofMillis(200))
                .failFast(
                        replica.name() + " has exited", () -> !replica.process().alive())
                .alias(replica.name() + " ready")
                .until(replica::ready));
    }

    static <T> T any(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }

    @Override
    public void close() {
        replicas().forEach(replica -> replica.process().close());
        zooKeeper.close();
        kubelet.close();
        cluster.close();
        folder.close();
    }
}
