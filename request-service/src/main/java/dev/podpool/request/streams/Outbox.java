package dev.podpool.request.streams;

import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigActivated;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts each of the allocator's records where it belongs: in the store, on its topic, in the history. */
final class Outbox {
    static final List<Topic> TOPICS = List.of(
            Topic.CLOCK,
            Topic.CONFIG,
            Topic.NODES,
            Topic.REQUEST_STATUS,
            Topic.CAPACITY,
            Topic.REPLIES,
            Topic.HISTORY,
            Topic.REJECTED);

    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

    private final ProcessorContext<String, byte[]> context;
    private final Store store;
    private long brokerMillis;
    private boolean uncommitted;
    private boolean awaited;

    Outbox(ProcessorContext<String, byte[]> context, Store store) {
        this.context = context;
        this.store = store;
    }

    /** Records carry the broker's time. On a topic of 0.1.0, the broker refuses those of a clock that is an hour ahead. */
    void setTime(Instant time) {
        brokerMillis = time.toEpochMilli();
    }

    static String keyOf(Capacity capacity) {
        return capacity.getScope().name().toLowerCase(Locale.ROOT) + "/" + capacity.getName();
    }

    void put(SpecificRecord record) {
        byte[] encoded = Events.encode(record);
        if (record instanceof RequestStatus status) {
            send(Topic.REQUEST_STATUS, status.getId(), encoded);
            send(Topic.HISTORY, status.getId(), withoutCredentials(status, encoded));
            log(status);
            awaited = true;
            return;
        }
        if (record instanceof Node node) {
            send(Topic.NODES, node.getId(), encoded);
            awaited |= isOrder(node);
            if (node.getLaunch() != null) {
                node.setLaunch(null);
                encoded = Events.encode(node);
            }
            send(Topic.HISTORY, node.getId(), encoded);
            log(node);
        } else if (record instanceof ConfigInForce config) {
            send(Topic.CONFIG, "config", encoded);
            send(
                    Topic.HISTORY,
                    "config",
                    Events.encode(
                            new ConfigActivated(config.getVersion(), config.getChangedBy(), config.getDrained())));
            LOG.info("Config version {} is in force", config.getVersion());
            awaited = true;
        }
        store.put(record, encoded);
    }

    /** Removes a record that the store has forgotten from its compacted topic. */
    void forget(SpecificRecord record) {
        if (record instanceof Node node) {
            send(Topic.NODES, node.getId(), null);
        } else if (record instanceof StoredRequest request) {
            send(Topic.REQUEST_STATUS, request.getStatus().getId(), null);
        }
    }

    private static boolean isOrder(Node node) {
        return node.getState() == NodeState.LAUNCHING
                || node.getState() == NodeState.DELETING
                || node.getCredentialOrder() != null;
    }

    void sendEvent(Topic topic, String key, SpecificRecord event) {
        awaited = true;
        send(topic, key, Events.encode(event));
    }

    void send(Topic topic, String key, byte @Nullable [] value) {
        context.forward(new Record<>(key, value, brokerMillis), topic.name());
        uncommitted = true;
    }

    /** A commit costs as much as a hundred decisions. That a node is warm or gone can wait for the next. */
    void commitIfAwaited() {
        if (awaited) {
            commit();
        }
    }

    /** Lets readers see what was sent. An event that led to nothing, as most ticks do, is committed with the next. */
    void commit() {
        if (uncommitted) {
            context.commit();
            uncommitted = false;
            awaited = false;
        }
    }

    private static byte[] withoutCredentials(RequestStatus status, byte[] encoded) {
        if (status.getNodes().stream().allMatch(node -> node.getCredential() == null)) {
            return encoded;
        }
        var copy = (RequestStatus) Events.decode(encoded);
        copy.getNodes().forEach(node -> node.setCredential(null));
        return Events.encode(copy);
    }

    private static void log(RequestStatus status) {
        // What goes well is in the history topic; at thousands a second it would drown the log.
        var line = status.getState() == RequestState.FAILED ? LOG.atInfo() : LOG.atDebug();
        line.addKeyValue("request", status.getId()).log("Request is {} {}", status.getState(), status.getReason());
    }

    private static void log(Node node) {
        var line = node.getState() == NodeState.STRAY ? LOG.atWarn() : LOG.atDebug();
        line.addKeyValue("node", node.getId())
                .addKeyValue("request", node.getRequestId())
                .log("Node is {} {}", node.getState(), node.getReason());
    }
}
