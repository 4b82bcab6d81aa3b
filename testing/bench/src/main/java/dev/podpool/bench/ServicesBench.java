package dev.podpool.bench;

import dev.podpool.client.PodpoolClient;
import dev.podpool.faults.Replica;
import dev.podpool.faults.ReplicatedDeployment;
import java.io.IOException;

/** Bursts through services that run apart, for the memory of each and the launchers' shares of the work. */
final class ServicesBench {
    private static final Scenario BURST =
            new Scenario("burst", "plain", 500, 500, 0, -1, 0, Scenario.Figure.PER_SECOND);

    private ServicesBench() {}

    static void run(int repeats) throws IOException {
        try (var deployment = new ReplicatedDeployment(BURST.jobs() * 2);
                var door = new KafkaRequester(new PodpoolClient(deployment.kafka()))) {
            var rate = new Samples();
            for (int i = 0; i < repeats; i++) {
                rate.add(BURST.run(door, new Samples()));
            }
            System.out.printf(
                    "%s pods a second%n| Process | Resident MB | Pods launched |%n|---|---|---|%n", rate.withSpread());
            deployment
                    .replicas()
                    .forEach(replica -> System.out.printf(
                            "| %s | %d | %s |%n",
                            replica.name(), replica.process().residentMegabytes(), launched(replica)));
        }
    }

    private static String launched(Replica replica) {
        return replica.metrics()
                .lines()
                .filter(line -> line.startsWith("podpool_launcher_reports_total{phase=\"ready\"}"))
                .map(line -> Samples.format(Double.parseDouble(line.substring(line.lastIndexOf(' ')))))
                .findAny()
                .orElse("");
    }
}
