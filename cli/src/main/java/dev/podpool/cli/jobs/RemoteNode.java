package dev.podpool.cli.jobs;

import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ClientCommand;
import dev.podpool.cli.client.Outage;
import dev.podpool.cli.client.Progress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where commands run, and how their client behaves.
 *
 * @param id the node's, or its request's
 * @param container null for the job's
 * @param patience how long an outage may last
 */
public record RemoteNode(Api api, String id, @Nullable String container, Progress progress, Duration patience) {
    String path(String rest, Object... query) {
        String parameters = Api.query(query);
        String own = Api.query("container", container);
        return ClientCommand.nodePath(id)
                + rest
                + (parameters.isEmpty() || own.isEmpty() ? parameters + own : parameters + "&" + own.substring(1));
    }

    public Outage outage() {
        return new Outage(progress, patience);
    }
}
