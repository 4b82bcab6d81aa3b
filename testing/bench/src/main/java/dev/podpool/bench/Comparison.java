package dev.podpool.bench;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;

import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Requester;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs scenarios through each door, beside the floor and a running Nodepool, and prints a row for each. The doors take
 * turns within a scenario, since a shared machine's speed drifts over minutes.
 */
record Comparison(
        Cluster cluster,
        int repeats,
        List<String> doors,
        @Nullable Requester nodepool) {
    private static final Scenario BURST = Scenario.named("burst");

    private record Row(Samples figures, Samples waits, Samples cpu) {
        Row() {
            this(new Samples(), new Samples(), new Samples());
        }
    }

    void run(List<Scenario> scenarios) throws IOException, GeneralSecurityException {
        System.out.println(
                "| Scenario | Through | Figure | Median wait, ms | p99 wait, ms | podpool's CPU, s | Resident MB |");
        System.out.println("|---|---|---|---|---|---|---|");
        try (var subject = new Subject(cluster, doors.contains("zuul"))) {
            // A service is past its JVM's warm-up within minutes. The footprint benchmark times a cold one.
            for (String name : doors) {
                for (int i = 0; i < 2; i++) {
                    measure(BURST, name, subject, new Row());
                }
            }
            for (Scenario scenario : scenarios) {
                compare(scenario, subject).forEach((name, row) -> print(scenario, name, row, subject));
            }
        }
    }

    private Map<String, Row> compare(Scenario scenario, Subject subject) throws IOException, GeneralSecurityException {
        Map<String, Row> rows = new LinkedHashMap<>();
        for (int i = 0; i < repeats; i++) {
            for (String name : doors) {
                if (name.equals("floor") ? scenario.hasFloor() : name.equals("kafka") || scenario.parallel() <= 1000) {
                    measure(scenario, name, subject, rows.computeIfAbsent(name, first -> new Row()));
                }
            }
            // Nodepool takes minutes over a full pool.
            if (nodepool != null && scenario.jobs() <= 500 && (i == 0 || scenario.limit() == 0)) {
                subject.prepare(BURST);
                long before = pods();
                Row row = rows.computeIfAbsent("nodepool", first -> new Row());
                row.figures().add(scenario.run(nodepool, row.waits()));
                // It deletes returned pods late, which must not slow the next run. It may keep a few more warm.
                eventually()
                        .atMost(Duration.ofMinutes(5))
                        .pollInterval(Duration.ofSeconds(2))
                        .until(() -> pods() <= before + 5);
            }
        }
        return rows;
    }

    private void measure(Scenario scenario, String name, Subject subject, Row row)
            throws IOException, GeneralSecurityException {
        try (Requester door = subject.open(name)) {
            // The door's connections are not part of the wait.
            get(get(door.request("instant")).release().get());
            subject.prepare(scenario);
            double cpu = subject.cpuSeconds();
            Samples waits = row.waits();
            double figure = scenario.limit() > 0 ? audited(scenario, door, subject, waits) : scenario.run(door, waits);
            row.figures().add(figure);
            row.cpu().add(subject.cpuSeconds() - cpu);
        }
    }

    private long pods() {
        return cluster.admin().pods().inAnyNamespace().list().getItems().size();
    }

    private static void print(Scenario scenario, String name, Row row, Subject subject) {
        boolean ours = !name.equals("floor") && !name.equals("nodepool");
        System.out.printf(
                "| %s | %s | %s %s | %s | %s | %s | %s |%n",
                scenario.name(),
                name,
                row.figures().withSpread(),
                scenario.figure().unit,
                Samples.format(row.waits().median()),
                Samples.format(row.waits().percentile(99)),
                ours ? Samples.format(row.cpu().median()) : "",
                ours ? subject.residentMegabytes() : "");
    }

    private double audited(Scenario scenario, Requester door, Subject subject, Samples waits) {
        try (var auditor =
                new Auditor(subject.kafka, cluster.admin(), subject.namespaceOf(scenario), scenario.limit())) {
            double figure = scenario.run(door, waits);
            List<String> violations = auditor.verdict(List.of());
            if (!violations.isEmpty()) {
                throw new IllegalStateException(String.join("\n", violations));
            }
            return figure;
        }
    }
}
