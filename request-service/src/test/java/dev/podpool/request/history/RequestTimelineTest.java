package dev.podpool.request.history;

import static dev.podpool.events.NodeState.DELETED;
import static dev.podpool.events.NodeState.HELD;
import static dev.podpool.events.NodeState.IN_USE;
import static dev.podpool.request.view.Samples.node;
import static dev.podpool.request.view.Samples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.RequestState;
import org.junit.jupiter.api.Test;

class RequestTimelineTest {

    @Test
    void aStoryLastsAsLongAsAHeldNode() {
        var story = new RequestTimeline("job");
        assertThat(story.includes(node("1", HELD).build())).isTrue();
        assertThat(story.includes(node("2", IN_USE).setRequestId("other").build()))
                .isFalse();
        assertThat(story.includes(status("job", 3, RequestState.RELEASED))).isTrue();
        assertThat(story.over()).isFalse();

        assertThat(story.includes(node("1", DELETED).build())).isTrue();
        assertThat(story.over()).isTrue();
    }
}
