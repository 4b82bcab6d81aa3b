package dev.podpool.allocator.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.NodesRequested;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static NodesRequested request(String tenant, String text) {
        return NodesRequested.newBuilder()
                .setId("1")
                .setLabels(List.of("a"))
                .setTenant(tenant)
                .setRequestor(text)
                .setProvider(text)
                .build();
    }

    private static int fill(Backlog backlog, NodesRequested request) {
        int taken = 0;
        for (; backlog.full(request).isEmpty(); taken++) {
            backlog.count(request, true, 1);
        }
        return taken;
    }

    @Test
    void oneTenantsBacklogIsBounded() {
        var backlog = new Backlog(Long.MAX_VALUE);
        NodesRequested request = request("blue", "");
        fill(backlog, request);

        assertThat(backlog.full(request)).contains("tenant blue is at the limit of 125000 waiting requests");
        assertThat(backlog.full(request("red", ""))).isEmpty();
        backlog.count(request, true, -1);
        assertThat(backlog.full(request)).isEmpty();
    }

    @Test
    void longFieldsCountAgainstTheHeapAndFullTenantsLeaveRoomForAnother() {
        var backlog = new Backlog(512 << 20);
        int plain = fill(new Backlog(512 << 20), request("blue", ""));
        int first = fill(backlog, request("blue", "語".repeat(253)));
        Stream.of("red", "green", "black").forEach(tenant -> fill(backlog, request(tenant, "x".repeat(253))));

        assertThat(plain).isGreaterThan(50_000);
        assertThat(first).isLessThan(plain / 2);
        assertThat(fill(backlog, request("honest", ""))).isGreaterThan(1000);
    }
}
