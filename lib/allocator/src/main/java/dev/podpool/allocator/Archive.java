package dev.podpool.allocator;

import dev.podpool.events.Node;
import dev.podpool.events.StoredRequest;
import java.util.Optional;

/** The records that are over. They are looked up one at a time, and never held in memory. */
public interface Archive {
    Optional<StoredRequest> finishedRequest(String id);

    Optional<Node> deletedNode(String id);
}
