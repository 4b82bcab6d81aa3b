package dev.podpool.bench;

import dev.podpool.faults.Fault;
import dev.podpool.faults.FaultRun;
import dev.podpool.runtime.Daemon;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dev/bench",
        mixinStandardHelpOptions = true,
        description =
                "Times podpool on real Kafka and a real API server. Fails if a request is lost or a limit exceeded.")
public final class Bench implements Callable<Integer> {
    private static final List<String> OTHERS =
            List.of("footprint", "services", "decisions", "allocator", "operator", "faults");

    @Parameters(
            paramLabel = "NAME",
            description =
                    "Scenarios: warm, cold-instant, cold-real, burst, full-instant, full-real, steady, big-burst. Others: footprint, services, decisions, allocator, operator, faults. Default: all scenarios.")
    List<String> names = new ArrayList<>();

    @Option(names = "--repeats", description = "Default: ${DEFAULT-VALUE}.")
    int repeats = 3;

    @Option(
            names = "--through",
            split = ",",
            paramLabel = "DOOR",
            defaultValue = "kafka,http,zuul,floor",
            description = "Default: ${DEFAULT-VALUE}.")
    List<String> doors;

    @Option(
            names = "--nodepool",
            arity = "4",
            hideParamSyntax = true,
            paramLabel = "HOST:PORT CERT KEY CA",
            description = "The ZooKeeper of a running Nodepool, to time it too.")
    List<String> nodepool = new ArrayList<>();

    @Option(names = "--lives", description = "For allocator: request lives in each repeat. Default: ${DEFAULT-VALUE}.")
    int lives = 100_000;

    @Option(
            names = "--faults",
            description = "For faults: how many. There are at least 100 requests for each. Default: ${DEFAULT-VALUE}.")
    int faults = 100;

    @Option(names = "--seed", description = "For faults. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    public static void main(String[] args) {
        System.getProperties().putIfAbsent("PODPOOL_LOG_LEVEL", "WARN");
        System.getProperties().putIfAbsent("PODPOOL_LIBRARY_LOG_LEVEL", "ERROR");
        Daemon.configureLogging();
        System.exit(new CommandLine(new Bench()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        List<Scenario> scenarios = names.isEmpty()
                ? Scenario.ALL
                : names.stream()
                        .filter(name -> !OTHERS.contains(name))
                        .map(Scenario::named)
                        .toList();
        if (!scenarios.isEmpty() || names.contains("footprint")) {
            Cluster cluster = Cluster.shared();
            try (var kubelet = new InstantKubelet(cluster.admin());
                    Door peer = peer()) {
                if (!scenarios.isEmpty()) {
                    new Comparison(cluster, repeats, doors, peer).run(scenarios);
                }
                if (names.contains("footprint")) {
                    Footprint.run(cluster, repeats);
                }
            }
        }
        if (names.contains("services")) {
            ServicesBench.run(repeats);
        }
        if (names.contains("decisions")) {
            DecisionBench.run(repeats);
        }
        if (names.contains("allocator")) {
            AllocatorBench.run(repeats, lives);
        }
        if (names.contains("operator")) {
            OperatorBench.run();
        }
        return names.contains("faults") ? faults() : 0;
    }

    private @Nullable Door peer() throws Exception {
        return nodepool.isEmpty()
                ? null
                : new ZuulDoor(
                        nodepool.get(0), Path.of(nodepool.get(1)), Path.of(nodepool.get(2)), Path.of(nodepool.get(3)));
    }

    private int faults() throws IOException {
        FaultRun.Result result = FaultRun.run(seed, Fault.plan(seed, faults), 100 * faults);
        System.out.println("| Fault | Times | Seconds until a new request is served |\n|---|---|---|");
        result.recoveries().forEach((fault, seconds) -> {
            var samples = new Samples();
            seconds.forEach(samples::add);
            System.out.printf("| %s | %d | %s |%n", fault, seconds.size(), samples.withSpread());
        });
        System.out.printf(
                "%d requests: %s. At most %d pods, and %d came late. Violations: %s%n",
                result.requests(), result.outcomes(), result.mostPods(), result.latePods(), result.violations());
        return result.violations().isEmpty() ? 0 : 1;
    }
}
