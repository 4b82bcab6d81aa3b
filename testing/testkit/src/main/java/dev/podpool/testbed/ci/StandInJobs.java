package dev.podpool.testbed.ci;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The jobs, runners and message queues of a {@link GitHubStandIn}. A job goes to whichever runner of its label asks first. */
public final class StandInJobs {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int BATCH = 50;

    /** A job, as a test sees it. */
    public static final class StandInJob {
        final long id;
        final String label;
        final String script;
        private final CountDownLatch ended = new CountDownLatch(1);
        private volatile String state = "available";
        private volatile @Nullable String runner;
        private volatile long announcedNanos;
        private volatile long startedNanos;

        StandInJob(long id, String label, String script) {
            this.id = id;
            this.label = label;
            this.script = script;
        }

        /** One of available, assigned, running, succeeded, failed and canceled. */
        public String state() {
            return state;
        }

        void awaitEnd() throws InterruptedException {
            ended.await();
        }

        public String runner() {
            return String.valueOf(runner);
        }

        /** From when the message of its assignment was sent until a runner took it. */
        public double millisToStart() {
            return (startedNanos - announcedNanos) / 1e6;
        }
    }

    record ListedRunner(long id, String name, String label, String secret) {}

    private record QueueEntry(String type, StandInJob job) {}

    private final List<StandInJob> jobs = new ArrayList<>();
    private final Map<String, ListedRunner> runners = new HashMap<>();
    private final Map<String, Deque<QueueEntry>> entries = new HashMap<>();
    private final Map<String, Map<String, Object>> unacknowledged = new HashMap<>();
    private long ids;
    private int registrations;
    private boolean handingOut = true;

    public synchronized StandInJob queue(String label, String script) {
        var job = new StandInJob(++ids, label, script);
        jobs.add(job);
        tell("JobAvailable", job);
        return job;
    }

    /** Ends a job as succeeded, failed or canceled. Its runner leaves the list. */
    public synchronized void complete(StandInJob job, String result) {
        if (job.state.matches("available|assigned|running")) {
            job.state = result;
            job.ended.countDown();
            runners.remove(job.runner);
            tell("JobCompleted", job);
        }
    }

    public synchronized Set<String> runnerNames() {
        return Set.copyOf(runners.keySet());
    }

    public synchronized void letRunnersTakeJobs(boolean allowed) {
        handingOut = allowed;
        notifyAll();
    }

    public synchronized int registrations() {
        return registrations;
    }

    public synchronized Set<String> secrets() {
        return runners.values().stream().map(ListedRunner::secret).collect(Collectors.toSet());
    }

    /** What a runner does with its secret: it waits for a job. The result is empty once the runner has been removed. */
    public synchronized Optional<StandInJob> take(String secret) throws InterruptedException {
        while (true) {
            Optional<ListedRunner> runner = runner(listed -> listed.secret().equals(secret));
            if (runner.isEmpty()) {
                return Optional.empty();
            }
            for (StandInJob job : jobs) {
                if (handingOut
                        && job.state.equals("assigned")
                        && job.label.equals(runner.get().label())) {
                    job.startedNanos = System.nanoTime();
                    job.runner = runner.get().name();
                    job.state = "running";
                    tell("JobStarted", job);
                    return Optional.of(job);
                }
            }
            wait();
        }
    }

    synchronized void finish(String secret, String result) {
        runner(listed -> listed.secret().equals(secret)).flatMap(this::jobOf).ifPresent(job -> complete(job, result));
    }

    synchronized List<Long> acquire(List<Long> wanted) {
        List<StandInJob> won = jobs.stream()
                .filter(job -> wanted.contains(job.id) && job.state.equals("available"))
                .toList();
        won.forEach(job -> {
            job.state = "assigned";
            tell("JobAssigned", job);
        });
        return won.stream().map(job -> job.id).toList();
    }

    synchronized Optional<ListedRunner> register(String name, String label) {
        var runner = new ListedRunner(
                ++ids, name, label, "jit" + UUID.randomUUID().toString().replace("-", ""));
        registrations++;
        return runners.putIfAbsent(name, runner) == null ? Optional.of(runner) : Optional.empty();
    }

    synchronized Optional<ListedRunner> runner(Predicate<ListedRunner> which) {
        return runners.values().stream().filter(which).findAny();
    }

    /** Returns false for a busy runner. */
    synchronized boolean remove(ListedRunner runner) {
        notifyAll();
        return jobOf(runner).isEmpty() && runners.remove(runner.name()) != null;
    }

    private Optional<StandInJob> jobOf(ListedRunner runner) {
        return jobs.stream()
                .filter(job -> job.state.equals("running") && runner.name().equals(job.runner))
                .findAny();
    }

    private void tell(String type, StandInJob job) {
        entries.computeIfAbsent(job.label, label -> new ArrayDeque<>()).add(new QueueEntry(type, job));
        notifyAll();
    }

    synchronized Map<String, Object> statistics(String label) {
        return Map.of(
                "totalAssignedJobs",
                jobs.stream()
                        .filter(job -> job.label.equals(label) && job.state.matches("assigned|running"))
                        .count());
    }

    /** The same message comes again until it is acknowledged. */
    synchronized Optional<Map<String, Object>> message(String label, long millis, BooleanSupplier sessionLasts)
            throws InterruptedException {
        Deque<QueueEntry> queue = entries.computeIfAbsent(label, same -> new ArrayDeque<>());
        long deadline = System.currentTimeMillis() + millis;
        while (!unacknowledged.containsKey(label) && queue.isEmpty() && System.currentTimeMillis() < deadline) {
            wait(Math.max(1, deadline - System.currentTimeMillis()));
        }
        if (sessionLasts.getAsBoolean() && !unacknowledged.containsKey(label) && !queue.isEmpty()) {
            List<Map<String, Object>> batch = new ArrayList<>();
            while (!queue.isEmpty() && batch.size() < BATCH) {
                batch.add(json(queue.remove()));
            }
            unacknowledged.put(
                    label,
                    Map.of(
                            "messageId",
                            ++ids,
                            "messageType",
                            "RunnerScaleSetJobMessages",
                            "body",
                            JSON.valueToTree(batch).toString()));
        }
        return Optional.ofNullable(unacknowledged.get(label)).map(message -> {
            Map<String, Object> whole = new HashMap<>(message);
            whole.put("statistics", statistics(label));
            return whole;
        });
    }

    synchronized boolean acknowledge(String label, long id) {
        return unacknowledged
                .entrySet()
                .removeIf(message ->
                        message.getKey().equals(label) && message.getValue().containsValue(id));
    }

    private static Map<String, Object> json(QueueEntry entry) {
        StandInJob job = entry.job();
        Map<String, Object> json = new HashMap<>(Map.of(
                "messageType",
                entry.type(),
                "runnerRequestId",
                job.id,
                "workflowRunId",
                job.id,
                "ownerName",
                "acme",
                "repositoryName",
                "shop",
                "jobId",
                "job-" + job.id,
                "jobDisplayName",
                "build"));
        switch (entry.type()) {
            case "JobAssigned" -> job.announcedNanos = System.nanoTime();
            case "JobStarted" -> json.put("runnerName", job.runner());
            case "JobCompleted" ->
                json.putAll(Map.of("runnerName", job.runner == null ? "" : job.runner(), "result", job.state));
            default -> {}
        }
        return json;
    }
}
