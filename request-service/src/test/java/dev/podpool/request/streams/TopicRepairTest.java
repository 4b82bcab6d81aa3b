package dev.podpool.request.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.door.View;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Tick;
import dev.podpool.kafka.Topic;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TopicRepairTest extends WithTopology {
    private final View published = new View();

    private Map<String, RequestStatus> tick() {
        send(Topic.CLOCK, new Tick());
        return latest(Topic.REQUEST_STATUS, RequestStatus.class);
    }

    private void arrive(RequestStatus status) {
        published.on(Topic.REQUEST_STATUS, status.getId(), status);
    }

    @Test
    void onlyWhatATopicHasLostIsSentAgain() {
        Stream.of("whole", "lost", "ended", "lagging").forEach(id -> send(Topic.REQUESTS, request(id)));
        Map<String, RequestStatus> first = tick();
        arrive(first.get("whole"));
        arrive(first.get("ended"));
        arrive(RequestStatus.newBuilder(first.get("whole"))
                .setId("not-in-the-store")
                .build());
        send(Topic.REQUESTS, RequestReleased.newBuilder().setId("ended").build());
        RequestStatus ended = tick().get("ended");

        view.complete(published);
        assertThat(tick()).isEmpty();
        arrive(first.get("lagging"));

        assertThat(tick())
                .containsOnlyKeys("lost", "ended", "not-in-the-store")
                .containsEntry("lost", first.get("lost"))
                .containsEntry("ended", ended)
                .containsEntry("not-in-the-store", null);
        assertThat(tick()).isEmpty();
    }
}
