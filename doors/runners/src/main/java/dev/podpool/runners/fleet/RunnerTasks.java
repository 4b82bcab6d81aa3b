package dev.podpool.runners.fleet;

import dev.podpool.runners.ci.CiException;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.ci.CiSystem.Enrolment;
import dev.podpool.runners.fleet.RunnerOrder.RetireRunner;
import dev.podpool.runners.fleet.RunnerOrder.StartRunner;
import dev.podpool.runners.fleet.RunnerPrograms.ProgramEnd;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the orders that block on a pod or the CI server. Each method is called on the door's loop, and returns at once. */
final class RunnerTasks {
    private static final Logger LOG = LoggerFactory.getLogger(RunnerTasks.class);
    private static final Duration ASK_AGAIN = Duration.ofSeconds(30);

    /** The thread that waits for a runner, and the lock that it holds while it registers that. */
    private record Minder(Thread thread, Object registering) {
        /** A registration that is under way ends first, since it could otherwise land after the runner's removal. */
        void dismiss() {
            synchronized (registering) {
                thread.interrupt();
            }
        }
    }

    private final CiSystem system;
    private final RunnerPrograms programs;
    private final FleetThreads threads;
    private final Executor loop;
    private final Map<String, Minder> minders = new HashMap<>();

    RunnerTasks(CiSystem system, RunnerPrograms programs, FleetThreads threads, Executor loop) {
        this.system = system;
        this.programs = programs;
        this.threads = threads;
        this.loop = loop;
    }

    /** Starts a runner unless that was done, and waits for its end. */
    void start(StartRunner order, String label, RunnerSet set, Runnable afterEnd) {
        String runner = order.runner();
        Object registering = new Object();
        Thread thread = threads.start("runner", () -> {
            try {
                if (!order.maybeStarted() || !programs.wasStarted(order.nodeId())) {
                    Enrolment enrolment;
                    synchronized (registering) {
                        enrolment = threads.inTurn(() -> register(order, label));
                    }
                    programs.start(order.nodeId(), enrolment);
                }
                loop.execute(() -> set.started(runner, Instant.now()));
                ProgramEnd end = programs.await(order.nodeId());
                loop.execute(() -> set.ended(runner, end, Instant.now()));
                afterEnd.run();
            } catch (RuntimeException e) {
                loop.execute(() -> set.lost(runner, String.valueOf(e.getMessage()), Instant.now()));
            }
        });
        minders.put(runner, new Minder(thread, registering));
    }

    private Enrolment register(StartRunner order, String label) {
        // The secret of an earlier registration never reached the pod, and cannot be had again.
        if (order.maybeStarted()) {
            system.remove(order.runner());
        }
        return system.register(order.runner(), label);
    }

    /** A server takes a one-job runner off its list when the job ends. */
    void awaitRemoval(String runner, RunnerSet set) {
        FleetThreads.BlockingTask waiting = () -> {
            do {
                Thread.sleep(ASK_AGAIN.toMillis());
            } while (threads.inTurn(() -> system.registered(Set.of(runner))).contains(runner));
            loop.execute(() -> set.ended(runner, new ProgramEnd(true, ""), Instant.now()));
        };
        minders.put(
                runner, new Minder(threads.start("runner", () -> threads.insist(waiting, LOG::debug)), new Object()));
    }

    void retire(RetireRunner order, RunnerSet set) {
        threads.start("runner-retire", () -> {
            if (system.protectsBusyRunners()) {
                threads.insist(
                        () -> {
                            boolean removed = threads.inTurn(() -> system.remove(order.runner()));
                            loop.execute(() -> set.retired(order.runner(), removed, Instant.now()));
                        },
                        LOG::debug);
                return;
            }
            try {
                programs.askToStop(order.nodeId());
            } catch (RuntimeException nodeIsGone) {
                LOG.debug("Runner {} needs no stopping: {}", order.runner(), nodeIsGone.getMessage());
            }
        });
    }

    /** Stops waiting for a runner, and removes its registration if it may have one. */
    void clearUp(String runner, boolean maybeRegistered) {
        Minder minder = minders.remove(runner);
        threads.start("runner-remove", () -> {
            if (minder != null) {
                minder.dismiss();
            }
            threads.insist(
                    () -> {
                        // GitHub refuses until it has noticed that the job of a dead runner is over.
                        if (maybeRegistered && !threads.inTurn(() -> system.remove(runner))) {
                            throw new CiException("runner " + runner + " still has a job");
                        }
                    },
                    LOG::debug);
        });
    }
}
