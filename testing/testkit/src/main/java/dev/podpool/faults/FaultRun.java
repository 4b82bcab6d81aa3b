package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.events.RequestState;
import dev.podpool.testbed.Auditor;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

    private FaultRun() {}

    /** Injects the faults one after another, spread evenly over at least {@code jobs} jobs. */
    public static Result run(Fault.Target target, long seed, List<Fault> faults, int jobs)
            throws IOException, GeneralSecurityException {
        var random = new Random(seed);
        Map<Fault, List<Double>> recoveries = new EnumMap<>(Fault.class);
        try (Deployment deployment = target == Fault.Target.STANDALONE
                        ? new StandaloneDeployment(MAX_PODS)
                        : new ReplicatedDeployment(MAX_PODS);
                var auditor =
                        new Auditor(deployment.kafka(), deployment.cluster.admin(), deployment.namespace, MAX_PODS);
                var load = new Load(deployment, auditor, seed, CLIENTS)) {
            load.beginLongJob().run();
            for (int done = 0; done < faults.size(); done++) {
                Fault fault = faults.get(done);
                Instant began = Instant.now();
                Runnable mend = deployment.inject(fault, random, load, auditor);
                Runnable endProbe = load.beginLongJob();
                double seconds = Duration.between(began, Instant.now()).toMillis() / 1000.0;
                endProbe.run();
                mend.run();
                deployment.awaitWhole();
                auditor.fault(began, Instant.now());
                System.out.printf(
                        Locale.ROOT, "%s: served again after %.1f s; %d jobs so far%n", fault, seconds, load.jobs());
                recoveries.computeIfAbsent(fault, kind -> new ArrayList<>()).add(seconds);
                long due = (done + 1L) * jobs / faults.size();
                eventually().until(() -> load.jobs() >= due);
            }
            load.stop();
            deployment.configure(0);
            List<String> violations = auditor.verdict(load.ids);
            return new Result(
                    load.jobs(), auditor.outcomes(), auditor.mostPods(), auditor.latePods(), recoveries, violations);
        }
    }
}
