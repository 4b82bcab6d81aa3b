package dev.podpool.runners.fleet;

import static dev.podpool.runners.fleet.Runner.RunnerPhase.CLOSED;
import static dev.podpool.runners.fleet.Runner.RunnerPhase.ENDED;
import static dev.podpool.runners.fleet.Runner.RunnerPhase.GRANTED;
import static dev.podpool.runners.fleet.Runner.RunnerPhase.RETIRING;
import static dev.podpool.runners.fleet.Runner.RunnerPhase.RUNNING;
import static dev.podpool.runners.fleet.Runner.RunnerPhase.STARTING;
import static dev.podpool.runners.fleet.Runner.RunnerPhase.WAITING;

import dev.podpool.client.RequestStates;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.fleet.RunnerOrder.AskForNode;
import dev.podpool.runners.fleet.RunnerOrder.AwaitRemoval;
import dev.podpool.runners.fleet.RunnerOrder.CloseRunner;
import dev.podpool.runners.fleet.RunnerOrder.NoteJob;
import dev.podpool.runners.fleet.RunnerOrder.RetireRunner;
import dev.podpool.runners.fleet.RunnerOrder.StartRunner;
import dev.podpool.runners.fleet.RunnerPrograms.ProgramEnd;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rules for one label's runners. It is told what has happened, and {@link #plan} says what to do. It asks for
 * runners and not for jobs, because a CI system gives any of its jobs to any runner.
 *
 * <p>A runner's node is released only when its program has ended, its job is over, or the server has removed it as
 * idle. Everything here can be found out again from the open requests and their pods.
 */
final class RunnerSet {
    /** How long one of a runner's two ends, the program's and the job's, waits for the other. */
    static final Duration GRACE = Duration.ofSeconds(5);

    /** How long started runners are spare before one is retired, since counts and reports arrive apart. */
    static final Duration SPARE_FOR = Duration.ofSeconds(2);

    /** A runner that has lasted this long without a job shows that its label works. */
    static final Duration PROVEN_AFTER = Duration.ofMinutes(1);

    private final OfferedLabel label;
    private final boolean countsRunningJobs;
    private final Supplier<String> names;
    private final Map<String, Runner> runners = new LinkedHashMap<>();
    private final RunnerBackOff backOff = new RunnerBackOff();
    private final List<RunnerOrder> orders = new ArrayList<>();
    private @Nullable Integer jobs;
    private @Nullable Instant spareSince;
    private String lastProblem = "";
    private boolean draining;

    RunnerSet(OfferedLabel label, boolean countsRunningJobs, Supplier<String> names) {
        this.label = label;
        this.countsRunningJobs = countsRunningJobs;
        this.names = names;
    }

    /** Null means that the server cannot be asked. The set then neither grows nor shrinks. */
    void demand(@Nullable Integer count) {
        if (jobs == null && count != null) {
            // Runners that failed during an outage say nothing about the label.
            backOff.reset();
        }
        jobs = count;
    }

    /** The label is no longer offered. Running jobs finish, and no runner is added. */
    void drain() {
        draining = true;
    }

    void status(String name, RequestStatus status, Instant now) {
        if (RequestStates.isFinished(status.getState())) {
            // A request that an operator has released, or whose pod has died, leaves a registration behind.
            fail(
                    name,
                    status.getState() == RequestState.FAILED ? "its request failed: " + status.getReason() : null,
                    now);
            runners.remove(name);
            return;
        }
        Runner runner = runners.computeIfAbsent(name, unknown -> adopt(name, status, now));
        if (runner.phase == WAITING && status.getState() == RequestState.FULFILLED) {
            runner.nodeId = status.getNodes().get(0).getId();
            runner.enter(GRANTED, now);
        }
    }

    private static Runner adopt(String name, RequestStatus status, Instant now) {
        var runner = new Runner(name, true, false, now);
        runner.job = JobReport.fromMetadata(name, status.getMetadata()).orElse(null);
        runner.busy = runner.job != null;
        runner.jobNoted = runner.busy;
        return runner;
    }

    void report(JobReport job, Instant now) {
        Runner runner = runners.get(job.runner());
        if (runner != null && runner.jobEnded == null) {
            if (!runner.busy) {
                backOff.reset();
            }
            runner.job = job;
            runner.busy = true;
            runner.jobEnded = job.result() == null ? null : now;
        }
    }

    void started(String name, Instant now) {
        Runner runner = runners.get(name);
        if (runner != null && runner.phase == STARTING) {
            runner.enter(RUNNING, now);
        }
    }

    void ended(String name, ProgramEnd end, Instant now) {
        Runner runner = runners.get(name);
        if (runner == null || runner.phase == CLOSED) {
            return;
        }
        if (!runner.busy && runner.phase == RETIRING) {
            close(runner, null, now);
        } else if (!runner.busy && !end.clean()) {
            close(runner, "it " + end.account(), now);
        } else {
            runner.account = end.account();
            runner.enter(ENDED, now);
        }
    }

    /** The program could not be started, or its pod does not say how it is. A job that it has may well go on. */
    void lost(String name, String why, Instant now) {
        Runner runner = runners.get(name);
        if (runner != null && runner.busy && runner.phase != CLOSED) {
            runner.enter(RUNNING, now);
            orders.add(new AwaitRemoval(name));
        } else {
            fail(name, why, now);
        }
    }

    /** The server's answer to the removal of a retiring runner. */
    void retired(String name, boolean removed, Instant now) {
        Runner runner = runners.get(name);
        if (runner != null && runner.phase == RETIRING) {
            if (removed && !runner.busy) {
                close(runner, null, now);
            } else {
                runner.busy = true;
                runner.enter(RUNNING, now);
            }
        }
    }

