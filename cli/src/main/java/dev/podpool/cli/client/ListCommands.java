package dev.podpool.cli.client;

import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.api.Table;
import dev.podpool.cli.Output;
import dev.podpool.formats.PoolNames;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Requests and nodes in podpool's own columns. */
public final class ListCommands {
    /** One long text would widen every row. JSON has all of it. */
    private static final int CELL_WIDTH = 120;

    private ListCommands() {}

    @Command(description = "List the requests that have not ended, with priority, tenant and metadata.")
    public static final class Requests extends ClientCommand {
        @Mixin
        FilterOptions filter;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            List<RequestInfo> requests = filter.requests(api);
            output.print(requests, () -> requestTable(requests));
            return 0;
        }
    }

    @Command(description = "List the nodes, with tenant, pod, request and metadata.")
    public static final class Nodes extends ClientCommand {
        @Mixin
        FilterOptions filter;

        @Mixin
        Output output;

        @Override
        int run(Api api) {
            List<NodeInfo> nodes = filter.nodes(api);
            output.print(nodes, () -> nodeTable(nodes));
            return 0;
        }
    }

    static Table requestTable(List<RequestInfo> requests) {
        var table = new Table("Request", "State", "Tenant", "Priority", "Labels", "Requestor", "Age", "Metadata");
        requests.forEach(request -> table.row(
                requireNonNullElse(request.alias(), request.id()),
                request.state(),
                request.tenant(),
                request.priority() + (request.relativePriority() == 0 ? "" : " (" + request.relativePriority() + ")"),
                clipped(String.join(",", request.labels())),
                request.requestor(),
                age(request.createdAt()),
                pairs(request.metadata())));
        return table;
    }

    static Table nodeTable(List<NodeInfo> nodes) {
        var table = new Table("Node", "State", "Tenant", "Label", "Pool", "Pod", "Request", "For", "Metadata", "Note");
        nodes.forEach(node -> table.row(
                node.id(),
                node.stuck() ? "stuck" : node.state(),
                node.tenant(),
                node.label(),
                PoolNames.of(node.provider(), node.pool()),
                node.pod() == null ? node.namespace() : node.pod(),
                node.requestAlias() == null ? node.requestId() : node.requestAlias(),
                age(node.stateSince()),
                pairs(node.metadata()),
                clipped(note(node))));
        return table;
    }

    private static String note(NodeInfo node) {
        NodeInfo.HoldInfo hold = node.hold();
        if (hold == null) {
            return node.reason();
        }
        Instant end = hold.expiresAt();
        return "for " + hold.owner() + (end == null ? "" : " until " + Times.local(end))
                + (hold.reason().isEmpty() ? "" : ": " + hold.reason());
    }

    private static String pairs(Map<String, String> metadata) {
        return clipped(new TreeMap<>(requireNonNullElse(metadata, Map.of()))
                .entrySet().stream().map(Object::toString).collect(Collectors.joining(" ")));
    }

    private static String clipped(String text) {
        return text.codePointCount(0, text.length()) <= CELL_WIDTH
                ? text
                : text.substring(0, text.offsetByCodePoints(0, CELL_WIDTH - 3)) + "...";
    }

    private static String age(Instant since) {
        Duration age = Duration.between(since, Instant.now());
        if (age.toHours() > 0) {
            return age.toDays() > 0
                    ? age.toDays() + "d" + age.toHoursPart() + "h"
                    : age.toHours() + "h" + age.toMinutesPart() + "m";
        }
        return age.toMinutes() > 0
                ? age.toMinutes() + "m" + age.toSecondsPart() + "s"
                : Math.max(0, age.toSeconds()) + "s";
    }
}
