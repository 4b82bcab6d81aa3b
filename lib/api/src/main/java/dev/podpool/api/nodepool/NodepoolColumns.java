package dev.podpool.api.nodepool;

import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Nodepool's listings: its columns, in its order, with its words and with the ids that doors show. */
public final class NodepoolColumns {
    /** How many of {@link #NODE} {@code list} shows without {@code --detail}. */
    public static final int BRIEF = 9;

    public static final List<Column<NodeInfo>> NODE = List.of(
            new Column<>("id", "ID", node -> requireNonNullElse(node.alias(), node.id())),
            new Column<>("provider", "Provider", NodeInfo::provider),
            new Column<>("label", "Label", node -> List.of(node.label())),
            new Column<>(
                    "server_id",
                    "Server ID",
                    node -> NodepoolTerms.serverId(node.pool(), node.namespace(), node.pod())),
            blank("public_ipv4", "Public IPv4"),
            blank("ipv6", "IPv6"),
            new Column<>("state", "State", node -> NodepoolTerms.nodeState(node.state())),
            new Column<>("age", "Age", node -> age(node.stateSince(), Instant.now())),
            new Column<>(
                    "locked",
                    "Locked",
                    node -> node.state().matches("launching|in-use|deleting") ? "locked" : "unlocked"),
            new Column<>("pool", "Pool", NodeInfo::pool),
            blank("hostname", "Hostname"),
            blank("private_ipv4", "Private IPv4"),
            blank("AZ", "AZ"),
            blank("username", "Username"),
            new Column<>("connection_port", "Port", node -> "redacted"),
            new Column<>("launcher", "Launcher", node -> "podpool"),
            new Column<>(
                    "allocated_to",
                    "Allocated To",
                    node -> node.requestAlias() == null ? node.requestId() : node.requestAlias()),
            new Column<>(
                    "hold_job",
                    "Hold Job",
                    node -> node.hold() == null ? null : node.hold().owner()),
            new Column<>(
                    "comment",
                    "Comment",
                    node -> node.hold() == null
                            ? orNull(node.reason())
                            : node.hold().reason()),
            blank("user_data", "User Data"),
            blank("driver_data", "Driver Data"));

    public static final List<Column<RequestInfo>> REQUEST = List.of(
            new Column<>("id", "Request ID", request -> requireNonNullElse(request.alias(), request.id())),
            new Column<>("relative_priority", "Priority", RequestInfo::relativePriority),
            new Column<>("state", "State", request -> NodepoolTerms.requestState(request.state())),
            new Column<>("requestor", "Requestor", RequestInfo::requestor),
            new Column<>("node_types", "Node Types", RequestInfo::labels),
            new Column<>("nodes", "Nodes", request -> request.nodes().stream()
                    .map(node -> requireNonNullElse(node.alias(), node.id()))
                    .toList()),
            new Column<>("declined_by", "Declined By", request -> List.of()),
            new Column<>("event_id", "Event ID", RequestInfo::eventId));

    public static final List<Column<String>> LABEL = List.of(new Column<>("label", "Label", label -> label));

    private NodepoolColumns() {}

    /** {@code DD:HH:MM:SS}. */
    public static String age(Instant since, Instant now) {
        Duration age = now.isAfter(since) ? Duration.between(since, now) : Duration.ZERO;
        return pad(age.toDays()) + ":" + pad(age.toHoursPart()) + ":" + pad(age.toMinutesPart()) + ":"
                + pad(age.toSecondsPart());
    }

    /** Scripts count the rows to see the backlog, so a door's request leaves the list when it has its nodes. */
    public static List<RequestInfo> listed(List<RequestInfo> requests) {
        return requests.stream().filter(NodepoolColumns::isListed).toList();
    }

    public static boolean isListed(RequestInfo request) {
        return request.pending() || request.alias() == null;
    }

    private static String pad(long number) {
        return (number < 10 ? "0" : "") + number;
    }

    private static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }

    private static <T> Column<T> blank(String key, String heading) {
        return new Column<>(key, heading, row -> null);
    }
}
