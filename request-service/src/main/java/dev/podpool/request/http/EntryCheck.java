package dev.podpool.request.http;

import dev.podpool.api.EnumNames;
import dev.podpool.door.View;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.request.access.Caller;
import io.micronaut.http.HttpStatus;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Finds the node that a call wants to enter, and checks that the caller may and that the node can be entered. */
@Singleton
final class EntryCheck {
    private final AllocatorCalls allocator;
    private final CredentialOpener credentials;

    EntryCheck(AllocatorCalls allocator, CredentialOpener credentials) {
        this.credentials = credentials;
        this.allocator = allocator;
    }

    /** Finds a node by its own id, or by that of a request that has just this one. */
    CompletableFuture<Node> enterable(Caller caller, String id) {
        return allocator.view().thenApply(view -> {
            Node node =
                    NodeAccess.enterable(view, caller, find(view, caller, id).getId());
            check(view, caller, node);
            return node;
        });
    }

    private static Node find(View view, Caller caller, String id) {
        Optional<Node> named = NodeAccess.lookUp(view, caller, id);
        if (named.filter(node -> node.getId().equals(id)).isPresent()) {
            return named.get();
        }
        Optional<RequestStatus> request =
                view.request(view.requestId(id)).filter(status -> caller.owns(status.getTenant()));
        List<Node> ofRequest = request.map(
                        status -> status.getNodes().stream().flatMap(granted -> view.node(granted.getId()).stream()))
                // The view keeps a held node for longer than its request.
                .orElseGet(() -> view.nodes().stream().filter(node -> id.equals(node.getRequestId())))
                .filter(node -> caller.owns(node.getTenant()))
                .toList();
        List<String> meant = Stream.concat(named.stream(), ofRequest.stream())
                .map(Node::getId)
                .distinct()
                .toList();
        if (meant.size() > 1) {
            throw conflict(id + " could mean any of the nodes " + String.join(", ", meant) + "; name one of them");
        }
        return named.or(() -> ofRequest.stream().findFirst())
                .orElseThrow(() -> request.map(status -> conflict("request %s has no node: it is %s%s"
                                .formatted(
                                        id,
                                        EnumNames.of(status.getState()),
                                        status.getReason().isEmpty() ? "" : ", " + status.getReason())))
                        .orElseGet(() -> ProblemException.unknown("node", id)));
    }

    private void check(View view, Caller caller, Node node) {
        if (node.getState() == NodeState.DELETING) {
            throw conflict("node " + node.getId() + " is gone: " + node.getReason());
        }
        String requestId = String.valueOf(node.getRequestId());
        boolean open = node.getState() == NodeState.HELD
                || view.request(requestId).stream()
                        .flatMap(status -> status.getNodes().stream())
                        .filter(granted -> granted.getId().equals(node.getId()) && granted.getCredential() != null)
                        .anyMatch(granted -> caller.admin() || credentials.open(requestId, granted) != null);
        if (!open) {
            throw conflict(
                    "node " + node.getId() + " has no credential here; a node has one while it is held, and while"
                            + " its request is fulfilled if that asked this API for credentials");
        }
    }

    private static ProblemException conflict(String detail) {
        return new ProblemException(HttpStatus.CONFLICT, detail);
    }
}
