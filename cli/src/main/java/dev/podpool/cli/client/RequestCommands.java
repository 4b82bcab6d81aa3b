package dev.podpool.cli.client;

import dev.podpool.api.Explanation;
import dev.podpool.api.NewPriority;
import dev.podpool.api.Renewal;
import dev.podpool.api.RequestInfo;
import dev.podpool.api.Table;
import dev.podpool.api.nodepool.Column;
import dev.podpool.api.nodepool.NodepoolColumns;
import dev.podpool.cli.Output;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The commands about requests. */
public final class RequestCommands {
    private RequestCommands() {}

    @Command(description = "Ask for one node of each label, and wait for them. Ctrl-C cancels.")
    public static final class Request extends ClientCommand {
        @Parameters(paramLabel = "LABEL", arity = "1..*", description = "Name a label twice for two nodes.")
        List<String> labels;

        @Mixin
        RequestOptions options;

        @Option(
                names = "--lease",
                paramLabel = "DURATION",
                converter = Times.Seconds.class,
                description = "Take the nodes back after this long without a renewal. Default: 24h; 0 means never.")
        @Nullable
        Integer lease;

        @Option(names = "--credentials", description = "Get a token for each node, for exec and kubeconfig.")
        boolean credentials;

        @Option(names = "--no-wait", description = "Return as soon as the request is accepted.")
        boolean noWait;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            var request = options.toRequest(labels, lease, credentials, user());
            try (var open = new OwnedRequest(
                    api,
                    request,
                    options.freshId(),
                    new Progress(spec.commandLine().getErr(), false))) {
                RequestInfo status = noWait ? open.send() : open.await(false);
                open.keep();
                boolean well = status.pending() || status.fulfilled();
                if (well || output.json()) {
                    output.print(status, () -> Texts.withNodes(status));
                }
                if (!well) {
                    throw new IllegalStateException(Texts.sentence(status));
                }
                return 0;
            }
        }
    }

    /** Changes one request and says where it then stands. */
    abstract static class Change extends ClientCommand {
        @Parameters(paramLabel = "ID", description = "The request.")
        String id;

        @Mixin
        Output output;

        abstract RequestInfo change(Api api, String path);

        @Override
        int run(Api api) {
            RequestInfo status = change(api, requestPath(id));
            output.print(status, () -> Texts.sentence(status));
            return 0;
        }
    }

    @Command(description = "Cancel a request or give back its nodes, or do so for all that the filters pick.")
    public static final class Release extends ClientCommand {
        @Parameters(paramLabel = "ID", arity = "0..1", description = "The request.")
        @Nullable
        String id;

        @Mixin
        BulkOptions bulk;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            if (bulk.applies(id)) {
                return bulk.release(api, id, output);
            }
            RequestInfo status = api.delete(requestPath(Objects.requireNonNull(id)), RequestInfo.class);
            output.print(status, () -> Texts.sentence(status));
            return 0;
        }
    }

    @Command(description = "Start a request's lease afresh.")
    public static final class Renew extends Change {
        @Option(
                names = "--lease",
                paramLabel = "DURATION",
                converter = Times.Seconds.class,
                description = "Its length from now on. Default: as before.")
        @Nullable
        Integer lease;

        @Override
        RequestInfo change(Api api, String path) {
            return api.post(path + "/renew", new Renewal(lease), RequestInfo.class);
        }
    }

    @Command(description = "Move a waiting request in the line.")
    public static final class Revise extends Change {
        @Option(names = "--priority", paramLabel = "N", description = "Lower is first.")
        @Nullable
        Integer priority;

        @Option(names = "--relative-priority", paramLabel = "N", description = "Orders a tenant's equal priorities.")
        @Nullable
        Integer relativePriority;

        @Override
        RequestInfo change(Api api, String path) {
            if (priority == null && relativePriority == null) {
                throw new ParameterException(spec.commandLine(), "give --priority or --relative-priority");
            }
            return api.post(path + "/priority", new NewPriority(priority, relativePriority), RequestInfo.class);
        }
    }

    @Command(description = "Say where a request stands, what blocks it, and its place in line.")
    public static final class Explain extends ClientCommand {
        @Parameters(paramLabel = "ID", description = "The request.")
        String id;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            Explanation answer = api.get(requestPath(id) + "/explanation", Explanation.class);
            RequestInfo request = answer.request();
            String place = answer.placeInLine() == null ? "" : "\nIt is number " + answer.placeInLine() + " in line";
            String asked = "It asked for %s at %s, for tenant %s with priority %d"
                    .formatted(
                            String.join(", ", request.labels()),
                            Times.local(request.createdAt()),
                            request.tenant(),
                            request.priority());
            output.print(answer, () -> Texts.withNodes(request) + place + "\n" + Output.plain(asked));
            return 0;
        }
    }

    @Command(description = "List the requests that have not ended, in Nodepool's columns.")
    public static final class Listing extends ClientCommand {
        @Mixin
        FilterOptions filter;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            var requests = filter.requests(api);
            output.print(requests, () -> table(requests));
            return 0;
        }

        /** Nodepool's columns come first, with its words for the states. */
        private static Table table(List<RequestInfo> requests) {
            Instant now = Instant.now();
            List<Column<RequestInfo>> columns = new ArrayList<>(NodepoolColumns.REQUEST);
            columns.add(new Column<>("tenant", "Tenant", RequestInfo::tenant));
            columns.add(new Column<>("age", "Age", request -> NodepoolColumns.age(request.createdAt(), now)));
            columns.add(new Column<>("reason", "Reason", RequestInfo::reason));
            return Column.table(columns, NodepoolColumns.listed(requests));
        }
    }
}
