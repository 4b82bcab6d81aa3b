package dev.podpool.bench;

import dev.podpool.testbed.Requester;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A load of jobs, each of which asks for one node.
 *
 * @param label names the kind of pod, and the pool, in {@link Subject}'s config
 * @param parallel jobs under way at once
 * @param pauseMillis the mean pause before each request; with {@code Figure.P99_MS}, the time between requests
 * @param workMillis how long a job uses its node; -1 keeps all nodes until the last job is served
 * @param limit the pool's {@code max-pods}, or 0
 */
record Scenario(
        String name, String label, int jobs, int parallel, int pauseMillis, int workMillis, int limit, Figure figure) {
    enum Figure {
        MEDIAN_MS("ms median"),
        P99_MS("ms p99"),
        PER_SECOND("a second"),
        SECONDS("s");

        final String unit;

        Figure(String unit) {
            this.unit = unit;
        }
    }

    static final List<Scenario> ALL = List.of(
            new Scenario("warm", "warm", 21, 1, 1000, 0, 0, Figure.MEDIAN_MS),
            new Scenario("cold-instant", "instant", 15, 1, 700, 0, 0, Figure.MEDIAN_MS),
            new Scenario("cold-real", "real", 15, 1, 700, 0, 0, Figure.MEDIAN_MS),
            new Scenario("burst", "instant", 500, 500, 0, -1, 0, Figure.PER_SECOND),
            new Scenario("full-instant", "ten", 60, 60, 0, 1000, 10, Figure.SECONDS),
            new Scenario("full-real", "five", 20, 20, 0, 5000, 5, Figure.SECONDS),
            new Scenario("steady", "warm-instant", 900, 900, 22, 0, 0, Figure.P99_MS),
            new Scenario("big-burst", "instant", 5000, 5000, 0, -1, 0, Figure.PER_SECOND));

    static Scenario named(String name) {
        return ALL.stream()
                .filter(scenario -> scenario.name.equals(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("there is no benchmark named " + name));
    }

    /** A bare client has no warm nodes and no limits. */
    boolean hasFloor() {
        return limit == 0 && !label.startsWith("warm");
    }

    /** Runs the jobs, adds each one's wait to {@code waits}, and returns the figure. Throws if a request is lost. */
    double run(Requester door, Samples waits) {
        var mine = new Samples();
        Queue<Requester.Grant> kept = new ConcurrentLinkedQueue<>();
        Set<String> handedOut = ConcurrentHashMap.newKeySet();
        Supplier<CompletableFuture<?>> job = () -> {
            long asked = System.nanoTime();
            return door.request(label).thenCompose(grant -> {
                double wait = Samples.millisSince(asked);
                mine.add(wait);
                waits.add(wait);
                if (!handedOut.add(grant.node())) {
                    throw new IllegalStateException(grant.node() + " was handed out twice");
                }
                return workMillis < 0
                        ? CompletableFuture.completedFuture(kept.add(grant))
                        : after(workMillis, grant.release()).thenApply(released -> true);
            });
        };
        var random = new Random(1);
        List<CompletableFuture<?>> lanes = new ArrayList<>();
        long began = System.nanoTime();
        for (int i = 0; i < jobs; i++) {
            int pause = figure == Figure.P99_MS ? i * pauseMillis : random.nextInt(2 * pauseMillis + 1);
            if (i < parallel) {
                lanes.add(pause == 0 ? job.get() : after(pause, job));
            } else {
                lanes.set(i % parallel, lanes.get(i % parallel).thenCompose(done -> after(pause, job)));
            }
        }
        join(lanes);
        double seconds = Samples.millisSince(began) / 1000;
        join(kept.stream()
                .<CompletableFuture<?>>map(grant -> grant.release().get())
                .toList());
        return switch (figure) {
            case MEDIAN_MS -> mine.median();
            case P99_MS -> mine.percentile(99);
            case PER_SECOND -> jobs / seconds;
            case SECONDS -> seconds;
        };
    }

    private static CompletableFuture<?> after(int millis, Supplier<CompletableFuture<?>> next) {
        return new CompletableFuture<Integer>()
                .completeOnTimeout(millis, millis, TimeUnit.MILLISECONDS)
                .thenCompose(due -> next.get());
    }

    private static void join(List<CompletableFuture<?>> futures) {
        CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new))
                .orTimeout(10, TimeUnit.MINUTES)
                .join();
    }
}
