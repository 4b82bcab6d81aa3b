package dev.podpool.allocator.lifecycle;

import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;

/** An unfinished request. Unlike its record, it stays equal to itself while it changes. */
final class OpenRequest {
    private final StoredRequest stored;

    OpenRequest(StoredRequest stored) {
        this.stored = stored;
    }

    StoredRequest stored() {
        return stored;
    }

    /** The request as it arrived. */
    NodesRequested asked() {
        return stored.getRequest();
    }

    RequestStatus status() {
        return stored.getStatus();
    }

    String id() {
        return status().getId();
    }

    RequestState state() {
        return status().getState();
    }
}
