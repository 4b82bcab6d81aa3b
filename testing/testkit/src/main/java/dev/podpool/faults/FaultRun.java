package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.RequestState;
import dev.podpool.kafka.Kafka;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Child;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Strikes a deployment with faults while it is under load, and has an auditor check the guarantees. */
public final class FaultRun {

    /**
     * @param recoveries for each fault, the seconds from its start until a new request was served
     * @param violations empty if every guarantee held
     */
    public record Result(
            int requests,
            Map<RequestState, Long> outcomes,
            int mostPods,
            int latePods,
            Map<Fault, List<Double>> recoveries,
            List<String> violations) {}

    /** The clients want more than the limit allows, so there is always a line. */
    private static final int CLIENTS = 24;

    private static final int MAX_PODS = 24;

    private final Deployment deployment;
    private final Random random;

    private FaultRun(Deployment deployment, long seed) {
        this.deployment = deployment;
        random = new Random(seed);
    }

    /** Injects the faults one after another, spread evenly over at least {@code requests}. */
    public static Result run(long seed, List<Fault> faults, int requests) throws IOException {
        try (var deployment = new Deployment(MAX_PODS)) {
            var run = new FaultRun(deployment, seed);
            Kafka kafka = deployment.kafka();
            try (var client = new PodpoolClient(kafka);
                    var auditor = new Auditor(kafka, deployment.cluster.admin(), deployment.namespace, MAX_PODS)) {
                var jobs = new Jobs(client, auditor, seed, CLIENTS);
                Map<Fault, List<Double>> recoveries = new EnumMap<>(Fault.class);
                try {
                    jobs.probe();
                    for (int done = 0; done < faults.size(); done++) {
                        Fault fault = faults.get(done);
                        double seconds = run.suffer(fault, jobs, auditor);
                        System.out.printf(
                                Locale.ROOT,
                                "%s: served again after %.1f s; %d requests so far%n",
                                fault,
                                seconds,
                                jobs.ids.size());
                        recoveries
                                .computeIfAbsent(fault, kind -> new ArrayList<>())
                                .add(seconds);
                        long due = (done + 1L) * requests / faults.size();
                        eventually().until(() -> jobs.ids.size() >= due);
                    }
                } finally {
                    jobs.stop();
                }
                deployment.configure(0);
                List<String> violations = auditor.verdict(jobs.ids);
                return new Result(
                        jobs.ids.size(),
                        auditor.outcomes(),
                        auditor.mostPods(),
                        auditor.latePods(),
                        recoveries,
                        violations);
            }
        }
    }

    private double suffer(Fault fault, Jobs jobs, Auditor auditor) {
        Replica victim =
                switch (fault) {
                    case ALLOCATOR_RESTARTS, ALLOCATOR_DIES, ALLOCATOR_FREEZES, ALLOCATOR_LOSES_ITS_STATE ->
                        eventually()
                                .until(
                                        () -> deployment.allocators.stream()
                                                .filter(Replica::decides)
                                                .findAny(),
                                        Optional::isPresent)
                                .orElseThrow();
                    case RECONCILER_RESTARTS, RECONCILER_FREEZES -> any(deployment.reconcilers);
                    default -> any(deployment.launchers);
                };
        long began = System.nanoTime();
        Runnable mend = inject(fault, victim, auditor);
        configureIf(fault);
        double seconds = (jobs.probe() - began) / 1e9;
        mend.run();
        deployment.awaitWhole();
        return seconds;
    }

    /** Returns what undoes the fault, where podpool must first get on without that. */
    private Runnable inject(Fault fault, Replica victim, Auditor auditor) {
        Child process = victim.process();
        switch (fault) {
            case ALLOCATOR_RESTARTS, LAUNCHER_RESTARTS, RECONCILER_RESTARTS -> {
                process.kill();
                process.start();
            }
            case ALLOCATOR_LOSES_ITS_STATE -> {
                process.kill();
                deployment.folder.delete(victim.name());
                process.start();
            }
            case ALLOCATOR_DIES, LAUNCHER_DIES -> {
                process.kill();
                return process::start;
            }
            case ALLOCATOR_FREEZES, LAUNCHER_FREEZES, RECONCILER_FREEZES -> {
                process.signal("STOP");
                return () -> process.signal("CONT");
            }
            case BROKER_DIES -> {
                Child broker = any(deployment.brokers.all);
                broker.kill();
                return broker::start;
            }
            case KAFKA_STOPS -> {
                deployment.brokers.all.forEach(Child::kill);
                deployment.brokers.all.forEach(Child::start);
            }
            case API_SERVER_RESTARTS -> deployment.cluster.restartApi(Duration.ofSeconds(1));
            case PODS_ARE_DELETED -> {
                for (Pod pod : deployment
                        .cluster
                        .admin()
                        .pods()
                        .inNamespace(deployment.namespace)
                        .list()
                        .getItems()) {
                    auditor.excuse(pod.getMetadata().getName());
                    deployment.cluster.admin().resource(pod).delete();
                }
            }
        }
        return () -> {};
    }

    /** A reconciler has work to lose only when the config changes. */
    private void configureIf(Fault fault) {
        if (fault == Fault.RECONCILER_RESTARTS || fault == Fault.RECONCILER_FREEZES) {
            deployment.configure(2);
        }
    }

    private <T> T any(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}
