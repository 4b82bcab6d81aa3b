package dev.podpool.request.view;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Site;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

public final class Samples {
    private Samples() {}

    public static Instant hour(int hours) {
        return Instant.parse("2027-01-01T00:00:00Z").plus(Duration.ofHours(hours));
    }

    public static RequestStatus status(String id, int revision, RequestState state) {
        return RequestStatus.newBuilder()
                .setId(id)
                .setRevision(revision)
                .setState(state)
                .setLabels(List.of("fedora"))
                .setTenant("blue")
                .setPriority(200)
                .setRelativePriority(0)
                .setCreatedAt(hour(0))
                .setUpdatedAt(hour(0))
                .build();
    }

    /** Two cores for request {@code job} of tenant blue. */
    public static Node.Builder node(String id, NodeState state) {
        return Node.newBuilder()
                .setId(id)
                .setInstallation("abcd1234")
                .setState(state)
                .setStateSince(hour(0))
                .setCreatedAt(hour(0))
                .setAssignedAt(hour(0))
                .setLabel("fedora")
                .setSite(new Site("east", "ci", Driver.OPENSHIFTPODS, null))
                .setResources(Map.of("cores", 2.0))
                .setRequestId("job")
                .setTenant("blue");
    }
}
