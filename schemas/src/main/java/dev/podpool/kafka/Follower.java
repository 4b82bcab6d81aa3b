package dev.podpool.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pushes every committed event of some topics to a listener, in order, on a thread of its own. It outlasts outages. */
public final class Follower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

    /** How long a fetch waits at the broker. An event ends it at once, but a partition that has moved must wait. */
    private static final int IDLE_MILLIS = 1_500;

    @FunctionalInterface
    public interface Listener {
        /** Takes one event; null is a tombstone. If it throws, the follower stops rather than skip the event. */
        void on(Topic topic, String key, @Nullable SpecificRecord event);
    }

    private record Target(Map<TopicPartition, ListOffsetsResultInfo> ends, CompletableFuture<Void> reached) {}

    private final KafkaConsumer<String, byte[]> consumer;
    private final Admin admin;
    private final Map<String, Topic> topics;
    private final List<TopicPartition> partitions;
    private final Listener listener;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final List<Target> targets = new ArrayList<>();

    /** Follows from the oldest record, which for a compacted topic gives the present state. */
    public static Follower fromStart(Kafka kafka, Listener listener, Topic... topics) {
        return of(kafka, listener, List.of(topics), List.of());
    }

    /** Follows everything that is committed after this returns. */
    public static Follower fromNow(Kafka kafka, Listener listener, Topic... topics) {
        return of(kafka, listener, List.of(), List.of(topics));
    }

    /** One follower costs a broker the same for any number of topics. */
    public static Follower of(Kafka kafka, Listener listener, List<Topic> fromStart, List<Topic> fromNow) {
        var follower = new Follower(
                kafka,
                listener,
                Stream.concat(fromStart.stream(), fromNow.stream()).toList());
        try {
            for (TopicPartition partition : partitions(kafka, fromNow)) {
                follower.consumer.seekToEnd(List.of(partition));
                follower.consumer.position(partition);
            }
        } catch (RuntimeException e) {
            follower.closeClients();
            throw e;
        }
        return follower.start();
    }

    private static List<TopicPartition> partitions(Kafka kafka, List<Topic> topics) {
        return topics.stream()
                .flatMap(topic ->
                        IntStream.range(0, topic.partitions).mapToObj(i -> new TopicPartition(kafka.name(topic), i)))
                .toList();
    }

    private Follower(Kafka kafka, Listener listener, List<Topic> topics) {
        this.listener = listener;
        this.topics = topics.stream().collect(Collectors.toMap(kafka::name, topic -> topic));
        partitions = partitions(kafka, topics);
        admin = kafka.admin();
        consumer = kafka.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, IDLE_MILLIS));
        consumer.assign(partitions);
    }

    private Follower start() {
        var thread = new Thread(this::run, "follow-" + partitions.get(0).topic());
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    /** Completes when the listener has had all that was committed before this call. Fails if Kafka is out of reach. */
    public CompletableFuture<Void> catchUp() {
        var latest = partitions.stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
        // A future of our own, since those derived from Kafka's refuse a caller's orTimeout.
        var reached = new CompletableFuture<Void>();
        var unused = admin.listOffsets(latest, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .all()
                .whenComplete((ends, failure) -> {
                    if (failure != null) {
                        reached.completeExceptionally(failure);
                        return;
                    }
                    synchronized (this) {
                        targets.add(new Target(ends, reached));
                    }
                    completeReachedTargets();
                });
        return reached;
    }

    /** False once it is closed, or has stopped on an error. */
    public boolean running() {
        return !stopped.isDone();
    }

    private void run() {
        try {
            while (true) {
                notePositions();
                completeReachedTargets();
                for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(IDLE_MILLIS))) {
                    deliver(record);
                }
            }
        } catch (WakeupException e) {
            LOG.debug("Closing the follower of {}", topics.keySet());
        } catch (RuntimeException e) {
            LOG.error("Stopped following {}", topics.keySet(), e);
        } finally {
            closeClients();
            stopped.complete(null);
            completeReachedTargets();
        }
    }

    private void deliver(ConsumerRecord<String, byte[]> record) {
        Topic topic = topics.get(record.topic());
        if (topic != null && record.value() == null) {
            listener.on(topic, record.key(), null);
        } else if (topic != null) {
            Events.decodeIfKnown(record.value()).ifPresent(event -> listener.on(topic, record.key(), event));
        }
    }

    private void notePositions() {
        for (TopicPartition partition : partitions) {
            try {
                long position = consumer.position(partition, Duration.ZERO);
                synchronized (this) {
                    positions.put(partition, position);
                }
            } catch (TimeoutException e) {
                LOG.trace("No position in {} yet", partition);
            }
        }
    }

    private void completeReachedTargets() {
        List<Target> due;
        boolean running = running();
        synchronized (this) {
            due = targets.stream().filter(target -> !running || reached(target)).toList();
            targets.removeAll(due);
        }
        for (Target target : due) {
            if (running) {
                target.reached().complete(null);
            } else {
                target.reached()
                        .completeExceptionally(new IllegalStateException("stopped following " + topics.keySet()));
            }
        }
    }

    private boolean reached(Target target) {
        return target.ends().entrySet().stream()
                .allMatch(end -> positions.getOrDefault(end.getKey(), 0L)
                        >= end.getValue().offset());
    }

    private void closeClients() {
        admin.close(Duration.ZERO);
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    @Override
    public void close() {
        if (running()) {
            consumer.wakeup();
            stopped.join();
        }
    }
}
