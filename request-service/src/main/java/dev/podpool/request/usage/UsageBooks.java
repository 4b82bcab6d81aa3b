package dev.podpool.request.usage;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.podpool.api.UsageRow;
import dev.podpool.client.Configs;
import dev.podpool.door.View;
import dev.podpool.events.UsageSummed;
import dev.podpool.events.UsageSums;
import dev.podpool.kafka.Topic;
import dev.podpool.request.history.LogReader;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;

/** Answers from the stored sums for the days that have them, and from the history for the rest. Its methods block. */
public final class UsageBooks {
    /** Keeps a record well under the smallest size that brokers allow. */
    private static final int ROWS_PER_RECORD = 200;

    private final LogReader.Source logs;
    private final View view;

    /** @param view one that has caught up */
    public UsageBooks(LogReader.Source logs, View view) {
        this.logs = logs;
        this.view = view;
    }

    public List<UsageRow> report(UsageQuery query) {
        var report = new UsageReport(query);
        String metadataKey = query.metadataKey();
        Set<Instant> storedDays = new HashSet<>();
        var tally = tally(query.since(), query.until(), storedDays::contains, metadataKey::equals);
        Instant firstDay = query.since().truncatedTo(DAYS);
        read(
                Topic.USAGE,
                firstDay.minus(1, DAYS),
                key -> Set.copyOf(List.of("", metadataKey)).contains(key.split("/", 2)[1]),
                event -> {
                    var part = (UsageSummed) event;
                    tally.carryOver(part);
                    if (!part.getDay().isBefore(query.since())
                            && !part.getDay().plus(1, DAYS).isAfter(query.until())) {
                        storedDays.add(part.getDay());
                        part.getSums().forEach(sums -> report.add(UsageKey.of(sums, part.getMetadataKey()), sums));
                    }
                });
        Instant firstOpenDay = firstDay;
        while (storedDays.contains(firstOpenDay)) {
            firstOpenDay = firstOpenDay.plus(1, DAYS);
        }
        if (firstOpenDay.isBefore(query.until())) {
            read(Topic.HISTORY, firstOpenDay, key -> true, tally::add);
            tally.finish().forEach(report::add);
        }
        return report.rows();
    }

    /** The records for the days before this midnight that the history holds and the stored sums lack. */
    public List<UsageSummed> unsummedDays(Instant midnight) {
        Instant oldest = midnight.minus(Topic.HISTORY.retention()).plus(1, DAYS);
        var stored = new TreeSet<Instant>();
        read(Topic.USAGE, oldest, key -> key.endsWith("/"), event -> stored.add(((UsageSummed) event).getDay()));
        Instant since = stored.isEmpty() || stored.last().isBefore(oldest)
                ? oldest
                : stored.last().plus(1, DAYS);
        if (!since.isBefore(midnight)) {
            return List.of();
        }
        var tally = tally(since, midnight, day -> false, key -> true);
        read(Topic.USAGE, since, key -> true, event -> tally.carryOver((UsageSummed) event));
        read(Topic.HISTORY, since, key -> true, tally::add);

        Map<Instant, Map<String, List<UsageSums>>> byDayAndKey = tally.finish().entrySet().stream()
                .collect(Collectors.groupingBy(
                        row -> row.getKey().start().truncatedTo(DAYS),
                        Collectors.groupingBy(
                                row -> row.getKey().metadataKey(),
                                Collectors.mapping(Map.Entry::getValue, Collectors.toList()))));
        List<UsageSummed> records = new ArrayList<>();
        for (Instant next = since; next.isBefore(midnight); next = next.plus(1, DAYS)) {
            Instant day = next;
            // The empty record marks the day as summed, even if nothing happened in it.
            records.add(new UsageSummed(day, "", List.of(), Map.of()));
            byDayAndKey
                    .getOrDefault(day, Map.of())
                    .forEach((key, rows) ->
                            inParts(rows, part -> records.add(new UsageSummed(day, key, part, Map.of()))));
        }
        tally.carriedValues()
                .forEach((key, values) -> inParts(List.copyOf(values.keySet()), requests -> {
                    Map<String, String> part = new LinkedHashMap<>(values);
                    part.keySet().retainAll(Set.copyOf(requests));
                    records.add(new UsageSummed(midnight.minus(1, DAYS), key, List.of(), part));
                }));
        return records;
    }

    public static String keyOf(UsageSummed part) {
        return LocalDate.ofInstant(part.getDay(), ZoneOffset.UTC) + "/" + part.getMetadataKey();
    }

    private UsageTally tally(
            Instant since, Instant until, Predicate<Instant> skippedDays, Predicate<String> metadataKeys) {
        Set<String> offered = view.config()
                .<Set<String>>map(inForce -> Configs.labels(inForce.getConfig()))
                .orElse(Set.of());
        return new UsageTally(
                new UsageTally.Scope(since, until, skippedDays, metadataKeys, offered), view.nodes(), view.requests());
    }

    private void read(Topic topic, Instant since, Predicate<String> keys, Consumer<SpecificRecord> events) {
        try (LogReader reader = logs.open(topic, since, keys)) {
            while (reader.behind()) {
                reader.next().forEach(entry -> events.accept(entry.event()));
            }
        }
    }

    private static <T> void inParts(List<T> all, Consumer<List<T>> part) {
        for (int from = 0; from < all.size(); from += ROWS_PER_RECORD) {
            part.accept(all.subList(from, Math.min(all.size(), from + ROWS_PER_RECORD)));
        }
    }
}
