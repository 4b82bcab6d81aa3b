package dev.podpool.bench;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;

import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Requester;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code standalone} costs to start, to idle and to ask, and how many calls it makes to the API server. */
final class Footprint {
    private static final int NODES = 5000;

    private Footprint() {}

    static void run(Cluster cluster, int repeats) throws IOException, GeneralSecurityException {
        Map<String, Samples> figures = new LinkedHashMap<>();
        BiConsumer<String, Double> note = (name, value) ->
                figures.computeIfAbsent(name, key -> new Samples()).add(value);
        for (int i = 0; i < repeats; i++) {
            try (var subject = new Subject(cluster, false);
                    Requester door = subject.open("http")) {
                note.accept("Seconds until `standalone` is ready", subject.secondsToReady);
                long began = System.nanoTime();
                Requester.Grant first = get(door.request("instant"));
                note.accept("The first request, ms", Samples.millisSince(began));
                get(first.release().get());
                if (i == repeats - 1) {
                    underLoad(cluster, subject, door, note);
                }
            }
        }
        System.out.println("| Measure | Figure |\n|---|---|");
        figures.forEach((name, samples) -> System.out.printf("| %s | %s |%n", name, samples.withSpread()));
    }

    private static void underLoad(Cluster cluster, Subject subject, Requester door, BiConsumer<String, Double> note)
            throws IOException {
        Scenario burst = Scenario.named("burst");
        subject.prepare(burst);
        Map<String, Double> before = podCalls(cluster);
        burst.run(door, new Samples());
        subject.prepare(burst);
        note.accept("Resident MB after a burst of 500", (double) subject.residentMegabytes());
        podCalls(cluster)
                .forEach((verb, count) -> note.accept(
                        "`" + verb + "` calls on pods, per node",
                        (count - before.getOrDefault(verb, 0.0)) / burst.jobs()));

        for (int i = 0; i < 6; i++) {
            double cpu = subject.cpuSeconds();
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(20));
            note.accept("Idle, percent of a core", 5 * (subject.cpuSeconds() - cpu));
        }

        time("`podpool list`, seconds", subject, note, "list");
        var version = new AtomicLong();
        try (var follower =
                Follower.fromNow(subject.kafka, (topic, key, event) -> version.incrementAndGet(), Topic.CONFIG)) {
            Path config = subject.configure(Map.of(), 1000);
            long saved = System.nanoTime();
            eventually().until(() -> version.get() > 0);
            note.accept("1,000 labels, seconds from saving to in force", Samples.millisSince(saved) / 1000);
            time(
                    "`podpool config-validate` of 1,000 labels, seconds",
                    subject,
                    note,
                    "config-validate",
                    "-c",
                    config.toString());
        }
        for (int batch = 0; batch < NODES / 500; batch++) {
            Stream.generate(() -> door.request("instant")).limit(500).toList().forEach(grant -> get(grant));
        }
        time("`podpool list` of 5,000 nodes, seconds", subject, note, "list");
        note.accept("Resident MB with 5,000 nodes", (double) subject.residentMegabytes());
    }

    /** The first run is left out: it makes the class-data archive that later ones start from. */
    private static void time(String name, Subject subject, BiConsumer<String, Double> note, String... command)
            throws IOException {
        subject.time(command);
        for (int i = 0; i < 5; i++) {
            note.accept(name, subject.time(command));
        }
    }

    /** By verb, as the API server counts them, without the status updates that stand for the kubelet's. */
    private static Map<String, Double> podCalls(Cluster cluster) {
        return cluster.admin()
                .raw("/metrics")
                .lines()
                .filter(line -> line.startsWith("apiserver_request_total{")
                        && line.contains("resource=\"pods\"")
                        && line.contains("subresource=\"\"")
                        && !line.contains("WATCH"))
                .collect(Collectors.groupingBy(
                        line -> line.replaceFirst(".*verb=\"(\\w+)\".*", "$1"),
                        TreeMap::new,
                        Collectors.summingDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))));
    }
}
