package dev.podpool.runners.fleet;

import dev.podpool.runners.ci.JobReport;
import org.jspecify.annotations.Nullable;

/** What a {@link RunnerSet} wants done for a runner. */
sealed interface RunnerOrder {
    record AskForNode(String runner) implements RunnerOrder {}

    /** @param maybeStarted whether to look for a running program first */
    record StartRunner(String runner, String nodeId, boolean maybeStarted) implements RunnerOrder {}

    /** Stops a runner in a way that spares a job which it has just taken. */
    record RetireRunner(String runner, String nodeId) implements RunnerOrder {}

    /** Learns from the CI server when a busy runner ends, because its pod can no longer tell. */
    record AwaitRemoval(String runner) implements RunnerOrder {}

    /** Writes a job into its request's metadata. */
    record NoteJob(JobReport job) implements RunnerOrder {}

    /**
     * Releases a runner's request.
     *
     * @param job its job, with the result if that is known
     * @param maybeRegistered whether the CI system may still list the runner
     * @param problem why the runner failed
     */
    record CloseRunner(
            String runner,
            @Nullable String nodeId,
            @Nullable JobReport job,
            boolean maybeRegistered,
            @Nullable String problem)
            implements RunnerOrder {}
}
