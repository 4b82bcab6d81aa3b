package dev.podpool.demo;

import static dev.podpool.testbed.Installation.get;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import dev.podpool.runtime.Daemon;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Asks for three pods where two are allowed, uses one, and shows the third served when the first is released. */
public final class Demo {
    private static final String USAGE = "Usage: podpool demo [--context NAME]\n"
            + "Runs on a throw-away cluster, or with --context in a new namespace of your own.";

    private static final String CONFIG = """
            providers:
              - name: demo
                driver: openshiftpods
                context: "$CONTEXT"
                max-pods: 2
                pools:
                  - name: $NAMESPACE
                    labels:
                      - name: builder
                        image: $IMAGE
                        volume-claims:
                          - {name: work, mount-path: /work, size: 1Gi}
            """;

    private final long began = System.nanoTime();

    private Demo() {}

    public static void main(String[] args) {
        System.getProperties().putIfAbsent("PODPOOL_LOG_LEVEL", "WARN");
        System.getProperties().putIfAbsent("PODPOOL_LIBRARY_LOG_LEVEL", "ERROR");
        Daemon.configureLogging();
        String given = String.join("=", args);
        if (!given.isEmpty() && !given.matches("--context=.+")) {
            System.err.println(USAGE);
            System.exit(given.matches("-h|--help") ? 0 : 2);
        }
        try {
            new Demo().run(given.replaceFirst("--context=", ""));
            System.exit(0);
        } catch (RuntimeException e) {
            System.err.println("The demo failed: " + e.getMessage());
            System.exit(1);
        }
    }

    private void run(String context) {
        say("Getting a Kubernetes cluster (the first time, this fetches its parts)");
        try (Cluster cluster = context.isEmpty() ? Cluster.obtain() : Cluster.ofContext(context)) {
            String namespace = cluster.newNamespace("podpool-demo");
            say("Starting Kafka and the three services, with max-pods: 2 in namespace " + namespace);
            try (var podpool = new Installation(cluster, namespace, CONFIG, Map.of());
                    var auditor = new Auditor(podpool.kafka(), cluster.admin(), namespace, 2)) {
                List<String> jobs = story(cluster, podpool);
                List<String> violations = auditor.verdict(jobs);
                if (!violations.isEmpty()) {
                    throw new IllegalStateException(String.join("; ", violations));
                }
                say("All pods and volumes are gone. The API server never had more than " + auditor.mostPods()
                        + " pods");
            }
        }
        say("Removed everything that the demo made");
    }

    private List<String> story(Cluster cluster, Installation podpool) {
        List<String> jobs = List.of("job-1", "job-2", "job-3");
        say("Sending 3 requests as Avro events to " + podpool.kafka().name(Topic.REQUESTS));
        long asked = System.nanoTime();
        var outcomes = jobs.stream()
                .map(job -> podpool.client()
                        .request(PodpoolClient.nodes("builder").setId(job).build()))
                .toList();
        say("job-3 is " + podpool.awaitState("job-3", RequestState.WAITING).getReason());
        GrantedNode first = served(outcomes.get(0), asked, "its request");
        served(outcomes.get(1), asked, "its request");

        String script = "echo hello from $(hostname) > /work/greeting && cat /work/greeting";
        say("Running in job-1's pod: " + script);
        say("  " + podpool.exec(first, script).strip());
        var claim = cluster.admin()
                .persistentVolumeClaims()
                .inNamespace(first.getNamespace())
                .withName(first.getPod() + "-work")
                .require()
                .getSpec();
        say("  /work is persistent volume " + claim.getVolumeName() + ", of class " + claim.getStorageClassName());

        say("Releasing job-1");
        long released = System.nanoTime();
        get(podpool.client().release("job-1"));
        served(outcomes.get(2), released, "that release");
        say("Releasing job-2 and job-3");
        jobs.forEach(job -> get(podpool.client().release(job)));
        return jobs;
    }

    private GrantedNode served(CompletableFuture<RequestStatus> outcome, long since, String what) {
        RequestStatus status = get(outcome);
        if (status.getState() != RequestState.FULFILLED) {
            throw new IllegalStateException(status.getId() + " failed: " + status.getReason());
        }
        GrantedNode node = status.getNodes().get(0);
        say("%s has pod %s, %s s after %s".formatted(status.getId(), node.getPod(), secondsSince(since), what));
        return node;
    }

    private void say(String line) {
        System.out.printf("[%5s s] %s%n", secondsSince(began), line);
    }

    private static String secondsSince(long nanos) {
        return String.format(Locale.ROOT, "%.1f", (System.nanoTime() - nanos) / 1e9);
    }
}
