package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Limit;
import java.util.List;

/** What a policy may know of the waiting requests. Lanes that stand aside are left out. */
public interface QueueView {
    /** At most so many of the lanes that wait at a limit, starting with the one that is served next. */
    List<Lane> waitingAt(Limit limit, int most);

    /** The room that a limit keeps for a lane that has had its turn there and now waits elsewhere. */
    long keptAt(Limit limit);

    /** Whether a limit has this much room that no request wants. */
    boolean hasSpare(Limit limit, long amount);
}
