package dev.podpool.cli.client;

import dev.podpool.api.Event;
import dev.podpool.api.NewHold;
import dev.podpool.api.NodeInfo;
import dev.podpool.cli.Output;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands about nodes. They take Nodepool's flags and print its columns. */
public final class NodeCommands {
    private NodeCommands() {}

    @Command(description = "List the nodes, in Nodepool's columns.")
    public static final class Listing extends ClientCommand {
        @Option(names = "--detail", description = "Add the pool, the request, the hold and the tenant.")
        boolean detail;

        @Mixin
        FilterOptions filter;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            var nodes = filter.nodes(api);
            output.print(nodes, () -> Texts.nodes(nodes, detail));
            return 0;
        }
    }

    @Command(description = "Keep a node and its volumes for debugging, even after its request is released.")
    public static final class Hold extends ClientCommand {
        @Parameters(paramLabel = "NODE", description = "The node's id.")
        String id;

        @Option(names = "--reason", paramLabel = "TEXT", description = "Why it is kept.")
        String reason = "";

        @Option(names = "--owner", paramLabel = "NAME", description = "Who to ask about it. Default: you.")
        @Nullable
        String owner;

        @Option(
                names = "--for",
                paramLabel = "DURATION",
                converter = Times.Seconds.class,
                description = "When the hold ends, such as 4h. Default, and the most: max-hold-age.")
        @Nullable
        Integer seconds;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            var hold = new NewHold(Objects.requireNonNullElse(owner, user()), reason, seconds);
            NodeInfo node = api.post(nodePath(id) + "/hold", hold, NodeInfo.class);
            output.print(node, () -> Texts.nodes(List.of(node), false));
            var end = Objects.requireNonNull(node.hold()).expiresAt();
            output.note(
                    "Held until " + (end == null ? "" : Times.local(end) + ", or ") + "'podpool delete " + id + "'");
            return 0;
        }
    }

    @Command(description = "Delete a node in any state, or all that the filters pick. This also ends a hold.")
    public static final class Delete extends ClientCommand {
        @Parameters(paramLabel = "NODE", arity = "0..1", description = "The node's id.")
        @Nullable
        String id;

        @Mixin
        BulkOptions bulk;

        @Option(names = "--now", description = "Wait until its pod and volumes are gone.")
        boolean now;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            if (bulk.applies(id)) {
                List<NodeInfo> nodes = bulk.delete(api, id, output);
                if (now && !bulk.dryRun) {
                    nodes.stream()
                            .filter(node -> !node.state().equals("deleted"))
                            .forEach(node -> awaitGone(api, node));
                }
                return bulk.exitCode();
            }
            NodeInfo deleting;
            try {
                deleting = api.delete(nodePath(Objects.requireNonNull(id)), NodeInfo.class);
            } catch (ApiException e) {
                // As in Nodepool, a node that is already gone is no failure.
                if (e.status() != HttpURLConnection.HTTP_NOT_FOUND
                        || !String.valueOf(e.getMessage()).contains("no node")) {
                    throw e;
                }
                output.note("There is no node " + id);
                return 0;
            }
            NodeInfo node = now && !deleting.state().equals("deleted") ? awaitGone(api, deleting) : deleting;
            output.print(node, () -> Texts.nodes(List.of(node), false));
            return 0;
        }

        private static NodeInfo awaitGone(Api api, NodeInfo deleting) {
            var latest = new AtomicReference<>(deleting);
            String query =
                    Api.query("follow", true, "since", deleting.stateSince().minusSeconds(5));
            api.stream("/v1/events" + query, Event.class, event -> {
                NodeInfo node = event.node();
                if (node == null || !node.id().equals(deleting.id())) {
                    return true;
                }
                latest.set(node);
                return !node.state().equals("deleted") && !node.stuck();
            });
            NodeInfo node = Objects.requireNonNull(latest.get());
            if (!node.state().equals("deleted")) {
                throw new IllegalStateException(
                        "node " + node.id() + " is still " + Texts.withReason(node.state(), node.reason()));
            }
            return node;
        }
    }
}
