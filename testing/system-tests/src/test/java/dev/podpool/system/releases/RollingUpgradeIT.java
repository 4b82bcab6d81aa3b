package dev.podpool.system.releases;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.InputRejected;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Today's services beside those of a {@link LaterRelease}, under load from today's clients. */
class RollingUpgradeIT {
    private static final int MAX_PODS = 6;
    private static final int CLIENTS = 4;
    private static final int JOBS_PER_STEP = 8;

    private final Cluster cluster = Cluster.shared();
    private final String namespace = cluster.newNamespace("rolling");
    private final Map<String, AutoCloseable> replicas = new HashMap<>();
    private final Set<String> ids = ConcurrentHashMap.newKeySet();
    private final AtomicInteger served = new AtomicInteger();
    private final List<CompletableFuture<Void>> jobs = new ArrayList<>();
    private volatile boolean stopping;

    @AutoClose
    final InstantKubelet kubelet = new InstantKubelet(cluster.admin(), namespace);

    private final Scratch folder = new Scratch();
    private final EmbeddedBroker broker = new EmbeddedBroker(folder.resolve("kafka"), 0);
    private final Kafka kafka = Kafka.at(broker.address());

    @AfterEach
    void stop() throws Exception {
        stopping = true;
        for (AutoCloseable replica : replicas.values()) {
            replica.close();
        }
        broker.close();
        folder.close();
    }

    @Test
    void anUpgradeRollsForwardAndBackWithEveryGuaranteeKept() throws Exception {
        var later = new Build(LaterRelease.build(folder.resolve("later")));
        configure(1);
        var today = new Build();
        for (String replica : List.of("requestService-1", "requestService-2", "launcher-1", "reconciler-1")) {
            replace(replica, today);
        }
        List<InputRejected> rejected = new CopyOnWriteArrayList<>();
        try (var auditor = new Auditor(kafka, cluster.admin(), namespace, MAX_PODS);
                var client = new PodpoolClient(kafka);
                var rejections = Follower.fromStart(
                        kafka, (topic, key, event) -> rejected.add((InputRejected) event), Topic.REJECTED)) {
            for (int i = 0; i < CLIENTS; i++) {
                jobs.add(CompletableFuture.runAsync(() -> work(client, auditor), task -> new Thread(task).start()));
            }
            try (var longJob = later.run("laterClient", variables("client"))) {
                roll(later, "launcher-1", "requestService-1", "requestService-2", "reconciler-1");
                assertThat(pythonExample()).startsWith("plain: pod ");
                configure(0);
                roll(new Build(), "requestService-1", "requestService-2", "reconciler-1", "launcher-1");
            }
            stopping = true;
            jobs.forEach(Installation::get);

            assertThat(auditor.verdict(ids)).isEmpty();
            get(rejections.catchUp());
            assertThat(rejected)
                    .as("the later client's first command, which came before its schema")
                    .singleElement()
                    .satisfies(first -> assertThat(first.getCause()).startsWith(Events.UNKNOWN_SCHEMA));
        }
    }

    private void roll(Build build, String... order) throws Exception {
        for (String replica : order) {
            replace(replica, build);
            int due = served.get() + JOBS_PER_STEP;
            eventually()
                    .failFast(() -> jobs.forEach(job -> job.getNow(null)))
                    .alias("jobs after " + replica)
                    .until(() -> served.get() >= due);
        }
    }

    private void replace(String replica, Build build) throws Exception {
        AutoCloseable before = replicas.remove(replica);
        if (before != null) {
            before.close();
        }
        replicas.put(replica, build.run(replica.split("-")[0], variables(replica)));
    }

    private Map<String, String> variables(String replica) {
        return Map.of(
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS", broker.address(),
                "PODPOOL_CONFIG", folder.resolve("nodepool.yaml").toString(),
                "PODPOOL_SECRETS_DIR", folder.resolve("secrets").toString(),
                "PODPOOL_STATE_DIR", folder.resolve(replica).toString(),
                "PODPOOL_INSTANCE_ID", replica,
                "PODPOOL_HTTP_PORT", "0",
                "KUBECONFIG", cluster.kubeconfig().toString());
    }

    private void configure(int minReady) {
        folder.write("nodepool.yaml", """
                labels: [{name: plain, min-ready: %d}]
                providers:
                - {name: k8s, driver: openshiftpods, context: %s, max-pods: %d,
                   pools: [{name: %s, labels: [{name: plain, image: localhost/none, scheduler-name: instant}]}]}
                """.formatted(minReady, cluster.context(), MAX_PODS, namespace));
    }

    private void work(PodpoolClient client, Auditor auditor) {
        while (!stopping) {
            NodesRequested request = PodpoolClient.nodes("plain").build();
            ids.add(request.getId());
            RequestStatus status = untilAnswered(() -> client.request(request));
            assertThat(status.getState()).isEqualTo(RequestState.FULFILLED);
            auditor.jobBegins(request.getId(), status.getNodes().get(0).getPod());
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            auditor.jobEnds(status);
            untilAnswered(() -> client.release(request.getId()));
            served.incrementAndGet();
        }
    }

    private static RequestStatus untilAnswered(Supplier<CompletableFuture<RequestStatus>> command) {
        return eventually().pollInSameThread().ignoreExceptions().until(() -> get(command.get()), status -> true);
    }

    private String pythonExample() {
        return Programs.run(Programs.withTools(
                List.of("producers"),
                "env",
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS=" + broker.address(),
                "/usr/bin/python3",
                Programs.home().resolve("examples/producers/producer.py").toString(),
                "plain"));
    }
}
