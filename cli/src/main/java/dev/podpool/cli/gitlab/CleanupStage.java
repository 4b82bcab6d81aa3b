package dev.podpool.cli.gitlab;

import dev.podpool.api.RequestInfo;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ApiException;
import dev.podpool.cli.client.ClientCommand;
import dev.podpool.cli.client.Progress;
import dev.podpool.cli.jobs.RemoteNode;
import java.net.HttpURLConnection;
import picocli.CommandLine.Command;

@Command(name = "cleanup", description = "For cleanup_exec: give the job's node back.")
final class CleanupStage extends ExecutorStage {
    @Override
    boolean run(Progress progress) {
        // The runner also cleans up after a config stage that failed.
        if (environment().get(REQUEST_VARIABLE).isPresent()) {
            release(node(new Api(environment()), progress));
        }
        return true;
    }

    static void release(RemoteNode node) {
        try {
            node.outage().outlast(() -> node.api().delete(ClientCommand.requestPath(node.id()), RequestInfo.class));
        } catch (ApiException e) {
            // A job that was refused has no request.
            if (e.status() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
        }
    }
}
