package dev.podpool.request.view;

import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.LAUNCHING;
import static dev.podpool.events.RequestState.RELEASED;
import static dev.podpool.events.RequestState.WAITING;
import static dev.podpool.request.view.Samples.node;
import static dev.podpool.request.view.Samples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.door.View;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ViewTest {
    private final View view = new View();

    private void publish(RequestStatus status) {
        view.on(Topic.REQUEST_STATUS, status.getId(), status);
    }

    private CompletableFuture<RequestStatus> fulfilment(RequestStatus known, Duration patience) {
        return view.await(known, status -> status.getState() == FULFILLED, patience);
    }

    @Test
    void whatHasEndedTakesBoundedRoom() {
        for (int i = 0; i < 5_000; i++) {
            publish(status("r" + i, 1, FULFILLED));
            view.on(Topic.NODES, "n" + i, node("n" + i, NodeState.IN_USE).build());
            publish(status("r" + i, 2, RELEASED));
            view.on(Topic.NODES, "n" + i, node("n" + i, NodeState.DELETED).build());
        }

        assertThat(view.requests()).isEmpty();
        assertThat(view.nodes()).isEmpty();
        assertThat(view.recentlyFinished()).hasSize(1_000);
    }

    @Test
    void aReplyThatIsAheadOfTheTopicIsNotUndoneByIt() {
        view.remember(status("job", 3, RELEASED));
        publish(status("job", 2, FULFILLED));

        assertThat(view.request("job")).contains(status("job", 3, RELEASED));
    }

    @Test
    void aLateReplyRevivesNothing() {
        publish(status("job", 3, RELEASED));
        view.remember(status("job", 1, WAITING));
        view.remember(status("forgotten", 1, WAITING));

        assertThat(view.request("job")).contains(status("job", 3, RELEASED));
        assertThat(view.request("forgotten")).isEmpty();
    }

    @Test
    void anIdThatIsUsedAgainIsANewRequest() {
        publish(status("job", 9, RELEASED));
        RequestStatus reborn = status("job", 1, WAITING);
        reborn.setCreatedAt(Samples.hour(200));
        publish(reborn);

        assertThat(view.request("job")).contains(reborn);
    }

    @Test
    void aWaitEndsWithTheStatusThatItAskedFor() {
        var wait = fulfilment(status("job", 1, WAITING), Duration.ofHours(1));
        publish(status("job", 2, LAUNCHING));
        assertThat(wait).isNotDone();

        publish(status("job", 3, FULFILLED));
        assertThat(wait).isCompletedWithValue(status("job", 3, FULFILLED));
        assertThat(fulfilment(status("job", 1, WAITING), Duration.ofHours(1))).isDone();
    }

    @Test
    void aWaitThatRunsOutGivesTheLatestStatus() {
        var wait = fulfilment(status("job", 1, WAITING), Duration.ofMillis(500));
        publish(status("job", 2, LAUNCHING));

        assertThat(wait.join()).isEqualTo(status("job", 2, LAUNCHING));
    }

    @Test
    void largeRequestsThatHaveEndedAreForgottenSooner() {
        var large = new View();
        for (int i = 0; i < 200; i++) {
            var ended = Samples.status("job-" + i, 1, RequestState.FAILED);
            ended.setMetadata(Map.of("k", "x".repeat(65_000)));
            large.on(Topic.REQUEST_STATUS, ended.getId(), ended);
        }

        assertThat(large.recentlyFinished()).hasSize(64);
        assertThat(large.request("job-199")).isPresent();
    }
}
