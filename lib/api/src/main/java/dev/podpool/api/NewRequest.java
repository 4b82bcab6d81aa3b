package dev.podpool.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Asks for one node per label, all from one pool, all or nothing.
 *
 * @param labels One entry per node, at most 100.
 * @param id Up to 128 of A-Z, a-z, 0-9 and . _ : - A repeat changes nothing. Default: a new UUID.
 * @param tenant Whose limits the nodes count against. Default: the caller's, or "default" for an admin.
 * @param priority Lower is first. Default 200, and only an admin may ask for less than the tenant's min-priority.
 * @param relativePriority Orders one tenant's requests of equal priority. Default 0.
 * @param provider The provider to wait for, unless it cannot serve the request.
 * @param leaseSeconds How long the nodes are kept without a renewal. Default 86400; 0 means until released.
 * @param maxWaitSeconds When to give up waiting. Default 0, which means never.
 * @param credentials Whether each node comes with a token that reaches it. Default false.
 * @param requestor Who asks, for listings. Default: the caller's name.
 * @param metadata Facts about the job, which dynamic-labels can read.
 */
public record NewRequest(
        List<String> labels,
        @Nullable String id,
        @Nullable String tenant,
        @Nullable Integer priority,
        @Nullable Integer relativePriority,
        @Nullable String provider,
        @Nullable Integer leaseSeconds,
        @Nullable Integer maxWaitSeconds,
        @Nullable Boolean credentials,
        @Nullable String requestor,
        @Nullable Map<String, String> metadata) {}
