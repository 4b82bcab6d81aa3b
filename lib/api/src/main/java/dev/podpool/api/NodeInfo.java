package dev.podpool.api;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node as an operator sees it.
 *
 * @param alias What the CI system that asked through a door calls it. Every call takes it for the id.
 * @param state launching, ready, in-use, held, stray, deleting or deleted.
 * @param reason What its launch waits for, or why it is deleted.
 * @param container The container of the pod that the job runs in. Null means the first.
 * @param host The cluster's machine that runs the pod.
 * @param requestId Null for a warm node.
 * @param resources What it counts against limits.
 * @param stuck Whether its deletion is overdue.
 * @param hasJob Whether its request is fulfilled, so that deleting it fails a job.
 * @param requestor Its request's, while that is open or has just ended.
 * @param metadata The same request's.
 */
public record NodeInfo(
        String id,
        @Nullable String alias,
        String state,
        String reason,
        String label,
        String kind,
        String provider,
        String pool,
        @Nullable String namespace,
        @Nullable String pod,
        @Nullable String container,
        @Nullable String host,
        @Nullable String requestId,
        @Nullable String requestAlias,
        @Nullable String tenant,
        Map<String, Double> resources,
        int attempt,
        boolean stuck,
        @Nullable HoldInfo hold,
        Instant createdAt,
        Instant stateSince,
        boolean hasJob,
        @Nullable String requestor,
        Map<String, String> metadata) {

    /**
     * Why a node is kept.
     *
     * @param expiresAt Null means never.
     */
    public record HoldInfo(
            String owner, String reason, @Nullable Instant expiresAt) {}
}
