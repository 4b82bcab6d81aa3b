package dev.podpool.request.streams;

import dev.podpool.client.Commands;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.LineAsked;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.ProviderDrained;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.StatusAsked;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** Turns a Kafka record into an event that belongs on its topic, or says what is wrong with it. */
final class Inbox {
    /** Keeping each event to its topic is what lets ACLs tell a requester from a launcher or an operator. */
    static final Map<Topic, Set<Class<?>>> ACCEPTED = Map.of(
            Topic.REQUESTS,
            Set.of(
                    NodesRequested.class,
                    RequestReleased.class,
                    LeaseRenewed.class,
                    PriorityRevised.class,
                    MetadataAdded.class,
                    StatusAsked.class,
                    NodeHeld.class,
                    CredentialAsked.class,
                    NodeDeletionRequested.class,
                    ProviderDrained.class,
                    LineAsked.class),
            Topic.CONFIG_CHANGES,
            Set.of(ConfigChanged.class),
            Topic.NODE_STATUS,
            Set.of(NodeStatus.class),
            Topic.CLOCK,
            Set.of(Tick.class));

    private static final int MAX_EVENT_BYTES = 256 << 10;

    /** Leaves room for what the allocator adds when it publishes a config. */
    private static final int CONFIG_MARGIN_BYTES = 64 << 10;

    /** An event, a fault, or an event with a fault. */
    record Input(@Nullable SpecificRecord event, @Nullable String fault) {
        /** The event may well be valid, but cannot be read yet. */
        static final Input REGISTRY_AWAY = new Input(null, "the schema registry does not answer; send the event again");
    }

    private final @Nullable SchemaRegistry registry;
    private final Consumer<byte[]> lookUpSchema;
    private final int maxConfigBytes;

    /** @param lookUpSchema makes the schema of a value known, if a later release has published it */
    Inbox(@Nullable SchemaRegistry registry, Consumer<byte[]> lookUpSchema, TopicSetup.TopicLimits limits) {
        this.registry = registry;
        this.lookUpSchema = lookUpSchema;
        maxConfigBytes = limits.recordBytes() - CONFIG_MARGIN_BYTES;
    }

    /** Reads a record of the store, which a later release may have written. It is empty if only that release has its kind. */
    Optional<SpecificRecord> readStored(byte[] value) {
        lookUpSchema.accept(value);
        return Events.decodeIfKnown(value);
    }

    Input read(Topic topic, @Nullable String key, byte @Nullable [] value) {
        if (value == null) {
            return new Input(null, "a tombstone is not an event; send RequestReleased to cancel or release");
        }
        int max = topic == Topic.CONFIG_CHANGES ? maxConfigBytes : MAX_EVENT_BYTES;
        if (value.length > max) {
            return new Input(null, "the event has " + value.length + " bytes, and the limit is " + max);
        }
        SpecificRecord event;
        try {
            event = decode(value).orElse(null);
        } catch (SerializationException e) {
            return new Input(null, e.getMessage());
        }
        if (event == null) {
            return Input.REGISTRY_AWAY;
        }
        if (!ACCEPTED.getOrDefault(topic, Set.of()).contains(event.getClass())) {
            return new Input(
                    event, event.getSchema().getName() + " does not belong on the " + topic.suffix() + " topic");
        }
        if (topic == Topic.REQUESTS && !Commands.keyOf(event).equals(key)) {
            return new Input(event, "the record's key must equal the id in the event");
        }
        return new Input(event, null);
    }

    private Optional<SpecificRecord> decode(byte[] value) {
        if (!SchemaRegistry.frames(value)) {
            lookUpSchema.accept(value);
            return Optional.of(Events.decode(value));
        }
        if (registry == null) {
            throw new SerializationException(
                    "it is framed for a schema registry, and PODPOOL_SCHEMA_REGISTRY_URL is not set");
        }
        return registry.decode(value);
    }
}
