package dev.podpool.cli.jobs;

import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.Progress;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run a command in a node that is held or was requested with --credentials.",
        showEndOfOptionsDelimiterInUsageHelp = true)
public final class ExecCommand extends JobCommand {
    @Parameters(index = "0", paramLabel = "NODE", description = "The id of the node, or of its request.")
    String id;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "COMMAND", description = "No shell expands it.")
    List<String> command;

    @Mixin
    JobOptions options;

    @Mixin
    FailureHold hold;

    @Override
    int run(Api api, Progress progress) throws IOException, InterruptedException {
        RemoteNode node = node(api, id, progress);
        Job.JobResult result = options.toJob(command, environment()).run(node, true);
        if (result.exitCode() != 0 && !result.cancelled()) {
            hold.apply(node, environment().user(), "its command exited with " + result.exitCode());
        }
        return result.exitCode();
    }
}
