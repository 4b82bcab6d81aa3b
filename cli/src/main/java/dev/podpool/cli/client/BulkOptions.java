package dev.podpool.cli.client;

import dev.podpool.api.Explanation;
import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.Output;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Lets {@code release} and {@code delete} act on all that a filter picks, or only show what that is. */
final class BulkOptions {
    private static final int CALLS_AT_ONCE = 16;

    @Mixin
    FilterOptions filter;

    @Option(names = "--dry-run", description = "Show what it would act on, and change nothing.")
    boolean dryRun;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    private volatile boolean someSkipped;

    /** Whether this is for the bulk options to do, and not for the command's own way with one id. */
    boolean applies(@Nullable String id) {
        if ((id == null) == filter.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(),
                    "give either an id, or some of --tenant, --label, --provider, --state and --requestor");
        }
        return id == null || dryRun;
    }

    /** The requests that wait go first, so that none of them is launched in the room that the others leave. */
    int release(Api api, @Nullable String id, Output output) {
        List<RequestInfo> picked = id == null
                ? filter.requests(api)
                : List.of(api.get(ClientCommand.requestPath(id) + "/explanation", Explanation.class)
                        .request());
        List<RequestInfo> shown = new ArrayList<>(dryRun ? picked : List.of());
        for (String state : dryRun ? List.<String>of() : List.of("waiting", "launching", "fulfilled")) {
            shown.addAll(each(
                    picked.stream()
                            .filter(request -> request.state().equals(state))
                            .toList(),
                    output,
                    request -> api.delete(
                            ClientCommand.requestPath(request.id())
                                    + Api.query("ifState", filter.state == null ? null : state),
                            RequestInfo.class)));
        }
        output.print(shown, () -> ListCommands.requestTable(shown));
        output.note((dryRun ? "Would release " : "Released ") + count(shown.size(), "request"));
        return exitCode();
    }

    /** Each call names the state that was listed, so a warm node that a job has just taken is spared. */
    List<NodeInfo> delete(Api api, @Nullable String id, Output output) {
        List<NodeInfo> picked =
                id == null ? filter.nodes(api) : List.of(api.get(ClientCommand.nodePath(id), NodeInfo.class));
        List<NodeInfo> shown = dryRun
                ? picked
                : each(
                        picked,
                        output,
                        node -> api.delete(
                                ClientCommand.nodePath(node.id()) + Api.query("ifState", node.state()),
                                NodeInfo.class));
        long jobs = picked.stream().filter(NodeInfo::hasJob).count();
        output.print(shown, () -> ListCommands.nodeTable(shown));
        output.note(
                dryRun
                        ? "Would delete " + count(shown.size(), "node") + ", " + jobs + " of them in use by a job"
                        : "Deleted " + count(shown.size(), "node"));
        return shown;
    }

    int exitCode() {
        return someSkipped ? 1 : 0;
    }

    private <T> List<T> each(List<T> items, Output output, UnaryOperator<T> call) {
        ExecutorService threads = Executors.newFixedThreadPool(CALLS_AT_ONCE);
        try {
            return items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> attempt(item, output, call), threads))
                    .toList()
                    .stream()
                    .flatMap(answer -> answer.join().stream())
                    .toList();
        } finally {
            threads.shutdownNow();
        }
    }

    private <T> Optional<T> attempt(T item, Output output, UnaryOperator<T> call) {
        try {
            return Optional.of(call.apply(item));
        } catch (ApiException e) {
            if (e.status() == HttpURLConnection.HTTP_CONFLICT) {
                output.note("Skipped: " + e.getMessage());
                someSkipped = true;
            } else if (e.status() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
