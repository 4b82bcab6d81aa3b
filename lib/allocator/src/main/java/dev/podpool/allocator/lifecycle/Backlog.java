package dev.podpool.allocator.lifecycle;

import dev.podpool.events.Actor;
import dev.podpool.events.NodesRequested;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory that unfinished requests take, so that a start fits the heap that accepted them. A tenant may use as
 * much as it leaves free for the others, so those who fill their part always leave room for one more tenant.
 */
final class Backlog {
    static final int PER_TENANT = 125_000;
    static final int IN_ALL = 250_000;

    /** A request's records, lane and index entries, in the allocator and in the service's view. */
    private static final int REQUEST_BYTES = 1_200;

    private static final int NODE_BYTES = 2_500;

    /** A string's header, and the list or map entry that points to it. */
    private static final long STRING_BYTES = 72;

    private record Use(long waiting, long bytes) {
        static final Use NONE = new Use(0, 0);

        Use plus(Use more) {
            return new Use(waiting + more.waiting, bytes + more.bytes);
        }
    }

    private final long budget;
    private final Map<String, Use> byTenant = new HashMap<>();
    private Use total = Use.NONE;

    Backlog(long heapBytes) {
        budget = heapBytes / 2;
    }

    /** Adds a request that waits or has its nodes, or takes it out. */
    void count(NodesRequested request, boolean waiting, int sign) {
        long bytes = heapBytes(request)
                + (waiting ? 0 : (long) NODE_BYTES * request.getLabels().size());
        var use = new Use(waiting ? sign : 0, sign * bytes);
        total = total.plus(use);
        byTenant.merge(request.getTenant(), use, (old, more) -> old.bytes + more.bytes == 0 ? null : old.plus(more));
    }

    /** Why this request cannot be taken now, if so. */
    Optional<String> full(NodesRequested request) {
        Use own = byTenant.getOrDefault(request.getTenant(), Use.NONE);
        if (own.waiting >= PER_TENANT) {
            return Optional.of(
                    "tenant " + request.getTenant() + " is at the limit of " + PER_TENANT + " waiting requests");
        }
        if (total.waiting >= IN_ALL) {
            return Optional.of("podpool is at the limit of " + IN_ALL + " waiting requests");
        }
        return own.bytes + heapBytes(request) > budget - total.bytes
                ? Optional.of(
                        "tenant %s is at its limit of memory: its unfinished requests take %d MB, and all take %d of %d MB"
                                .formatted(request.getTenant(), own.bytes >> 20, total.bytes >> 20, budget >> 20))
                : Optional.empty();
    }

    /** After a start, most text is there three times: in the request, in its status and in the view. */
    private static long heapBytes(NodesRequested request) {
        return REQUEST_BYTES + 3 * textBytes(request) + bytes(request.getCredentialKey());
    }

    /** The size of the text that a request's status repeats. */
    static long textBytes(NodesRequested request) {
        long bytes = bytes(request.getId())
                + bytes(request.getTenant())
                + bytes(request.getProvider())
                + bytes(request.getRequestor());
        for (String label : request.getLabels()) {
            bytes += bytes(label);
        }
        for (var entry : request.getMetadata().entrySet()) {
            bytes += bytes(entry.getKey()) + bytes(entry.getValue());
        }
        Actor by = request.getBy();
        return by == null ? bytes : bytes + 2 * bytes(by.getName()) + bytes(by.getSubject());
    }

    /** Java keeps a string in one byte a character, unless any character needs two. */
    private static long bytes(@Nullable String text) {
        if (text == null || text.isEmpty()) {
            return 0;
        }
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xFF) {
                return STRING_BYTES + 2L * text.length();
            }
        }
        return STRING_BYTES + text.length();
    }
}
