package dev.podpool.door;

import dev.podpool.api.CredentialInfo;
import dev.podpool.api.EnumNames;
import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.api.NodeInfo;
import dev.podpool.api.NodeInfo.HoldInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Hold;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the allocator's records into the types of the HTTP API. */
public final class ApiViews {
    private ApiViews() {}

    /** Without credentials. */
    public static RequestInfo request(RequestStatus status) {
        return request(status, node -> null);
    }

    public static RequestInfo request(
            RequestStatus status, Function<GrantedNode, @Nullable CredentialInfo> credentials) {
        return new RequestInfo(
                status.getId(),
                Doors.requestAlias(status.getId()),
                EnumNames.of(status.getState()),
                status.getReason(),
                status.getFailure() == null ? null : EnumNames.of(status.getFailure()),
                status.getLabels(),
                status.getNodes().stream()
                        .map(node -> grantedNode(status.getId(), node, credentials.apply(node)))
                        .toList(),
                status.getTenant(),
                status.getRequestor(),
                status.getEventId(),
                status.getPriority(),
                status.getRelativePriority(),
                status.getRevision(),
                status.getCreatedAt(),
                status.getUpdatedAt(),
                status.getFulfilledAt(),
                status.getLeaseSeconds(),
                status.getLeaseExpiresAt(),
                status.getProvider(),
                status.getMetadata());
    }

    public static GrantedNodeInfo grantedNode(String requestId, GrantedNode node, @Nullable CredentialInfo credential) {
        return new GrantedNodeInfo(
                node.getId(),
                Doors.nodeAlias(node.getId(), requestId),
                node.getLabel(),
                EnumNames.of(node.getKind()),
                node.getSite().getProvider(),
                node.getSite().getPool(),
                node.getNamespace(),
                node.getPod(),
                node.getContainer(),
                node.getShellType(),
                node.getPythonPath(),
                node.getAttributes(),
                node.getLost(),
                credential);
    }

    public static NodeInfo node(Node node) {
        return node(node, Optional.empty());
    }

    /** With what the view knows of the node's request. */
    public static NodeInfo node(Node node, View view) {
        return node(node, Optional.ofNullable(node.getRequestId()).flatMap(view::request));
    }

    public static NodeInfo node(Node node, Optional<RequestStatus> request) {
        Hold hold = node.getHold();
        return new NodeInfo(
                node.getId(),
                Doors.nodeAlias(node.getId(), node.getRequestId()),
                EnumNames.of(node.getState()),
                node.getReason(),
                node.getLabel(),
                EnumNames.of(node.getKind()),
                node.getSite().getProvider(),
                node.getSite().getPool(),
                node.getNamespace(),
                node.getPod(),
                node.getContainer(),
                node.getHost(),
                node.getRequestId(),
                Doors.requestAlias(node.getRequestId()),
                node.getTenant(),
                node.getResources(),
                node.getAttempt(),
                node.getStuck(),
                hold == null ? null : new HoldInfo(hold.getOwner(), hold.getReason(), hold.getExpiresAt()),
                node.getCreatedAt(),
                node.getStateSince(),
                (node.getState() == NodeState.IN_USE || node.getState() == NodeState.HELD)
                        && request.filter(status -> status.getState() == RequestState.FULFILLED)
                                .isPresent(),
                request.map(RequestStatus::getRequestor).orElse(null),
                request.map(RequestStatus::getMetadata).orElse(Map.of()));
    }
}