    /** The runner cannot work. With a problem, that counts against the label. */
    void fail(String name, @Nullable String problem, Instant now) {
        Runner runner = runners.get(name);
        if (runner != null && runner.phase != CLOSED) {
            close(runner, runner.busy ? null : problem, now);
        }
    }

    /** The allocator has no such request. */
    void forget(String name) {
        runners.remove(name);
    }

    List<RunnerOrder> plan(Instant now) {
        runners.values().forEach(runner -> advance(runner, now));
        Integer wanted =
                draining ? Integer.valueOf(0) : jobs == null ? null : Integer.valueOf(jobs + label.idleRunners());
        if (wanted != null) {
            scale(wanted, now);
        }
        for (Runner runner : runners.values()) {
            if (runner.phase == GRANTED && runner.nodeId != null) {
                runner.enter(STARTING, now);
                orders.add(new StartRunner(runner.name, runner.nodeId, runner.adopted));
            }
        }
        List<RunnerOrder> planned = List.copyOf(orders);
        orders.clear();
        return planned;
    }

    private void advance(Runner runner, Instant now) {
        if (runner.phase == CLOSED) {
            return;
        }
        if (runner.jobEnded != null && (runner.phase == ENDED || isOlder(runner.jobEnded, GRACE, now))) {
            close(runner, null, now);
        } else if (runner.phase == ENDED && isOlder(runner.since, GRACE, now)) {
            close(runner, runner.busy || runner.adopted ? null : "it took no job, and " + runner.account, now);
        } else if (runner.job != null && !runner.jobNoted) {
            runner.jobNoted = true;
            orders.add(new NoteJob(runner.job));
        } else if (runner.trial
                && runner.phase == RUNNING
                && !runner.busy
                && isOlder(runner.since, PROVEN_AFTER, now)) {
            backOff.reset();
        }
    }

    private void scale(int wanted, Instant now) {
        int missing = wanted - count(this::coversDemand);
        int room = label.maxRunners() - count(runner -> runner.phase != CLOSED);
        if (backOff.active()) {
            // One runner finds out as much as many would, and takes less of the pool.
            cancel(runner -> !runner.trial, Integer.MAX_VALUE, now);
            boolean trying = count(runner -> runner.trial && !runner.busy && runner.phase != CLOSED) > 0;
            room = Math.min(room, trying || !backOff.trialDue(now) ? 0 : 1);
        }
        for (int added = 0; added < Math.min(missing, room); added++) {
            var runner = new Runner(names.get(), false, backOff.active(), now);
            runners.put(runner.name, runner);
            orders.add(new AskForNode(runner.name));
        }
        cancel(runner -> true, count(this::coversDemand) - wanted, now);
        retire(count(this::coversDemand) - wanted, now);
    }

    private boolean coversDemand(Runner runner) {
        if (runner.phase == CLOSED || runner.jobEnded != null) {
            return false;
        }
        return runner.busy ? countsRunningJobs : runner.phase != RETIRING;
    }

    /** Gives up runners that were never started, the newest first, so that the others keep their place in line. */
    private void cancel(Predicate<Runner> which, int most, Instant now) {
        List<Runner> unstarted = new ArrayList<>(runners.values());
        unstarted.removeIf(
                which.negate().or(runner -> runner.phase != WAITING && (runner.phase != GRANTED || runner.adopted)));
        Collections.reverse(unstarted);
        unstarted.sort(Comparator.comparing(runner -> runner.phase == GRANTED));
        unstarted.stream().limit(Math.max(0, most)).forEach(runner -> close(runner, null, now));
    }

    private void retire(int spare, Instant now) {
        if (spare <= 0 || spareSince == null) {
            spareSince = spare <= 0 ? null : now;
        } else if (isOlder(spareSince, SPARE_FOR, now)) {
            for (Runner runner : runners.values()) {
                if (runner.phase == RUNNING && !runner.busy && runner.nodeId != null && spare-- > 0) {
                    runner.enter(RETIRING, now);
                    orders.add(new RetireRunner(runner.name, runner.nodeId));
                }
            }
        }
    }

    private void close(Runner runner, @Nullable String problem, Instant now) {
        if (problem != null) {
            backOff.failed(runner.trial, now);
            lastProblem = problem;
        }
        // A server removes a one-job runner by itself when the job ends.
        boolean maybeRegistered =
                runner.jobEnded == null && runner.phase != WAITING && (runner.phase != GRANTED || runner.adopted);
        orders.add(new CloseRunner(runner.name, runner.nodeId, runner.job, maybeRegistered, problem));
        runner.enter(CLOSED, now);
    }

    private static boolean isOlder(Instant time, Duration age, Instant now) {
        return !time.plus(age).isAfter(now);
    }

    private int count(Predicate<Runner> which) {
        return (int) runners.values().stream().filter(which).count();
    }

    boolean has(String name) {
        return runners.containsKey(name);
    }

    boolean isEmpty() {
        return runners.isEmpty();
    }

    /** The last problem, while runners keep failing. */
    Optional<String> failing() {
        return backOff.active() ? Optional.of(lastProblem) : Optional.empty();
    }

    /** The numbers of runners that wait for a node, are connected or starting without a job, and have a job. */
    Map<String, Integer> states() {
        return Map.of(
                "waiting", count(runner -> runner.phase == WAITING),
                "idle", count(runner -> runner.phase != WAITING && runner.phase != CLOSED && !runner.busy),
                "busy", count(runner -> runner.phase != CLOSED && runner.busy));
    }
}
