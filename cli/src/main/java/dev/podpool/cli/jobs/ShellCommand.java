package dev.podpool.cli.jobs;

import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.Progress;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Open a shell in a node that is held or was requested with --credentials.")
public final class ShellCommand extends JobCommand {
    private static final List<String> BEST_SHELL =
            List.of("/bin/sh", "-c", "command -v bash >/dev/null && exec bash; exec /bin/sh");

    @Parameters(paramLabel = "NODE", description = "The id of the node, or of its request.")
    String id;

    @Mixin
    JobOptions options;

    @Override
    int run(Api api, Progress progress) throws IOException, InterruptedException {
        options.terminal = true;
        return options.toJob(BEST_SHELL, environment())
                .run(node(api, id, progress), true)
                .exitCode();
    }
}
