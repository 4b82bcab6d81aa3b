package dev.podpool.request.usage;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a report is to show.
 *
 * @param by some of tenant, label and pool
 * @param metadataKey one more column, or empty
 * @param step hours or days for a row each; null for one row over the whole period
 * @param tenant only this tenant's use
 * @param label only this label's use
 */
public record UsageQuery(
        Instant since,
        Instant until,
        Set<String> by,
        String metadataKey,
        @Nullable ChronoUnit step,
        @Nullable String tenant,
        @Nullable String label) {
    private static final Set<String> COLUMNS = Set.of("tenant", "label", "pool");
    private static final String METADATA = "metadata.";
    private static final Duration DEFAULT_PERIOD = Duration.ofDays(30);

    /** Throws an {@code IllegalArgumentException} that is meant for the caller. */
    public static UsageQuery of(
            @Nullable Instant since, @Nullable Instant until, List<String> by, @Nullable String step, Instant now) {
        if (since != null && since.isBefore(now.minus(Topic.USAGE.retention()).minusSeconds(60))) {
            throw new IllegalArgumentException(
                    "usage reaches back " + Topic.USAGE.retention().toDays() + " days only");
        }
        Instant start = since == null ? now.minus(DEFAULT_PERIOD).truncatedTo(DAYS) : known(since, now);
        Instant end = until == null || until.isAfter(now) ? now : known(until, now);
        if (!start.isBefore(end)) {
            throw new IllegalArgumentException("since must be in the past, and before until");
        }
        List<String> keys = by.stream()
                .filter(name -> !COLUMNS.contains(name))
                .map(name -> name.startsWith(METADATA) ? name.substring(METADATA.length()) : name)
                .distinct()
                .toList();
        if (keys.size() > 1 || keys.contains("")) {
            throw new IllegalArgumentException(
                    "by takes tenant, label, pool and at most one metadata key, not " + String.join(",", by));
        }
        ChronoUnit unit = step == null
                ? null
                : switch (step) {
                    case "hour" -> ChronoUnit.HOURS;
                    case "day" -> DAYS;
                    default -> throw new IllegalArgumentException("step must be hour or day");
                };
        if (unit == ChronoUnit.HOURS && !keys.isEmpty()) {
            throw new IllegalArgumentException("use by metadata is summed by the day, so step must be day");
        }
        return new UsageQuery(
                start,
                end,
                Set.copyOf(by.stream().filter(COLUMNS::contains).toList()),
                keys.isEmpty() ? "" : keys.get(0),
                unit,
                null,
                null);
    }

    public UsageQuery only(@Nullable String oneTenant, @Nullable String oneLabel) {
        return new UsageQuery(since, until, by, metadataKey, step, oneTenant, oneLabel);
    }

    /** Before the history begins only whole days are known, so such a time means the nearest midnight. */
    private static Instant known(Instant time, Instant now) {
        return time.isBefore(now.minus(Topic.HISTORY.retention()).minusSeconds(60))
                ? time.plus(Duration.ofHours(12)).truncatedTo(DAYS)
                : time;
    }
}
