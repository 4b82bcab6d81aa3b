package dev.podpool.request.http;

import dev.podpool.door.View;
import dev.podpool.events.Node;
import dev.podpool.request.access.Caller;
import io.micronaut.http.HttpStatus;
import java.util.Optional;

/** Finds a node for a caller, or throws the answer to give. */
final class NodeAccess {
    private static final int ID_DIGITS = 10;

    private NodeAccess() {}

    /** @param id may lack its leading zeros, or be the one that a door shows */
    static Node visible(View view, Caller caller, String id) {
        return lookUp(view, caller, id).orElseThrow(() -> ProblemException.unknown("node", id));
    }

    static Optional<Node> lookUp(View view, Caller caller, String id) {
        return view.node("0".repeat(Math.max(0, ID_DIGITS - id.length())) + view.nodeId(id))
                .filter(node -> caller.owns(node.getTenant()));
    }

    /** The one check for every way into a node: its credential, a command, a copy or a shell. */
    static Node enterable(View view, Caller caller, String id) {
        Node node = visible(view, caller, id);
        if (!Optional.ofNullable(node.getRequestId())
                .flatMap(view::request)
                .map(caller::mayEnter)
                .orElseGet(() -> caller.mayEnter(node))) {
            throw new ProblemException(
                    HttpStatus.FORBIDDEN,
                    "node " + node.getId() + " may be entered only by whoever asked for it, and by admins");
        }
        return node;
    }
}
