package dev.podpool.request.view;

import static dev.podpool.events.NodeState.DELETED;
import static dev.podpool.events.NodeState.HELD;
import static dev.podpool.events.NodeState.IN_USE;
import static dev.podpool.request.view.Samples.hour;
import static dev.podpool.request.view.Samples.node;
import static dev.podpool.request.view.Samples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.api.TenantUsage;
import dev.podpool.events.RequestState;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryRulesTest {
    @Test
    void usageCountsOnlyThePartOfALifeInThePeriod() {
        var held = node("1", HELD).setTenant("red").setAssignedAt(hour(18)).build();
        var warm = node("2", IN_USE).setTenant(null).setAssignedAt(null).build();
        var tally = new UsageTally(hour(10), hour(20), List.of(held, warm));

        tally.add(node("3", DELETED).setStateSince(hour(9)).build());
        tally.add(node("4", DELETED).setStateSince(hour(11)).build());
        tally.add(node("5", DELETED)
                .setAssignedAt(hour(17))
                .setStateSince(hour(30))
                .build());
        tally.add(node("6", DELETED)
                .setAssignedAt(hour(21))
                .setStateSince(hour(30))
                .build());

        assertThat(tally.finish()).containsExactly(new TenantUsage("blue", 2, 4, 8), new TenantUsage("red", 1, 2, 4));
    }

    @Test
    void aNodeThatGoesWhileTheHistoryIsReadCountsOnce() {
        var tally = new UsageTally(hour(0), hour(10), List.of(node("1", IN_USE).build()));

        tally.add(node("1", DELETED).setStateSince(hour(3)).build());

        assertThat(tally.finish()).containsExactly(new TenantUsage("blue", 1, 3, 6));
    }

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
