package dev.podpool.allocator.lifecycle;

import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An unfinished request. Unlike its record, it stays equal to itself while it changes. */
final class OpenRequest {
    /** How long a request stays in line when a config change leaves it no pool. A half-written file is soon whole. */
    private static final int GRACE_SECONDS = 60;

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

    @Nullable
    Instant waitEnd() {
        return BrokerClock.after(status().getCreatedAt(), asked().getMaxWaitSeconds());
    }

    @Nullable
    Instant graceEnd() {
        Instant since = stored.getUnservableSince();
        return since == null ? null : since.plusSeconds(GRACE_SECONDS);
    }

    String id() {
        return status().getId();
    }

    RequestState state() {
        return status().getState();
    }
}
