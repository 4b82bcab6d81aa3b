package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.audit.JobAudit.Ending;
import dev.podpool.audit.RecordAudit;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A steady load of jobs through Kafka, HTTP and Zuul's protocol, each of which tells the auditor what it met. */
final class Load implements AutoCloseable {
    /** The ids of all requests but Zuul's, which podpool names itself. */
    final Set<String> ids = ConcurrentHashMap.newKeySet();

    private final Deployment deployment;
    private final Auditor auditor;
    private final CiSystems systems;
    private final AtomicInteger count = new AtomicInteger();
    private final Set<String> ended = ConcurrentHashMap.newKeySet();
    private final Set<String> podsInUse = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<Void>> clients = new ArrayList<>();
    private volatile boolean stopping;
    private volatile boolean dataWasLost;

    Load(Deployment deployment, Auditor auditor, long seed, int clientCount)
            throws IOException, GeneralSecurityException {
        this.deployment = deployment;
        this.auditor = auditor;
        systems = new CiSystems(deployment);
        for (int i = 0; i < clientCount; i++) {
            var random = new Random(seed * clientCount + i);
            clients.add(CompletableFuture.runAsync(
                    () -> {
                        while (!stopping) {
                            job(random);
                        }
                    },
                    threads));
        }
        threads.execute(this::tidyUpAfterLosses);
    }

    int jobs() {
        return count.get();
    }

    private void job(Random random) {
        List<String> labels = random.nextInt(5) == 0 ? List.of("plain", "volume") : List.of("plain");
        String tenant = "tenant-" + random.nextInt(3);
        boolean credentials = random.nextInt(5) == 0;
        int way = random.nextInt(10);
        String id = way < 2 ? "zuul-job-" + count.incrementAndGet() : newId();
        var wish = new CiSystems.Wish(id, labels, tenant, 200, credentials);
        if (way == 9) {
            systems.askAndCancel(wish);
            ended.add(id);
            return;
        }
        Runnable end = begin(
                id, way < 2 ? systems.askAsZuul() : way < 5 ? systems.askOverHttp(wish) : systems.askOverKafka(wish));
        pause(random.nextInt(400));
        end.run();
    }

    /** Returns what ends the job. */
    private Runnable begin(String job, CiSystems.Served served) {
        podsInUse.addAll(served.pods());
        served.pods().forEach(pod -> eventually().ignoreExceptions().untilAsserted(() -> auditor.jobBegins(job, pod)));
        return () -> {
            served.pods()
                    .forEach(pod -> eventually().ignoreExceptions().untilAsserted(() -> auditor.jobEnds(job, pod)));
            served.pods().forEach(podsInUse::remove);
            served.release().run();
            ended.add(job);
        };
    }

    /** Gets enough nodes to need every launcher, ahead of the line, and returns what gives them back. */
    Runnable beginLongJob() {
        String id = newId();
        return begin(
                id, systems.askOverKafka(new CiSystems.Wish(id, Collections.nCopies(6, "plain"), "default", 0, false)));
    }

    /** Has {@code podpool run} run a command in a real pod, with something else happening in the middle of it. */
    void runCommand(Runnable midway) throws IOException {
        String id = newId();
        var command = new ProcessBuilder(
                        Programs.home().resolve("podpool").toString(),
                        "run",
                        "--id",
                        id,
                        "--priority",
                        "0",
                        "real",
                        "--",
                        "sh",
                        "-c",
                        "echo 1; sleep 2; echo 2; exit 3")
                .redirectError(deployment.logs.resolve(id + ".log").toFile());
        command.environment().put("PODPOOL_URL", deployment.urls().get(0).toString());
        command.environment().put("PODPOOL_TOKEN", deployment.adminToken());
        Process process = command.start();
        CompletableFuture.delayedExecutor(Installation.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .execute(process::destroyForcibly);
        String output = new String(process.getInputStream().readNBytes(2), UTF_8);
        midway.run();
        output += new String(process.getInputStream().readAllBytes(), UTF_8);
        auditor.commandEnded(
                id, new Ending(3, "1\n2\n"), new Ending(process.onExit().join().exitValue(), output));
        ended.add(id);
    }

    private String newId() {
        String id = "job-" + count.incrementAndGet();
        ids.add(id);
        return id;
    }

    void dataWasLost() {
        dataWasLost = true;
    }

    /**
     * Does what the runbook asks of an operator after a restore: releases the requests whose jobs have ended, and
     * deletes the strays that no job uses. A pod that podpool does not list stays, and the auditor finds it.
     */
    private void tidyUpAfterLosses() {
        while (!threads.isShutdown()) {
            pause(500);
            if (dataWasLost) {
                auditor.ofRecords(RecordAudit::openRequests).stream()
                        .map(RequestStatus::getId)
                        .filter(ended::contains)
                        .forEach(systems::tryToRelease);
                auditor.ofRecords(RecordAudit::liveNodes).stream()
                        .filter(node -> node.getState() == NodeState.STRAY
                                && !podsInUse.contains(String.valueOf(node.getPod())))
                        .map(Node::getId)
                        .forEach(systems::tryToDelete);
            }
        }
    }

    private static void pause(int millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** Lets each job end, and throws if one never got an answer. */
    void stop() {
        stopping = true;
        clients.forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdownNow();
        systems.close();
    }
}
