package dev.podpool.runners.ci;

import java.util.Collection;
import java.util.List;
import java.util.Set;

/** An adapter for one {@link CiConnection}. Its calls block, may overlap, and throw {@link CiException}. */
public interface CiSystem {
    /**
     * How a runner is started.
     *
     * @param script for {@code sh}; it gets the runner's program as {@code $0}, and the secret on standard input
     */
    record Enrolment(String script, String secret) {
        @Override
        public String toString() {
            return script;
        }
    }

    /**
     * The sources of demand, which together cover the connection's labels.
     *
     * @param running the jobs that an earlier leader saw runners take
     */
    List<DemandFeed> feeds(Collection<JobReport> running);

    /** Whether the numbers of jobs that the feeds give include those that runners have taken. */
    boolean countsRunningJobs();

    /** Registers a runner for one job. */
    Enrolment register(String runner, String label);

    /** Makes sure that no runner of this name is registered. Returns false if the server refuses because it is busy. */
    boolean remove(String runner);

    /**
     * Whether the server refuses to remove a busy runner. If it does not, an idle runner is stopped with SIGTERM, which
     * lets a job finish that it has just taken.
     */
    boolean protectsBusyRunners();

    /** The door's runners that are registered: all of them if the server can list them, or else those among the suspects. */
    Set<String> registered(Set<String> suspects);

    /** The names under which images have the runner's program. The first that is there is started. */
    List<String> programs();

    /** Tries the address, the secret and its rights, and registers nothing. */
    void check();

    /** What the secret must be allowed. */
    String rights();
}
