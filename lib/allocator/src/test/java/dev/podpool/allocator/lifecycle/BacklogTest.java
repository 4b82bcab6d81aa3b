package dev.podpool.allocator.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.NodesRequested;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BacklogTest {
    @Test
    void oneTenantsBacklogIsBounded() {
        var backlog = new Backlog();
        var request = NodesRequested.newBuilder()
                .setId("1")
                .setLabels(List.of("a"))
                .setTenant("blue")
                .build();
        IntStream.range(0, Backlog.PER_TENANT).forEach(i -> backlog.count(request, 1));
        assertThat(backlog.full(request)).contains("tenant blue is at the limit of 125000 waiting requests");
        assertThat(backlog.full(
                        NodesRequested.newBuilder(request).setTenant("red").build()))
                .isEmpty();
        backlog.count(request, -1);
        assertThat(backlog.full(request)).isEmpty();
    }
}
