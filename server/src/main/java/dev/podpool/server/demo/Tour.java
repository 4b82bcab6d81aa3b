package dev.podpool.server.demo;

import static java.util.Objects.requireNonNull;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Asks for three pods where two are allowed, uses one, and shows the third served when the first is released. */
final class Tour {
    private static final List<String> JOBS = List.of("job-1", "job-2", "job-3");
    private static final int PATIENCE_MINUTES = 5;

    private final long began = System.nanoTime();
    private final PrintWriter out;

    Tour(PrintWriter out) {
        this.out = out;
    }

    void run(Kafka kafka, KubernetesClient cluster, String namespace) {
        var pods = cluster.pods().inNamespace(namespace);
        var mostPods = new AtomicInteger();
        // The condition is tested at each change, and is never met.
        var counting = pods.informOnCondition(now -> mostPods.accumulateAndGet(now.size(), Math::max) < 0);
        try (var client = new PodpoolClient(kafka)) {
            say("Sending 3 requests as Avro events to " + kafka.name(Topic.REQUESTS));
            long asked = System.nanoTime();
            var outcomes = JOBS.stream()
                    .map(job -> client.request(
                            PodpoolClient.nodes("builder").setId(job).build()))
                    .toList();
            GrantedNode first = served(outcomes.get(0), asked, "its request");
            served(outcomes.get(1), asked, "its request");
            say("job-3 is "
                    + requireNonNull(await(client.explain("job-3")).getStatus()).getReason());
            use(first, cluster);

            say("Releasing job-1");
            long released = System.nanoTime();
            await(client.release("job-1"));
            served(outcomes.get(2), released, "that release");

            say("Releasing job-2 and job-3");
            JOBS.forEach(job -> await(client.release(job)));
            await(pods.informOnCondition(List::isEmpty));
            await(cluster.persistentVolumeClaims().inNamespace(namespace).informOnCondition(List::isEmpty));
            say("All pods and volumes are gone. The API server never had more than " + mostPods + " pods");
        } finally {
            counting.cancel(true);
        }
    }

    private void use(GrantedNode node, KubernetesClient cluster) {
        String script = "echo hello from $(hostname) > /work/greeting && cat /work/greeting";
        say("Running in job-1's pod: " + script);
        var output = new ByteArrayOutputStream();
        try (var session = cluster.pods()
                .inNamespace(node.getNamespace())
                .withName(node.getPod())
                .writingOutput(output)
                .writingError(output)
                .exec("sh", "-c", script)) {
            await(session.exitCode());
        }
        say("  " + output.toString(StandardCharsets.UTF_8).strip());
        var claim = cluster.persistentVolumeClaims()
                .inNamespace(node.getNamespace())
                .withName(node.getPod() + "-work")
                .require()
                .getSpec();
        say("  /work is persistent volume " + claim.getVolumeName() + ", of class " + claim.getStorageClassName());
    }

    private GrantedNode served(CompletableFuture<RequestStatus> outcome, long since, String what) {
        RequestStatus status = await(outcome);
        if (status.getState() != RequestState.FULFILLED) {
            throw new IllegalStateException(status.getId() + " failed: " + status.getReason());
        }
        GrantedNode node = status.getNodes().get(0);
        say("%s has pod %s, %s s after %s".formatted(status.getId(), node.getPod(), secondsSince(since), what));
        return node;
    }

    private static <T> T await(CompletableFuture<T> step) {
        CompletableFuture.delayedExecutor(PATIENCE_MINUTES, TimeUnit.MINUTES)
                .execute(() -> step.completeExceptionally(new IllegalStateException(
                        "the demo's last step did not end in " + PATIENCE_MINUTES + " minutes")));
        return step.join();
    }

    void say(String line) {
        out.printf("[%5s s] %s%n", secondsSince(began), line);
    }

    private static String secondsSince(long nanos) {
        return String.format(Locale.ROOT, "%.1f", (System.nanoTime() - nanos) / 1e9);
    }
}
