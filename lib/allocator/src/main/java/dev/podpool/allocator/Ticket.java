package dev.podpool.allocator;

import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** An unfinished request in memory: its record, and its lane while it waits. */
final class Ticket {
    /** The order among the requests of one tenant. */
    static final Comparator<Ticket> ORDER = (a, b) -> a.rank(0).compareTo(b.rank(0));

    final StoredRequest stored;
    final NodesRequested request;
    final RequestStatus status;

    @Nullable
    Lane lane;

    Ticket(StoredRequest stored) {
        this.stored = stored;
        request = stored.getRequest();
        status = stored.getStatus();
    }

    String id() {
        return status.getId();
    }

    RequestState state() {
        return status.getState();
    }

    int priority() {
        return status.getPriority();
    }

    int relativePriority() {
        return status.getRelativePriority();
    }

    long sequence() {
        return stored.getSequence();
    }

    Rank rank(double share) {
        return new Rank(priority(), share, relativePriority(), sequence());
    }
}
