package dev.podpool.bench;

import dev.podpool.faults.Fault;
import dev.podpool.faults.FaultRun;
import dev.podpool.faults.LogCuts;
import dev.podpool.runtime.Daemon;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Requester;
import dev.podpool.testbed.ZuulRequester;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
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
    @Parameters(
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "${COMPLETION-CANDIDATES}. Default: those that compare the doors, from warm to big-burst.")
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

    @Option(names = "--megabytes", description = "For jobs: the size of the large file. Default: ${DEFAULT-VALUE}.")
    int megabytes = 1024;

    @Option(names = "--matrix", description = "For runner-matrix: how many jobs. Default: ${DEFAULT-VALUE}.")
    int matrix = 100;

    @Option(names = "--seed", description = "For faults. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    public static void main(String[] args) {
        System.getProperties().putIfAbsent("PODPOOL_LOG_LEVEL", "WARN");
        System.getProperties().putIfAbsent("PODPOOL_LIBRARY_LOG_LEVEL", "ERROR");
        Daemon.configureLogging();
        System.exit(new CommandLine(new Bench()).execute(args));
    }

    private interface Measurement {
        /** Prints its figures, and throws if a guarantee was broken. */
        void run() throws Exception;
    }

    /** What is measured on its own, and not as a {@link Scenario} through each door. */
    private Map<String, Measurement> measurements() {
        Map<String, Measurement> all = new LinkedHashMap<>();
        all.put("footprint", () -> withInstantPods(() -> Footprint.run(Cluster.shared(), repeats)));
        all.put("noisy-tenant", () -> withInstantPods(() -> TenantBench.run(Cluster.shared(), repeats)));
        all.put("services", () -> ServicesBench.run(repeats));
        all.put("decisions", () -> DecisionBench.run(repeats));
        all.put("allocator", () -> AllocatorBench.run(repeats, lives));
        all.put("page", () -> PageBench.run(repeats));
        all.put("jobs", () -> JobsBench.run(repeats, megabytes));
        all.put("flush", () -> AllocatorBench.costOfFlushing(repeats, lives));
        all.put("log-cuts", this::logCuts);
        all.put("operator", OperatorBench::run);
        all.put("runner-warm", () -> RunnerBench.warm(repeats));
        all.put("runner-matrix", () -> RunnerBench.matrix(matrix));
        all.put("runner-running", RunnerBench::running);
        all.put("faults", () -> faults(Fault.Target.REPLICATED));
        all.put("standalone-faults", () -> faults(Fault.Target.STANDALONE));
        return all;
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.concat(
                            Scenario.ALL.stream().map(Scenario::name), new Bench().measurements().keySet().stream())
                    .iterator();
        }
    }

    @Override
    public Integer call() throws Exception {
        var measurements = measurements();
        List<Scenario> scenarios = names.isEmpty()
                ? Scenario.ALL
                : names.stream()
                        .filter(name -> !measurements.containsKey(name))
                        .map(Scenario::named)
                        .toList();
        if (!scenarios.isEmpty()) {
            withInstantPods(() -> {
                try (Requester peer = peer()) {
                    new Comparison(Cluster.shared(), repeats, doors, peer).run(scenarios);
                }
            });
        }
        for (String name : names) {
            measurements.getOrDefault(name, () -> {}).run();
        }
        return 0;
    }

    private static void withInstantPods(Measurement measurement) throws Exception {
        try (var kubelet = new InstantKubelet(Cluster.shared().admin())) {
            measurement.run();
        }
    }

    private @Nullable Requester peer() throws Exception {
        return nodepool.isEmpty()
                ? null
                : new ZuulRequester(
                        nodepool.get(0), Path.of(nodepool.get(1)), Path.of(nodepool.get(2)), Path.of(nodepool.get(3)));
    }

    /** Each repeat cuts every log once, and the second takes only its last record. */
    private void logCuts() throws IOException {
        var random = new Random(seed);
        try (var cuts = new LogCuts()) {
            for (int repeat = 0; repeat < repeats; repeat++) {
                for (String log : cuts.logs()) {
                    // A deeper cut in Kafka's metadata takes whole topics, which is the loss of the installation.
                    int bytes = repeat == 1 || log.startsWith("__cluster_metadata") ? 40 : 100 + random.nextInt(4000);
                    boolean rebooted = random.nextBoolean();
                    System.out.printf("Cutting %d bytes off %s%s%n", bytes, log, rebooted ? ", with a reboot" : "");
                    cuts.cut(log, bytes, rebooted);
                }
            }
        }
        System.out.println("Every guarantee held.");
    }

    private void faults(Fault.Target target) throws Exception {
        FaultRun.Result result = FaultRun.run(target, seed, Fault.plan(target, seed, faults), 100 * faults);
        System.out.println("| Fault | Times | Seconds until a new request is served |\n|---|---|---|");
        result.recoveries().forEach((fault, seconds) -> {
            var samples = new Samples();
            seconds.forEach(samples::add);
            System.out.printf("| %s | %d | %s |%n", fault, seconds.size(), samples.withSpread());
        });
        System.out.printf(
                "%d requests: %s. At most %d pods, and %d came late. Violations: %s%n",
                result.requests(), result.outcomes(), result.mostPods(), result.latePods(), result.violations());
        if (!result.violations().isEmpty()) {
            throw new IllegalStateException("A guarantee was broken");
        }
    }
}
