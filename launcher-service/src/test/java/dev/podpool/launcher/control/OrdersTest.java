package dev.podpool.launcher.control;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.kafka.Events;
import dev.podpool.launcher.Nodes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OrdersTest implements Orders.Listener {
    private static final TopicPartition FIRST = new TopicPartition("nodes", 0);
    private static final TopicPartition SECOND = new TopicPartition("nodes", 1);

    private final MockConsumer<String, byte[]> consumer = new MockConsumer<>("earliest");
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final Orders orders = new Orders(consumer, "nodes", this);
    private final Map<TopicPartition, Long> offsets = new HashMap<>();

    @AfterEach
    void close() {
        orders.close();
    }

    @Test
    void aBacklogIsPassedOnWholeAndWithoutOrdersThatWereOvertaken() throws InterruptedException {
        consumer.schedulePollTask(() -> {
            assign(Map.of(FIRST, 6L));
            publish(FIRST, "kept", NodeState.LAUNCHING);
            publish(FIRST, "deleted", NodeState.LAUNCHING);
            publish(FIRST, "forgotten", NodeState.LAUNCHING);
        });
        consumer.schedulePollTask(() -> {
            heard.add("caught up: " + orders.caughtUp());
            publish(FIRST, "kept", NodeState.IN_USE);
            publish(FIRST, "deleted", NodeState.DELETED);
            publish(FIRST, "forgotten", null);
        });
        consumer.schedulePollTask(() -> {
            heard.add("caught up: " + orders.caughtUp());
            publish(FIRST, "kept", NodeState.DELETING);
            publish(FIRST, "kept", NodeState.DELETED);
        });

        expect("caught up: false", "assigned 0 [kept IN_USE]", "caught up: true", "kept DELETING", "kept gone");
    }

    @Test
    void aNewPartitionsBacklogHoldsUpNoOtherAndIsDroppedWhenRevoked() throws InterruptedException {
        consumer.schedulePollTask(() -> assign(Map.of(FIRST, 0L)));
        consumer.schedulePollTask(() -> {
            assign(Map.of(FIRST, 0L, SECOND, 2L));
            publish(SECOND, "old", NodeState.LAUNCHING);
            publish(FIRST, "new", NodeState.LAUNCHING);
        });
        consumer.schedulePollTask(() -> consumer.rebalance(List.of(FIRST)));
        consumer.schedulePollTask(() -> heard.add("caught up: " + orders.caughtUp()));

        expect("assigned 0 []", "new LAUNCHING", "revoked 1", "caught up: true");
    }

    @Test
    void aReaderThatFailsNoLongerCountsAsRunning() {
        consumer.setPollException(new KafkaException("no rights to the topic"));
        orders.start().close();

        assertThat(orders.running()).isFalse();
        assertThat(orders.caughtUp()).isFalse();
        assertThat(consumer.closed()).isTrue();
    }

    private void assign(Map<TopicPartition, Long> ends) {
        consumer.updateBeginningOffsets(Map.of(FIRST, 0L, SECOND, 0L));
        consumer.updateEndOffsets(ends);
        consumer.rebalance(ends.keySet());
    }

    private void publish(TopicPartition partition, String id, NodeState state) {
        byte[] value = state == null
                ? null
                : Events.encode(Node.newBuilder(Nodes.launching(Driver.KUBERNETES))
                        .setState(state)
                        .build());
        long offset = offsets.merge(partition, 1L, Long::sum) - 1;
        consumer.addRecord(new ConsumerRecord<>("nodes", partition.partition(), offset, id, value));
    }

    private void expect(String... lines) throws InterruptedException {
        orders.start();
        for (String line : lines) {
            assertThat(heard.poll(60, SECONDS)).isEqualTo(line);
        }
    }

    @Override
    public void assigned(int partition, Map<String, Node> live) {
        heard.add("assigned " + partition + " "
                + live.entrySet().stream()
                        .map(entry -> entry.getKey() + " " + entry.getValue().getState())
                        .toList());
    }

    @Override
    public void ordered(List<Orders.Order> batch) {
        batch.forEach(order -> heard.add(order.nodeId() + " "
                + (order.node() == null ? "gone" : order.node().getState())));
    }

    @Override
    public void revoked(int partition) {
        heard.add("revoked " + partition);
    }
}
