package dev.podpool.request.usage;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.podpool.api.UsageRow;
import dev.podpool.events.UsageSums;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds sums up into the rows that a query asks for. */
final class UsageReport {
    static final int MAX_ROWS = 20_000;
    private static final double MILLIS_PER_HOUR = Duration.ofHours(1).toMillis();

    private final UsageQuery query;
    private final Map<UsageKey, UsageSums> rows = new TreeMap<>(Comparator.comparing(UsageKey::start)
            .thenComparing(UsageKey::tenant)
            .thenComparing(UsageKey::label)
            .thenComparing(UsageKey::pool)
            .thenComparing(UsageKey::metadataValue));

    UsageReport(UsageQuery query) {
        this.query = query;
    }

    /** The sums of all jobs go into the row with no metadata value, and those for a value move from there to its own. */
    void add(UsageKey key, UsageSums sums) {
        boolean idle = key.tenant().isEmpty();
        if ((query.tenant() != null && !query.tenant().equals(key.tenant()))
                || (query.label() != null && !query.label().equals(key.label()))
                || (idle && query.by().equals(Set.of("tenant")))) {
            return;
        }
        // A node that outlasts midnight is carried into each day, and must be counted once in a row.
        if (query.step() == null
                && !key.start().truncatedTo(DAYS).equals(query.since().truncatedTo(DAYS))) {
            sums.setCarriedNodes(0);
        }
        UsageTotals.add(row(key, key.metadataValue()), sums, 1);
        if (!key.metadataKey().isEmpty()) {
            UsageTotals.add(row(key, ""), sums, -1);
        }
    }

    private UsageSums row(UsageKey key, String metadataValue) {
        if (rows.size() > MAX_ROWS) {
            throw new IllegalArgumentException(
                    "the report would have over " + MAX_ROWS + " rows; ask for a shorter period or fewer columns");
        }
        return rows.computeIfAbsent(
                new UsageKey(
                        query.step() == null ? Instant.EPOCH : key.start().truncatedTo(query.step()),
                        query.by().contains("tenant") ? key.tenant() : "",
                        query.by().contains("label") ? key.label() : "",
                        query.by().contains("pool") ? key.pool() : "",
                        "",
                        metadataValue),
                UsageTotals::zero);
    }

    List<UsageRow> rows() {
        return rows.values().stream()
                .filter(sums -> !UsageTotals.isZero(sums))
                .map(this::toRow)
                .toList();
    }

    private UsageRow toRow(UsageSums sums) {
        return new UsageRow(
                query.step() == null ? null : sums.getStart(),
                orNull(sums.getTenant()),
                orNull(sums.getLabel()),
                orNull(sums.getPool()),
                query.metadataKey().isEmpty() ? Map.of() : Map.of(query.metadataKey(), sums.getMetadataValue()),
                sums.getCarriedNodes() + sums.getNewNodes(),
                sums.getNodeMillis() / MILLIS_PER_HOUR,
                hours(sums, "cores"::equals),
                hours(sums, "ram"::equals) / 1024,
                hours(sums, resource -> resource.toLowerCase(Locale.ROOT)
                        .matches("(.*[/.-])?gpus?(\\.shared)?|nvidia\\.com/mig-.*|gpu\\.intel\\.com/(i915|xe)")),
                sums.getIdleMillis() / MILLIS_PER_HOUR,
                UsageTotals.fulfilled(sums),
                UsageTotals.waitSeconds(sums, 50),
                UsageTotals.waitSeconds(sums, 95),
                sums.getNewNodes() == 0 ? null : (double) sums.getWarmNodes() / sums.getNewNodes(),
                new TreeMap<>(sums.getFailures()));
    }

    private static double hours(UsageSums sums, Predicate<String> resources) {
        double millis = sums.getResourceMillis().entrySet().stream()
                .filter(entry -> resources.test(entry.getKey()))
                .mapToDouble(Map.Entry::getValue)
                .sum();
        return Math.max(0, millis) / MILLIS_PER_HOUR;
    }

    private static @Nullable String orNull(String name) {
        return name.isEmpty() ? null : name;
    }
}
