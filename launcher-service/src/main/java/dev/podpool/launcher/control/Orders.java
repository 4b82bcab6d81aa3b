package dev.podpool.launcher.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads this launcher's share of the nodes topic. A partition is read from its start, and passed on only once its end
 * is reached, so that an order which was overtaken is never carried out. No offsets are stored.
 */
public final class Orders implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Orders.class);

    /** The least that a stock broker allows. A peer takes over this long after a launcher dies. */
    private static final int SESSION_MILLIS = 6_000;

    /** Records end a poll at once. This only bounds how late an empty partition is found to be caught up. */
    private static final Duration POLL = Duration.ofMillis(200);

    private static final Duration IDLE_POLL = Duration.ofSeconds(1);

    /** @param node null if it is deleted */
    public record Order(String nodeId, @Nullable Node node) {}

    public interface Listener {
        void assigned(int partition, Map<String, Node> live);

        void ordered(List<Order> orders);

        void revoked(int partition);
    }

    private final Consumer<String, byte[]> consumer;
    private final String topic;
    private final Listener listener;
    private final Map<TopicPartition, Map<String, Node>> backlogs = new HashMap<>();
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private boolean joined;
    private volatile boolean caughtUp;

    /** @param instanceId with it, a restarted launcher gets its partitions back at once */
    public Orders(Kafka kafka, Optional<String> instanceId, Listener listener) {
        this(member(kafka, instanceId), kafka.name(Topic.NODES), listener);
    }

    Orders(Consumer<String, byte[]> consumer, String topic, Listener listener) {
        this.consumer = consumer;
        this.topic = topic;
        this.listener = listener;
    }

    private static Consumer<String, byte[]> member(Kafka kafka, Optional<String> instanceId) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, kafka.prefix() + "launcher");
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SESSION_MILLIS);
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
        settings.put(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, Kafka.MEMBER_RETRY_MILLIS);
        instanceId.ifPresent(id -> settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, id));
        return kafka.consumer(settings);
    }

    /** Where Kafka's producers put this key. */
    static int partitionOf(String nodeId) {
        return Utils.toPositive(Utils.murmur2(nodeId.getBytes(UTF_8))) % Topic.NODES.partitions();
    }

    public Orders start() {
        new Thread(this::run, "launcher-orders").start();
        return this;
    }

    public boolean caughtUp() {
        return caughtUp;
    }

    public boolean running() {
        return !stopped.isDone();
    }

    private void run() {
        try {
            consumer.subscribe(List.of(topic), new Rebalances());
            while (true) {
                List<Order> orders = new ArrayList<>();
                consumer.poll(caughtUp ? IDLE_POLL : POLL).forEach(record -> take(record, orders));
                if (!orders.isEmpty()) {
                    listener.ordered(orders);
                }
                handOverBacklogs();
                caughtUp = joined && backlogs.isEmpty();
            }
        } catch (WakeupException e) {
            LOG.debug("Closing the reader of {}", topic);
        } catch (RuntimeException e) {
            LOG.error("Stopped reading {}", topic, e);
        } finally {
            caughtUp = false;
            try {
                // A member with an id would otherwise keep its share from its peers until its session ends.
                consumer.close(CloseOptions.timeout(Duration.ofSeconds(1))
                        .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
            } finally {
                stopped.complete(null);
            }
        }
    }

    private void take(ConsumerRecord<String, byte[]> record, List<Order> orders) {
        Node node = record.value() == null ? null : (Node) Events.decode(record.value());
        Node live = node == null || node.getState() == NodeState.DELETED ? null : node;
        Map<String, Node> backlog =
                backlogs.isEmpty() ? null : backlogs.get(new TopicPartition(topic, record.partition()));
        if (backlog == null) {
            orders.add(new Order(record.key(), live));
        } else {
            backlog.compute(record.key(), (id, before) -> live);
        }
    }

    private void handOverBacklogs() {
        try {
            if (!ends.keySet().containsAll(backlogs.keySet())) {
                consumer.endOffsets(backlogs.keySet(), Duration.ofSeconds(2)).forEach(ends::putIfAbsent);
            }
            for (TopicPartition partition : List.copyOf(backlogs.keySet())) {
                if (consumer.position(partition, POLL) >= ends.getOrDefault(partition, Long.MAX_VALUE)) {
                    Optional.ofNullable(backlogs.remove(partition))
                            .ifPresent(live -> listener.assigned(partition.partition(), live));
                }
            }
        } catch (TimeoutException e) {
            LOG.debug("The end of {} is not known yet", topic);
        }
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            joined = true;
            // An empty list would make the consumer rewind every partition that it has.
            if (!partitions.isEmpty()) {
                consumer.seekToBeginning(partitions);
            }
            for (TopicPartition partition : partitions) {
                backlogs.put(partition, new HashMap<>());
                ends.remove(partition);
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            for (TopicPartition partition : partitions) {
                backlogs.remove(partition);
                listener.revoked(partition.partition());
            }
        }
    }

    @Override
    public void close() {
        if (running()) {
            consumer.wakeup();
            stopped.join();
        }
    }
}
