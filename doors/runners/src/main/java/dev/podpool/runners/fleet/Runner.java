package dev.podpool.runners.fleet;

import dev.podpool.runners.ci.JobReport;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One runner, from its request to its release. Only its {@link RunnerSet} changes it. */
final class Runner {
    enum RunnerPhase {
        /** Its request waits for a node. */
        WAITING,
        /** It has a node, and is about to be started. */
        GRANTED,
        STARTING,
        RUNNING,
        /** It is not needed, and has been asked to go unless it has just taken a job. */
        RETIRING,
        /** Its program has ended, and the CI system has a moment to say how the job went. */
        ENDED,
        /** Its release has been ordered. */
        CLOSED
    }

    final String name;

    /** Whether an earlier leader asked for it, and so may have registered or started it. */
    final boolean adopted;

    /** Whether it was asked for to see if a failing label works again. */
    final boolean trial;

    RunnerPhase phase = RunnerPhase.WAITING;
    Instant since;

    @Nullable
    String nodeId;

    @Nullable
    JobReport job;

    @Nullable
    Instant jobEnded;

    /** Whether it has a job, which can be known before the job is. */
    boolean busy;

    boolean jobNoted;

    /** How its program ended, in case it turns out to have had no job. */
    String account = "";

    Runner(String name, boolean adopted, boolean trial, Instant now) {
        this.name = name;
        this.adopted = adopted;
        this.trial = trial;
        this.since = now;
    }

    void enter(RunnerPhase next, Instant now) {
        phase = next;
        since = now;
    }
}
