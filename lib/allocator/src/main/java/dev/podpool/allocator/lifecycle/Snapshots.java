package dev.podpool.allocator.lifecycle;

import dev.podpool.events.Node;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import org.apache.avro.specific.SpecificRecord;

/**
 * Copies of records to hand out. Only the fields of a {@code Node}, a {@code StoredRequest} and its status are ever
 * assigned. What those fields point to is replaced and never changed, so a shallow copy stays as it is.
 */
public final class Snapshots {
    private Snapshots() {}

    /** A reply with the status and the node as they are at the end of the decision. */
    public static Reply of(Reply reply) {
        RequestStatus status = reply.getStatus();
        Node node = reply.getNode();
        reply.setStatus(status == null ? null : copy(status, new RequestStatus()));
        reply.setNode(node == null ? null : copy(node, new Node()));
        return reply;
    }

    static <T extends SpecificRecord> T copy(T from, T to) {
        for (int field = from.getSchema().getFields().size() - 1; field >= 0; field--) {
            to.put(field, from.get(field));
        }
        return to;
    }
}
