package dev.podpool.request.history;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import java.util.HashSet;
import java.util.Set;
import org.apache.avro.specific.SpecificRecord;

/** Picks one request's events out of the history, and knows when no more can come. */
public final class RequestTimeline {
    private final String requestId;
    private final Set<String> nodesLeft = new HashSet<>();
    private boolean finished;

    public RequestTimeline(String requestId) {
        this.requestId = requestId;
    }

    /** Takes the history's next event, and says whether it is about the request or one of its nodes. */
    public boolean includes(SpecificRecord event) {
        if (event instanceof RequestStatus status && status.getId().equals(requestId)) {
            finished = RequestStates.isFinished(status.getState());
            return true;
        }
        if (event instanceof Node node) {
            boolean ours = requestId.equals(node.getRequestId());
            if (ours && node.getState() != NodeState.DELETED) {
                nodesLeft.add(node.getId());
            } else {
                nodesLeft.remove(node.getId());
            }
            return ours;
        }
        return false;
    }

    public boolean over() {
        return finished && nodesLeft.isEmpty();
    }
}
