package dev.podpool.request.streams;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.Commands;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

class CapacityUpdatesTest extends WithTopology {
    private Map<String, Capacity> askAndRead(String id) {
        var record = new TestRecord<>(id, Events.encode(request(id)), now);
        record.headers().add(Commands.REPLY_KEY, new byte[] {'k'});
        send(Topic.REQUESTS, record);
        return latest(Topic.CAPACITY, Capacity.class);
    }

    private Map<String, Capacity> tickAndRead() {
        send(Topic.CLOCK, new Tick());
        return latest(Topic.CAPACITY, Capacity.class);
    }

    private void configure(int poolsOfOnePod) {
        var pools = IntStream.range(0, poolsOfOnePod).mapToObj(i -> pool("p" + i, pods(1), "a"));
        var change = ConfigChanged.newBuilder().setReplaces(0).setSource(ConfigSource.APPLIED);
        send(Topic.CONFIG_CHANGES, change.setConfig(config(pools.toArray())).build());
        assertThat(tickAndRead()).hasSize(poolsOfOnePod + 1);
    }

    @Test
    void aRequestThatIsServedAtOnceChangesOnlyItsPoolAndProvider() {
        configure(1000);

        assertThat(askAndRead("served")).hasSize(2);
        assertThat(tickAndRead()).isEmpty();
    }

    @Test
    void requestsThatWaitInEveryPoolAreCountedOnceATick() {
        configure(30);
        IntStream.range(0, 30).forEach(i -> askAndRead("served-" + i));

        assertThat(askAndRead("first")).isEmpty();
        assertThat(askAndRead("second")).isEmpty();
        assertThat(tickAndRead().values())
                .hasSize(31)
                .extracting(Capacity::getWaiting)
                .containsOnly(2);
    }
}
