package dev.podpool.cli.client;

import dev.podpool.api.CapacityInfo;
import dev.podpool.api.Event;
import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.api.Table;
import dev.podpool.cli.Output;
import dev.podpool.formats.PoolNames;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands about the pool as a whole. */
public final class ReportCommands {
    static final String TIME_FORMS = "2h (ago), 2027-01-31 or 2027-01-31T12:00:00Z";

    private ReportCommands() {}

    @Command(description = "Show how full each provider, pool and tenant is.")
    public static final class Pools extends ClientCommand {
        @Mixin
        Output output;

        @Override
        int run(Api api) {
            var all = List.of(api.get("/v1/pools", CapacityInfo[].class));
            var table = new Table("Scope", "Name", "Pods", "Waiting", "Other Limits", "Labels");
            for (CapacityInfo row : all) {
                String others = row.limits().keySet().stream()
                        .filter(resource -> !resource.equals("pods"))
                        .sorted()
                        .map(resource -> resource + " " + fullness(row, resource))
                        .collect(Collectors.joining(", "));
                table.row(
                        row.scope(),
                        row.name() + (row.drained() ? " (drained)" : ""),
                        fullness(row, "pods"),
                        row.waiting(),
                        others,
                        row.labels().stream()
                                .map(label -> row.resting().containsKey(label)
                                        ? label + " (resting: " + row.resting().get(label) + ")"
                                        : label)
                                .toList());
            }
            output.print(all, () -> table);
            return 0;
        }

        private static String fullness(CapacityInfo row, String resource) {
            Double limit = row.limits().get(resource);
            return number(row.used().getOrDefault(resource, 0.0)) + (limit == null ? "" : " of " + number(limit));
        }

        private static String number(double amount) {
            return BigDecimal.valueOf(amount).stripTrailingZeros().toPlainString();
        }
    }

    @Command(description = "Replay or follow what happened, to one request or to all.")
    public static final class Events extends ClientCommand {
        @Parameters(paramLabel = "ID", arity = "0..1", description = "Only this request and its nodes.")
        @Nullable
        String id;

        @Option(
                names = {"-f", "--follow"},
                description = "Go on with new events; for one request, until it is over.")
        boolean follow;

        @Option(
                names = "--since",
                paramLabel = "TIME",
                converter = Times.Moment.class,
                description = TIME_FORMS + ". Default: the request's start, else now if following, else 1h.")
        @Nullable
        Instant since;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            api.stream(
                    "/v1/events" + Api.query("request", id, "since", since, "follow", follow, "config", true),
                    Event.class,
                    event -> {
                        output.print(
                                event,
                                () -> Times.local(event.time(), "yyyy-MM-dd HH:mm:ss.SSS") + "  " + line(event)
                                        + author(event));
                        // Stops when the reader of a pipe has had enough.
                        return !spec.commandLine().getOut().checkError();
                    });
            return 0;
        }

        private static String author(Event event) {
            return event.by() == null || event.by().equals("podpool") ? "" : " (by " + Output.plain(event.by()) + ")";
        }

        private static String line(Event event) {
            Event.ConfigInfo config = event.config();
            if (config != null) {
                return "config version " + config.version() + " in force"
                        + (config.drained().isEmpty()
                                ? ""
                                : Output.plain(", with " + String.join(", ", config.drained()) + " drained"));
            }
            RequestInfo request = event.request();
            if (request != null) {
                String labels = Output.plain(String.join(", ", request.labels()));
                return "request %s (%s) %s"
                        .formatted(request.id(), labels, Texts.withReason(request.state(), request.reason()));
            }
            NodeInfo node = Objects.requireNonNull(event.node());
            String place = Output.plain(node.label() + " in " + PoolNames.of(node.provider(), node.pool()));
            String reason = node.hold() == null ? node.reason() : node.hold().reason();
            return "node %s (%s) %s".formatted(node.id(), place, Texts.withReason(node.state(), reason));
        }
    }
}
