package dev.podpool.cli.jobs;

import dev.podpool.api.NewHold;
import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ApiException;
import dev.podpool.cli.client.ClientCommand;
import dev.podpool.cli.client.Times;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The option {@code --hold-on-failure}. */
public final class FailureHold {
    private static final String DEFAULT = "2h";

    @Option(
            names = "--hold-on-failure",
            arity = "0..1",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            preprocessor = AttachedValueOnly.class,
            description = "If the command fails, keep the node for debugging. Default: " + DEFAULT + ".")
    @Nullable
    Integer seconds;

    /** Without this, the label in {@code --hold-on-failure LABEL} would be read as a duration. */
    static final class AttachedValueOnly implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // The interface is picocli's.
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (!"=".equals(info.get("separator"))
                    && (words.isEmpty() || !words.peek().matches("(\\d+[dhms])+"))) {
                words.push(DEFAULT);
            }
            return false;
        }
    }

    /** Holds the node if that was asked for, and says how to enter it. */
    public void apply(RemoteNode node, @Nullable String owner, String reason) {
        if (seconds == null) {
            return;
        }
        try {
            var hold = new NewHold(owner, reason, seconds);
            NodeInfo held = node.outage().outlast(() -> hold(node.api(), node.id(), hold));
            Instant end = Objects.requireNonNull(held.hold()).expiresAt();
            node.progress()
                    .warn(
                            "node %1$s is held%2$s. Enter it with 'podpool shell %1$s', and free it with 'podpool delete %1$s'. See %3$s"
                                    .formatted(
                                            held.id(),
                                            end == null ? "" : " until " + Times.local(end),
                                            node.api().page("node", held.id())));
        } catch (ApiException e) {
            node.progress().warn("cannot hold the node: " + e.getMessage());
        }
    }

    private static NodeInfo hold(Api api, String nodeOrRequest, NewHold hold) {
        try {
            return api.post(ClientCommand.nodePath(nodeOrRequest) + "/hold", hold, NodeInfo.class);
        } catch (ApiException e) {
            if (e.status() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
            RequestInfo request = api.get(ClientCommand.requestPath(nodeOrRequest), RequestInfo.class);
            String id =
                    request.nodes().stream().findFirst().orElseThrow(() -> e).id();
            return api.post(ClientCommand.nodePath(id) + "/hold", hold, NodeInfo.class);
        }
    }
}
