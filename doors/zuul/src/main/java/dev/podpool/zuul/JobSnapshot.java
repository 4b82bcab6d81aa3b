package dev.podpool.zuul;

import dev.podpool.events.RequestStatus;
import dev.podpool.zuul.ZuulIds.RequestKey;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What both sides know of one of Zuul's requests and its nodes, at one moment.
 *
 * @param request its document, until Zuul deletes that to cancel it or to accept its nodes
 * @param lock the request's lock
 * @param records its nodes' documents
 * @param status the allocator's, of the latest round
 * @param held which of its nodes the allocator holds
 * @param gone which of its nodes are out of reach: deleted, refused a hold, or with a name that another's record has
 * @param refused whether the allocator called the request invalid
 * @param elsewhere whether it came from another ZooKeeper, or from this one before it was wiped, and left no trace
 */
record JobSnapshot(
        RequestKey key,
        @Nullable ZuulRequest request,
        KazooLock lock,
        List<NodeRecord> records,
        @Nullable RequestStatus status,
        Set<String> held,
        Set<String> gone,
        boolean refused,
        boolean elsewhere) {}
