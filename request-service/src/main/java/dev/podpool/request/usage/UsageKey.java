package dev.podpool.request.usage;

import dev.podpool.events.UsageSums;
import java.time.Instant;

/** What one row of sums is about. A part that does not apply is empty. */
record UsageKey(Instant start, String tenant, String label, String pool, String metadataKey, String metadataValue) {
    static UsageKey of(UsageSums sums, String metadataKey) {
        return new UsageKey(
                sums.getStart(),
                sums.getTenant(),
                sums.getLabel(),
                sums.getPool(),
                metadataKey,
                sums.getMetadataValue());
    }
}
