package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Limit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a policy may know of the waiting requests. */
public interface QueueView {
    /** The lanes that wait at a limit. */
    List<Lane> waitingAt(Limit limit);

    /** The lane that is served next at a limit. */
    @Nullable
    Lane firstAt(Limit limit);

    /** The room that a limit keeps for a lane that has had its turn there and now waits elsewhere. */
    long keptAt(Limit limit);
}
