package dev.podpool.cli.client;

import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.api.Table;
import dev.podpool.api.nodepool.Column;
import dev.podpool.api.nodepool.NodepoolColumns;
import dev.podpool.cli.Output;
import java.util.ArrayList;
import java.util.List;

/** Requests and nodes as text. */
public final class Texts {
    private Texts() {}

    static String withReason(String state, String reason) {
        // A waiting request's reason starts with that word.
        return Output.plain(reason.isEmpty() ? state : reason.startsWith(state) ? reason : state + ": " + reason);
    }

    public static String sentence(RequestInfo request) {
        String verb = request.state().equals("failed") ? " has " : " is ";
        String lease =
                request.leaseExpiresAt() == null ? "" : "; its lease ends at " + Times.local(request.leaseExpiresAt());
        return "Request " + request.id() + verb + withReason(request.state(), request.reason()) + lease;
    }

    static String withNodes(RequestInfo request) {
        if (!request.fulfilled()) {
            return sentence(request);
        }
        var table = new Table("Node", "Label", "Provider", "Namespace", "Pod");
        request.nodes()
                .forEach(node -> table.row(node.id(), node.label(), node.provider(), node.namespace(), node.pod()));
        return sentence(request) + "\n" + table;
    }

    /** Nodepool's columns come first. */
    static Table nodes(List<NodeInfo> nodes, boolean detail) {
        List<Column<NodeInfo>> columns = new ArrayList<>(NodepoolColumns.NODE);
        columns.add(new Column<>("tenant", "Tenant", NodeInfo::tenant));
        return Column.table(detail ? columns : columns.subList(0, NodepoolColumns.BRIEF), nodes);
    }
}
