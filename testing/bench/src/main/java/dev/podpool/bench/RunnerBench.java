package dev.podpool.bench;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.events.NodeState;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.fleet.RunnerFleet;
import dev.podpool.runners.fleet.RunnerFleet.FleetEdges;
import dev.podpool.runners.fleet.RunnerMetrics;
import dev.podpool.runners.fleet.RunnerNames;
import dev.podpool.runners.github.GitHubActions;
import dev.podpool.runtime.Loop;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.ci.GitHubStandIn;
import dev.podpool.testbed.ci.PoolInMemory;
import dev.podpool.testbed.ci.PortForPods;
import dev.podpool.testbed.ci.RunnerImage;
import dev.podpool.testbed.ci.StandInJobs.StandInJob;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The runner door, against the GitHub stand-in. */
final class RunnerBench {
    private static final int WARM_UP = 10;
    private static final int RUNNING_JOBS = 1_000;
    private static final Duration QUIET = Duration.ofSeconds(10);

    private RunnerBench() {}

    /** From the message that assigns a job until the runner in a warm pod calls for it. */
    static void warm(int repeats) {
        withRealPods(1, (podpool, github) -> {
            var millis = new Samples();
            for (int i = 0; i < WARM_UP + 10 * repeats; i++) {
                awaitOnly(podpool, NodeState.READY, 1);
                StandInJob job = github.jobs.queue("small", "true");
                eventually().until(job::state, "succeeded"::equals);
                if (i >= WARM_UP) {
                    millis.add(job.millisToStart());
                }
            }
            System.out.println("Milliseconds from a job's assignment until its runner has it: " + millis.withSpread());
        });
    }

    /** A matrix on cold pods, beside the same number of plain requests, which show the cluster's own rate. */
    static void matrix(int jobs) {
        withRealPods(0, (podpool, github) -> {
            long began = System.nanoTime();
            String plain = podpool.request(
                            Stream.generate(() -> "small").limit(jobs).toArray(String[]::new))
                    .getId();
            double podsAlone = Samples.millisSince(began) / 1000;
            Installation.get(podpool.client().release(plain));
            awaitOnly(podpool, NodeState.READY, 0);

            began = System.nanoTime();
            List<StandInJob> matrix = queue(github, jobs, "sleep 3600");
            System.out.printf(
                    "Seconds until %d pods are ready: %.1f. Until as many jobs run: %.1f%n",
                    jobs, podsAlone, Samples.millisSince(began) / 1000);
            matrix.forEach(job -> github.jobs.complete(job, "canceled"));
            awaitOnly(podpool, NodeState.READY, 0);
        });
    }

    /** One machine cannot run this many pods, so the pool is in memory, and the exec streams are left out. */
    static void running() throws InterruptedException {
        var loop = new Loop("door");
        try (var github = new GitHubStandIn();
                var folder = new Scratch()) {
            var pool = new PoolInMemory(github.jobs);
            String token = folder.write("token", GitHubStandIn.TOKEN).toString();
            var connection = new CiConnection(
                    "github",
                    github.url(),
                    "acme",
                    "",
                    token,
                    null,
                    null,
                    "default",
                    null,
                    "default",
                    200,
                    0,
                    List.of(new OfferedLabel("small", 0, RUNNING_JOBS)));
            var edges =
                    new FleetEdges(new GitHubActions(connection, CiHttp.patient(connection)), pool, pool::send, "key");
            var fleet = new RunnerFleet(
                    connection,
                    RunnerNames.of("bench", connection),
                    edges,
                    new RunnerMetrics(new SimpleMeterRegistry()),
                    loop);
            loop.execute(() -> fleet.start(pool.follow(status -> loop.execute(() -> fleet.status(status)))));
            loop.every(Duration.ofMillis(500), fleet::planSoon);
            eventually().until(() -> github.hasSession("small"));
            long before = heapBytes();
            queue(github, RUNNING_JOBS, "");
            Thread.sleep(QUIET.toMillis());
            github.calls.clear();
            Thread.sleep(QUIET.toMillis());
            System.out.printf(
                    "%d running jobs: %.1f MB of heap with the stand-ins', and %d calls to GitHub in %d s%n",
                    RUNNING_JOBS, (heapBytes() - before) / 1e6, github.calls.size(), QUIET.toSeconds());
            loop.stop(fleet::close);
        }
    }

    private static long heapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static List<StandInJob> queue(GitHubStandIn github, int count, String script) {
        List<StandInJob> jobs = Stream.generate(() -> github.jobs.queue("small", script))
                .limit(count)
                .toList();
        eventually().atMost(Duration.ofMinutes(10)).until(() -> jobs.stream()
                .allMatch(job -> job.state().equals("running")));
        return jobs;
    }

    private static void awaitOnly(Installation podpool, NodeState state, int count) {
        eventually().until(() -> podpool.nodes().stream()
                .map(node -> node.getState())
                .filter(now -> now != NodeState.DELETED)
                .toList()
                .equals(Collections.nCopies(count, state)));
    }

    private static void withRealPods(int warm, BiConsumer<Installation, GitHubStandIn> measure) {
        RunnerImage.load(Cluster.shared());
        try (var github = new GitHubStandIn();
                var forPods = new PortForPods(Cluster.shared(), github.port());
                var folder = new Scratch();
                var podpool = Installation.start("""
                        labels: [{name: small, min-ready: %d}]
                        providers:
                          - name: k8s
                            driver: openshiftpods
                            context: $CONTEXT
                            pools: [{name: $NAMESPACE, labels: [{name: small, image: "%s", image-pull: Never, env: [{name: STAND_IN_URL, value: "%s"}]}]}]
                        runners: [{system: github, url: "%s", scope: acme, secret-file: "%s", labels: [small]}]
                        """.formatted(
                                warm,
                                RunnerImage.NAME,
                                forPods.url(),
                                github.url(),
                                folder.write("token", GitHubStandIn.TOKEN)))) {
            eventually().until(() -> github.hasSession("small"));
            measure.accept(podpool, github);
        }
    }
}
