package dev.podpool.cli.jobs;

import dev.podpool.cli.Environment;
import dev.podpool.cli.Podpool;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.Progress;
import dev.podpool.cli.client.Times;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A subcommand that works inside a node. */
@Command(
        sortOptions = false,
        exitCodeOnExecutionException = JobCommand.OWN_FAILURE,
        footer = "%nIt calls PODPOOL_URL with PODPOOL_TOKEN, or else the standalone that you run on this machine.")
abstract class JobCommand implements Callable<Integer> {
    /** As with {@code docker run}, it tells podpool's failure from the command's. */
    static final int OWN_FAILURE = 125;

    @Spec
    CommandSpec spec;

    @Option(
            names = {"-q", "--quiet"},
            description = "Show no progress.")
    boolean quiet;

    @Option(names = "--container", paramLabel = "NAME", description = "Default: the job's.")
    @Nullable
    String container;

    @Option(
            names = "--max-outage",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            description = "Give up when podpool or the node is out of reach for this long. Default: 5m.")
    int maxOutage = 300;

    /** Returns the exit code. */
    abstract int run(Api api, Progress progress) throws Exception;

    @Override
    public Integer call() throws Exception {
        return run(new Api(environment()), new Progress(spec.commandLine().getErr(), quiet));
    }

    Environment environment() {
        return Podpool.environment(spec);
    }

    /** Without a token, nobody has said where podpool is, and there is no point in waiting for it. */
    RemoteNode node(Api api, String id, Progress progress) {
        return new RemoteNode(api, id, container, progress, Duration.ofSeconds(api.hasToken() ? maxOutage : 0));
    }
}
