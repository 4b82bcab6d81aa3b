package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.kafka.Kafka;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Two of each service and three brokers, each a process, on a real API server with instant pods. */
public final class Deployment implements AutoCloseable {
    private final int maxPods;
    final Scratch folder = new Scratch();
    final Cluster cluster = Cluster.start("--control-plane-only");
    final String namespace = cluster.newNamespace("faults");
    private final InstantKubelet kubelet = new InstantKubelet(cluster.admin(), namespace);
    final Brokers brokers;
    final List<Replica> allocators;
    final List<Replica> launchers;
    final List<Replica> reconcilers;
    private int configs;

    public Deployment(int maxPods) throws IOException {
        this.maxPods = maxPods;
        Path logs = Files.createDirectories(
                Programs.home().resolve("testing/system-tests/target/deployment-" + System.currentTimeMillis()));
        Programs.prepare();
        brokers = new Brokers(folder, logs);
        Map<String, String> settings = Map.of(
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS", brokers.addresses(),
                "PODPOOL_CONFIG", configure(2).toString(),
                "PODPOOL_SECRETS_DIR", folder.resolve("secrets").toString(),
                "KUBECONFIG", cluster.kubeconfig().toString());
        brokers.awaitWhole();
        Function<String, List<Replica>> two = service -> Stream.of(1, 2)
                .map(number -> Replica.start(service, number, settings, folder, logs))
                .toList();
        allocators = two.apply("request-service");
        launchers = two.apply("launcher-service");
        reconcilers = two.apply("reconciler-service");
        awaitWhole();
    }

    public Kafka kafka() {
        return Kafka.at(brokers.addresses());
    }

    Path configure(int minReady) {
        return folder.write("nodepool.yaml", """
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
                """.formatted(minReady, cluster.context(), maxPods, namespace, ++configs));
    }

    /** Nothing starts a service that gave up, so one that exits fails the run. */
    void awaitWhole() {
        brokers.awaitWhole();
        replicas().forEach(replica -> eventually()
                .pollInterval(Duration.ofMillis(200))
                .failFast(
                        replica.name() + " has exited", () -> !replica.process().alive())
                .alias(replica.name() + " ready")
                .until(replica::ready));
    }

    public Stream<Replica> replicas() {
        return Stream.of(allocators, launchers, reconcilers).flatMap(List::stream);
    }

    @Override
    public void close() {
        replicas().forEach(replica -> replica.process().close());
        brokers.close();
        kubelet.close();
        cluster.close();
        folder.close();
    }
}
