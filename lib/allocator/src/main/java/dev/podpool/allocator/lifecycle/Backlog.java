package dev.podpool.allocator.lifecycle;

import dev.podpool.events.NodesRequested;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Bounds the memory that waiting requests take. A request counts once more for each 1,000 characters it holds. */
final class Backlog {
    static final int PER_TENANT = 125_000;
    static final int IN_ALL = 250_000;

    private final Map<String, Integer> byTenant = new HashMap<>();
    private int total;

    void count(NodesRequested request, int sign) {
        int places = sign * places(request);
        total += places;
        byTenant.merge(request.getTenant(), places, (old, more) -> old + more == 0 ? null : old + more);
    }

    /** Why no more can be taken from this request's tenant, if so. */
    Optional<String> full(NodesRequested request) {
        if (byTenant.getOrDefault(request.getTenant(), 0) >= PER_TENANT) {
            return Optional.of(
                    "tenant " + request.getTenant() + " is at the limit of " + PER_TENANT + " waiting requests");
        }
        return total >= IN_ALL
                ? Optional.of("podpool is at the limit of " + IN_ALL + " waiting requests")
                : Optional.empty();
    }

    private static int places(NodesRequested request) {
        int characters = 0;
        for (String label : request.getLabels()) {
            characters += 50 + label.length();
        }
        for (var entry : request.getMetadata().entrySet()) {
            characters += 100 + entry.getKey().length() + entry.getValue().length();
        }
        return 1 + characters / 1000;
    }
}
