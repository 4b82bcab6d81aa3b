package dev.podpool.bench;

import static dev.podpool.bench.Samples.format;
import static dev.podpool.bench.Samples.millisSince;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.podpool.operator.resource.Zuul;
import dev.podpool.testbed.OperatedCluster;
import dev.podpool.testbed.OperatedCluster.Replica;
import dev.podpool.testbed.OperatedCluster.Tenancy;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * How fast the Zuul operator installs {@code examples/zuul.yaml} and undoes a change, among 10 and among 100 Zuuls, on
 * a real API server and controller manager.
 */
final class OperatorBench {
    private static final int REPAIRS = 30;

    private final OperatedCluster cluster;
    private final Replica operator;

    private OperatorBench(OperatedCluster cluster, Replica operator) {
        this.cluster = cluster;
        this.operator = operator;
    }

    static void run() {
        try (var cluster = new OperatedCluster("--control-plane-only")) {
            cluster.install("deploy/operator/all-namespaces.yaml");
            try (Replica operator = cluster.startOperator(cluster.settings())) {
                var bench = new OperatorBench(cluster, operator);
                System.out.println(
                        "| Zuuls | All objects exist, ms | Drift repaired, ms | Writes for each | Time reconciling for each, ms |");
                System.out.println("|---|---|---|---|---|");
                bench.grow("the first, on a cold JVM", 1);
                bench.grow("up to 10", 9);
                bench.grow("up to 100", 90);
            }
        }
    }

    /** One Zuul after another, so that each figure is one Zuul's cost and not a queue's length. */
    private void grow(String row, int more) {
        List<Tenancy> namespaces =
                Stream.generate(cluster::newNamespace).limit(more).toList();
        double writes = operator.writes();
        double busy = busyMillis();
        var installs = new Samples();
        namespaces.forEach(namespace -> installs.add(install(namespace)));
        operator.awaitQuiet();
        String writesEach = format((operator.writes() - writes) / more);
        String busyEach = format((busyMillis() - busy) / more);
        var repairs = new Samples();
        for (int round = 0; round < REPAIRS; round++) {
            repairs.add(repair(namespaces.get(round % more)));
        }
        operator.awaitQuiet();
        System.out.printf(
                "| %s | %s | %s | %s | %s |%n", row, installs.withSpread(), repairs.withSpread(), writesEach, busyEach);
    }

    /** podpool's StatefulSet is the last object of the plan. */
    private static double install(Tenancy namespace) {
        Zuul zuul = namespace.example();
        long start = System.nanoTime();
        namespace.create(zuul, "{}");
        namespace.resource(StatefulSet.class, "podpool").waitUntilCondition(Objects::nonNull, 1, MINUTES);
        return millisSince(start);
    }

    private static double repair(Tenancy namespace) {
        long start = System.nanoTime();
        namespace.patch(Deployment.class, "zuul-web", "spec: {replicas: 0}");
        namespace
                .resource(Deployment.class, "zuul-web")
                .waitUntilCondition(web -> web.getSpec().getReplicas() == 1, 1, MINUTES);
        return millisSince(start);
    }

    private double busyMillis() {
        return operator.metrics().timer("podpool.operator.reconciliations").totalTime(MILLISECONDS);
    }
}
