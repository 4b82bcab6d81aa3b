package dev.podpool.runners.fleet;

import dev.podpool.runners.ci.CiSystem.Enrolment;

/**
 * The runner's program in each node. Every call blocks, rides out outages of the cluster, and is safe to repeat. It
 * throws an {@code IllegalStateException} that says why if the node cannot be used.
 */
public interface RunnerPrograms {
    /**
     * How a program ended.
     *
     * @param clean whether that was with 0, which for GitHub's runner does not mean that it worked
     * @param account its exit code and last line, as the end of a sentence
     */
    record ProgramEnd(boolean clean, String account) {}

    boolean wasStarted(String nodeId) throws InterruptedException;

    void start(String nodeId, Enrolment enrolment) throws InterruptedException;

    ProgramEnd await(String nodeId) throws InterruptedException;

    /** Sends SIGTERM to the program, and not to the job that it may be running. */
    void askToStop(String nodeId) throws InterruptedException;
}
