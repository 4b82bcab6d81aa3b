package dev.podpool.cli.jobs;

import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.api.NewRequest;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ApiException;
import dev.podpool.cli.client.ClientCommand;
import dev.podpool.cli.client.OwnedRequest;
import dev.podpool.cli.client.Progress;
import dev.podpool.cli.client.RequestOptions;
import dev.podpool.cli.client.Texts;
import dev.podpool.cli.client.Times;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Get a node, run a command in it, release it, and exit as the command did.",
        showEndOfOptionsDelimiterInUsageHelp = true)
public final class RunCommand extends JobCommand {
    @Parameters(index = "0", paramLabel = "LABEL", description = "The kind of node.")
    String label;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "COMMAND", description = "No shell expands it.")
    List<String> command;

    @Mixin
    JobOptions jobOptions;

    @Mixin
    FailureHold hold;

    @Mixin
    RequestOptions options;

    @Option(
            names = "--lease",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            description = "How long the node stays if this process is killed. Default: 60s.")
    int lease = 60;

    @Override
    int run(Api api, Progress progress) throws IOException, InterruptedException {
        Job job = jobOptions.toJob(command, environment());
        options.makeExclusive();
        NewRequest request =
                options.toRequest(List.of(label), lease, true, environment().user());
        try (var open = new OwnedRequest(api, request, options.freshId(), progress)) {
            RequestInfo status = await(open, request);
            if (!status.fulfilled()) {
                open.keep();
                throw new IllegalStateException(Texts.sentence(status));
            }
            GrantedNodeInfo granted = status.nodes().get(0);
            progress.say("running in node " + granted.id() + " (" + granted.namespace() + "/" + granted.pod() + ")");
            try (var renewals = new LeaseKeeper(api, status.id(), lease, false, progress)) {
                return runJob(job, node(api, granted.id(), progress), status.id());
            }
        }
    }

    private RequestInfo await(OwnedRequest open, NewRequest request) {
        open.outlastOutagesOf(Duration.ofSeconds(maxOutage));
        try {
            return open.await(true);
        } catch (ApiException e) {
            if (e.status() == HttpURLConnection.HTTP_CONFLICT) {
                throw new IllegalStateException(
                        "the id " + request.id() + " is taken by a request with other contents, or by another run", e);
            }
            throw e;
        }
    }

    private int runJob(Job job, RemoteNode node, String requestId) throws IOException, InterruptedException {
        Job.JobResult result;
        try {
            result = job.run(node, false);
        } catch (RuntimeException e) {
            if (e instanceof ApiException refused && refused.passing()) {
                throw e;
            }
            RequestInfo status = node.api().get(ClientCommand.requestPath(requestId), RequestInfo.class);
            if (!status.fulfilled()) {
                throw new IllegalStateException("the command has no result. " + Texts.sentence(status), e);
            }
            hold.apply(node, environment().user(), "its command has no result");
            throw e;
        }
        if (result.exitCode() != 0 && !result.cancelled()) {
            hold.apply(node, environment().user(), "its command exited with " + result.exitCode());
        }
        return result.exitCode();
    }
}
