package dev.podpool.cli.gitlab;

import dev.podpool.cli.Environment;
import dev.podpool.cli.Podpool;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.Outage;
import dev.podpool.cli.client.Progress;
import dev.podpool.cli.jobs.RemoteNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** One call from gitlab-runner. The runner says in variables which exit code means whose failure. */
abstract class ExecutorStage implements Callable<Integer> {
    /** The runner passes it from the config stage to the later ones. A job's own variables all get a prefix. */
    static final String REQUEST_VARIABLE = "PODPOOL_GITLAB_REQUEST";

    /** It must outlast the gap between two stages, when nothing renews it. */
    static final int LEASE_SECONDS = 120;

    /** The job asks for what cannot be served. Trying again would not help, so it counts as the job's failure. */
    static final class JobRefused extends RuntimeException {
        private static final long serialVersionUID = 1;

        JobRefused(String message) {
            super(message);
        }
    }

    @Spec
    CommandSpec spec;

    /** Returns whether the job goes on. */
    abstract boolean run(Progress progress) throws IOException;

    @Override
    public Integer call() {
        int buildFailure = Integer.parseInt(variable("BUILD_FAILURE_EXIT_CODE"));
        int systemFailure = Integer.parseInt(variable("SYSTEM_FAILURE_EXIT_CODE"));
        var progress = new Progress(spec.commandLine().getErr(), false);
        try {
            return run(progress) ? 0 : buildFailure;
        } catch (IOException | RuntimeException e) {
            progress.warn(Objects.toString(e.getMessage(), "it failed"));
            return e instanceof JobRefused ? buildFailure : systemFailure;
        }
    }

    Environment environment() {
        return Podpool.environment(spec);
    }

    String variable(String name) {
        return environment()
                .get(name)
                .orElseThrow(() -> new IllegalArgumentException(name + " is not set. gitlab-runner 14 or later sets it,"
                        + " if config_exec, prepare_exec, run_exec and cleanup_exec all call podpool"));
    }

    GitLabJob job() {
        return GitLabJob.read(Path.of(variable("JOB_RESPONSE_FILE")));
    }

    RemoteNode node(Api api, Progress progress) {
        return new RemoteNode(api, variable(REQUEST_VARIABLE), null, progress, Outage.DEFAULT_PATIENCE);
    }

    /** A runner that is killed calls no cleanup and leaves its driver running, which must not keep the node. */
    static void whenRunnerDies(Runnable action) {
        long runner = parent();
        var timer = Executors.newSingleThreadScheduledExecutor(task -> {
            var thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        });
        Runnable look = () -> {
            if (parent() != runner) {
                timer.shutdown();
                action.run();
            }
        };
        var unused = timer.scheduleWithFixedDelay(look, 1, 1, TimeUnit.SECONDS);
    }

    private static long parent() {
        return ProcessHandle.current().parent().map(ProcessHandle::pid).orElse(0L);
    }
}
