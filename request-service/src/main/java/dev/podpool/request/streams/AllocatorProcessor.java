package dev.podpool.request.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.allocator.Allocator;
import dev.podpool.allocator.Decision;
import dev.podpool.client.Commands;
import dev.podpool.door.View;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.InputRejected;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.RawInput;
import dev.podpool.events.Reply;
import dev.podpool.events.StatusAsked;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads, decides, stores and publishes. Streams commits the three together, or starts this anew from the store. */
final class AllocatorProcessor implements Processor<String, byte[], String, byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(AllocatorProcessor.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final int TICKS_PER_QUIET_TICK = 5;
    private static final Duration CAPACITY_DELAY = Duration.ofMillis(100);
    private static final int QUOTED = 1024;

    private final Map<String, Topic> inputs;
    private final Inbox inbox;
    private final Batch batch;
    private final Supplier<CompletableFuture<View>> currentView;
    private final Counter decided;
    private final Counter rejected;

    @SuppressWarnings("NullAway.Init")
    private ProcessorContext<String, byte[]> context;

    @SuppressWarnings("NullAway.Init")
    private Store store;

    @SuppressWarnings("NullAway.Init")
    private Outbox outbox;

    @SuppressWarnings("NullAway.Init")
    private CapacityUpdates capacities;

    @SuppressWarnings("NullAway.Init")
    private Allocator allocator;

    @SuppressWarnings("NullAway.Init")
    private DeferredInputs deferred;

    @SuppressWarnings("NullAway.Init")
    private TopicRepair repair;

    /** Loading waits for the first record, which brings the time. */
    private boolean loaded;

    private int ticksSpared;

    private @Nullable Cancellable capacityTimer;

    AllocatorProcessor(
            Kafka kafka,
            Inbox inbox,
            Batch batch,
            Supplier<CompletableFuture<View>> currentView,
            MeterRegistry metrics) {
        inputs = Inbox.ACCEPTED.keySet().stream().collect(Collectors.toMap(kafka::name, topic -> topic));
        this.inbox = inbox;
        this.batch = batch;
        this.currentView = currentView;
        decided = Counter.builder("podpool.allocator.events")
                .description("Events that the allocator has read, a tick each second among them")
                .register(metrics);
        rejected = Counter.builder("podpool.allocator.rejected")
                .description("Events that it refused")
                .register(metrics);
    }

    @Override
    public void init(ProcessorContext<String, byte[]> context) {
        this.context = context;
        store = new Store(context.getStateStore(Store.NAME), inbox::readStored);
        outbox = new Outbox(context, store);
        capacities = new CapacityUpdates(outbox);
        capacityTimer = null;
        loaded = false;
        batch.forget();
        context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, now -> tick());
    }

    private void tick() {
        if (!loaded
                || !allocator.isQuiet()
                || !deferred.isEmpty()
                || !repair.isDone()
                || capacities.holdsBack()
                || ++ticksSpared == TICKS_PER_QUIET_TICK) {
            ticksSpared = 0;
            outbox.sendEvent(Topic.CLOCK, "tick", new Tick());
            outbox.commit();
        }
    }

    private void load(Instant time) {
        allocator = new Allocator(
                store.live(),
                store,
                AllocatorProcessor::randomId,
                Runtime.getRuntime().maxMemory());
        allocator.resume(time, randomId()).changed().forEach(outbox::put);
        loaded = true;
    }

    @Override
    public void process(Record<String, byte[]> record) {
        decided.increment();
        RecordMetadata source = context.recordMetadata().orElseThrow();
        Topic topic = Objects.requireNonNull(inputs.get(source.topic()));
        Instant time = Instant.ofEpochMilli(record.timestamp());
        outbox.setTime(time);
        if (!loaded) {
            deferred = new DeferredInputs(store);
            repair = new TopicRepair(store, outbox, currentView);
            load(time);
        }
        Header replyKey = record.headers().lastHeader(Commands.REPLY_KEY);
        boolean replying = replyKey != null && replyKey.value() != null && replyKey.value().length <= QUOTED;
        var input = new RawInput(
                source.topic(),
                source.offset(),
                time,
                record.key(),
                record.value() == null ? null : ByteBuffer.wrap(record.value()),
                replyKey != null && replying ? new String(replyKey.value(), UTF_8) : null);
        Inbox.Input read =
                deferred.hasKeyOf(input) ? Inbox.Input.REGISTRY_AWAY : inbox.read(topic, record.key(), record.value());
        if (!read.equals(Inbox.Input.REGISTRY_AWAY) || topic == Topic.CLOCK || !deferred.add(input)) {
            serve(input, read, time);
        }
        if (batch.endsWith(source)) {
            outbox.commitIfAwaited();
        }
    }

    private boolean retry(RawInput input, Instant time) {
        Inbox.Input read =
                inbox.read(Objects.requireNonNull(inputs.get(input.getTopic())), input.getKey(), bytesOf(input));
        if (read.equals(Inbox.Input.REGISTRY_AWAY)
                && input.getReceivedAt().plus(DeferredInputs.PATIENCE).isAfter(time)) {
            return false;
        }
        serve(input, read, time);
        return true;
    }

    private void serve(RawInput input, Inbox.Input read, Instant time) {
        SpecificRecord event = read.event();
        Reply reply =
                read.fault() == null && event != null ? decide(event, time) : invalid(String.valueOf(read.fault()));
        String replyKey = input.getReplyKey();
        if (reply.getOutcome() != Outcome.DONE && !(event instanceof StatusAsked)) {
            reply.setMessage(start(reply.getMessage()));
            reject(input, reply.getMessage());
            // A sender that gets a reply can mend the request and keep its id. Any other learns only from a status.
            String id =
                    event instanceof NodesRequested request ? request.getId() : event == null ? input.getKey() : null;
            boolean mayBeValid = read.equals(Inbox.Input.REGISTRY_AWAY);
            if (replyKey == null && id != null && !mayBeValid && inputs.get(input.getTopic()) == Topic.REQUESTS) {
                allocator.fail(id, reply.getMessage(), time).changed().forEach(outbox::put);
            }
        }
        if (replyKey != null) {
            publishCapacity();
            outbox.sendEvent(Topic.REPLIES, replyKey, reply);
        } else if (event instanceof Tick && read.fault() == null) {
            repair.step();
            deferred.retry(waiting -> retry(waiting, time));
            publishCapacity();
            capacities.publishHeldBack();
            store.sweep(time).forEach(outbox::forget);
            outbox.commit();
        } else if (capacityTimer == null) {
            // In a burst, one record for each pool covers hundreds of decisions. This also commits what nobody awaits.
            capacityTimer = context.schedule(CAPACITY_DELAY, PunctuationType.WALL_CLOCK_TIME, now -> {
                publishCapacity();
                outbox.commit();
            });
        }
    }

    private static byte @Nullable [] bytesOf(RawInput input) {
        ByteBuffer value = input.getValue();
        return value == null ? null : Utils.toArray(value);
    }

    private Reply decide(SpecificRecord event, Instant time) {
        Set<String> accounts = event instanceof ConfigChanged ? accounts() : Set.of();
        Decision decision;
        try {
            decision = allocator.decide(event, time);
        } catch (KafkaException e) {
            throw e;
        } catch (RuntimeException e) {
            // Nothing of it has been stored. Stopping would only bring the same event back, and halt everyone.
            LOG.error(
                    "Refusing a {} that the allocator failed on",
                    event.getSchema().getName(),
                    e);
            load(time);
            return invalid("the allocator failed on this event, which is a bug in podpool: " + e);
        }
        decision.changed().forEach(outbox::put);
        if (!accounts.isEmpty()) {
            Set<String> removed = new HashSet<>(accounts);
            removed.removeAll(accounts());
            removed.forEach(capacities::remove);
        }
        return decision.reply();
    }

    private Set<String> accounts() {
        return allocator.allCapacities().stream().map(Outbox::keyOf).collect(Collectors.toSet());
    }

    private void publishCapacity() {
        if (capacityTimer != null) {
            capacityTimer.cancel();
            capacityTimer = null;
        }
        capacities.publish(allocator.takeCapacities());
    }

    private void reject(RawInput input, String cause) {
        rejected.increment();
        String key = input.getKey() == null ? null : start(input.getKey());
        byte[] value = Objects.requireNonNullElse(bytesOf(input), new byte[0]);
        var payload = ByteBuffer.wrap(Arrays.copyOf(value, Math.min(value.length, QUOTED)));
        LOG.atInfo()
                .addKeyValue("key", key)
                .log("Rejected offset {} of {}: {}", input.getOffset(), input.getTopic(), cause);
        outbox.sendEvent(
                Topic.REJECTED,
                Objects.toString(key, ""),
                new InputRejected(input.getTopic(), input.getOffset(), key, cause, payload));
    }

    private static Reply invalid(String cause) {
        return new Reply(Outcome.INVALID, cause, null, null, null, List.of());
    }

    private static String start(String text) {
        return text.substring(0, Math.min(text.length(), QUOTED));
    }

    private static String randomId() {
        // Eight digits in base 36, the first of them a letter.
        long unit = (long) Math.pow(36, 7);
        return Long.toString(new SecureRandom().nextLong(10 * unit, 36 * unit), 36);
    }
}
