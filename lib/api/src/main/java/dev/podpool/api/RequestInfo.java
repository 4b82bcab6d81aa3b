package dev.podpool.api;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a request stands.
 *
 * @param alias What the CI system that asked through a door calls it. Every call takes it for the id.
 * @param state waiting, launching, fulfilled, failed, cancelled or released.
 * @param reason What it waits for, or why it ended.
 * @param failure If it failed: unservable, launch, max-wait or node-lost.
 * @param nodes One per label, in their order, from fulfilment on.
 * @param eventId The event_id in its metadata.
 * @param provider The provider that it asked for.
 * @param revision Counts up with each change.
 */
public record RequestInfo(
        String id,
        @Nullable String alias,
        String state,
        String reason,
        @Nullable String failure,
        List<String> labels,
        List<GrantedNodeInfo> nodes,
        String tenant,
        String requestor,
        @Nullable String eventId,
        int priority,
        int relativePriority,
        int revision,
        Instant createdAt,
        Instant updatedAt,
        @Nullable Instant fulfilledAt,
        int leaseSeconds,
        @Nullable Instant leaseExpiresAt,
        @Nullable String provider,
        Map<String, String> metadata) {

    public boolean pending() {
        return state.equals("waiting") || state.equals("launching");
    }

    public boolean fulfilled() {
        return state.equals("fulfilled");
    }
}
