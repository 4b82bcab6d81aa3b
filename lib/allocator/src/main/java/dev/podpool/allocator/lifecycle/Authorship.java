package dev.podpool.allocator.lifecycle;

import dev.podpool.client.Commands;
import dev.podpool.events.Actor;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.ProviderDrained;
import dev.podpool.events.RequestStatus;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Says who is behind each change. What a command only made room for, such as the next request's launch, is podpool's. */
public final class Authorship {
    private static final String BY = "by";

    private Authorship() {}

    static String nameOf(@Nullable Actor actor) {
        return actor == null ? "a Kafka producer" : actor.getName();
    }

    static boolean isAdmin(@Nullable Actor actor) {
        return actor == null || actor.getAdmin();
    }

    /** Null for an event that names nobody. */
    public static @Nullable Actor actorOf(SpecificRecord event) {
        var field = event.getSchema().getField(BY);
        return field == null ? null : (Actor) event.get(field.pos());
    }

    /** Signs the copies that a decision hands out. */
    public static void sign(SpecificRecord event, List<SpecificRecord> changed) {
        if (changed.isEmpty() || event.getSchema().getField(BY) == null) {
            return;
        }
        String name = nameOf(actorOf(event));
        String key = Commands.keyOf(event);
        boolean aboutAll = event instanceof ConfigChanged || event instanceof ProviderDrained;
        boolean aboutNode = event instanceof NodeHeld || event instanceof NodeDeletionRequested;
        String request = aboutNode ? null : key;
        for (SpecificRecord record : changed) {
            if (record instanceof Node node
                    && (aboutAll || key.equals(aboutNode ? node.getId() : node.getRequestId()))) {
                node.setChangedBy(name);
                request = aboutNode ? node.getRequestId() : request;
            } else if (record instanceof RequestStatus status
                    && (aboutAll || status.getId().equals(request))) {
                status.setChangedBy(name);
            } else if (record instanceof ConfigInForce config) {
                config.setChangedBy(name);
            }
        }
    }
}
