package dev.podpool.request.streams;

import dev.podpool.allocator.Archive;
import dev.podpool.client.RequestStates;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.RawInput;
import dev.podpool.events.StoredRequest;
import dev.podpool.kafka.Events;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The layout of the allocator's state store. Records that are over move to keys of their own, so that a start reads
 * only the live ones, and are forgotten after {@link #RETENTION}.
 */
final class Store implements Archive {
    static final String NAME = "records";
    static final Duration RETENTION = Duration.ofDays(7);

    private static final String LIVE = "live/";
    private static final String OVER = "over/";
    private static final String PAST_OVER = "over0";
    private static final String DEFERRED = "deferred/";
    private static final String REQUEST = "request/";
    private static final String NODE = "node/";
    private static final Duration SWEEP_PAUSE = Duration.ofHours(1);
    private static final int SWEEP_STEP = 1000;

    private final KeyValueStore<String, byte[]> store;
    private final Function<byte[], Optional<SpecificRecord>> decoder;
    private String sweepFrom = OVER;
    private Instant nextSweep = Instant.EPOCH;

    /** @param decoder gives nothing for a kind of record that only a later release has */
    Store(KeyValueStore<String, byte[]> store, Function<byte[], Optional<SpecificRecord>> decoder) {
        this.store = store;
        this.decoder = decoder;
    }

    List<SpecificRecord> live() {
        List<SpecificRecord> records = new ArrayList<>();
        forEachLive(records::add);
        return records;
    }

    void forEachLive(Consumer<SpecificRecord> action) {
        forEach(LIVE, action);
    }

    private void forEach(String prefix, Consumer<SpecificRecord> action) {
        try (var entries = store.prefixScan(prefix, new StringSerializer())) {
            entries.forEachRemaining(entry -> decoder.apply(entry.value).ifPresent(action));
        }
    }

    /** In the order of their arrival on each topic. */
    List<RawInput> deferred() {
        List<RawInput> inputs = new ArrayList<>();
        forEach(DEFERRED, input -> inputs.add((RawInput) input));
        return inputs;
    }

    void setDeferred(RawInput input, boolean deferred) {
        String key = DEFERRED + input.getTopic() + "/" + HexFormat.of().toHexDigits(input.getOffset());
        store.put(key, deferred ? Events.encode(input) : null);
    }

    void put(SpecificRecord record, byte[] encoded) {
        if (record instanceof StoredRequest request) {
            var status = request.getStatus();
            put(REQUEST + status.getId(), encoded, RequestStates.isFinished(status.getState()));
        } else if (record instanceof Node node) {
            put(NODE + node.getId(), encoded, node.getState() == NodeState.DELETED);
        } else if (record instanceof PoolMemory memory) {
            put("pool/" + memory.getPool(), encoded, false);
        } else {
            put(record.getSchema().getName(), encoded, false);
        }
    }

    private void put(String key, byte[] encoded, boolean over) {
        store.put((over ? OVER : LIVE) + key, encoded);
        if (over) {
            store.put(LIVE + key, null);
        }
    }

    @Override
    public Optional<StoredRequest> finishedRequest(String id) {
        return over(REQUEST + id).map(StoredRequest.class::cast);
    }

    @Override
    public Optional<Node> deletedNode(String id) {
        return over(NODE + id).map(Node.class::cast);
    }

    private Optional<SpecificRecord> over(String key) {
        return Optional.ofNullable(store.get(OVER + key)).flatMap(decoder);
    }

    /** Takes one step of an hourly pass over the archive, and returns the records that it forgot. */
    List<SpecificRecord> sweep(Instant now) {
        if (now.isBefore(nextSweep)) {
            return List.of();
        }
        List<KeyValue<String, byte[]>> step = new ArrayList<>();
        try (var entries = store.range(sweepFrom, PAST_OVER)) {
            while (entries.hasNext() && step.size() < SWEEP_STEP) {
                step.add(entries.next());
            }
            sweepFrom = entries.hasNext() ? entries.next().key : OVER;
        }
        nextSweep = sweepFrom.equals(OVER) ? now.plus(SWEEP_PAUSE) : now;
        List<SpecificRecord> forgotten = new ArrayList<>();
        for (var entry : step) {
            SpecificRecord record = decoder.apply(entry.value).orElse(null);
            if (record == null) {
                continue;
            }
            Instant ended = record instanceof Node node
                    ? node.getStateSince()
                    : ((StoredRequest) record).getStatus().getUpdatedAt();
            if (ended.plus(RETENTION).isBefore(now)) {
                store.put(entry.key, null);
                // A deleted node is live again while a pod that came late is being removed.
                if (store.get(LIVE + entry.key.substring(OVER.length())) == null) {
                    forgotten.add(record);
                }
            }
        }
        return forgotten;
    }
}
