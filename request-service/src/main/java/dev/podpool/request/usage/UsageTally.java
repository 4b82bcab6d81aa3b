package dev.podpool.request.usage;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;

import dev.podpool.api.EnumNames;
import dev.podpool.client.RequestStates;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Site;
import dev.podpool.events.UsageSummed;
import dev.podpool.events.UsageSums;
import dev.podpool.formats.PoolNames;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;

/**
 * Sums a period of the history. A node is charged once, for its whole life, when its last record says that it is gone
 * or when the history ends. So the tally must be fed from the start of the period until now.
 */
final class UsageTally {
    /** Stands for labels that no pool offers, and for metadata values past the limits. */
    static final String OTHER = "(other)";

    static final int ROWS_PER_KEY = 1_000;
    static final int KEYS_PER_TENANT = 32;
    private static final int VALUE_LENGTH = 256;

    /**
     * What to sum.
     *
     * @param skippedDays passes the midnights of days whose sums are already known
     */
    record Scope(
            Instant since,
            Instant until,
            Predicate<Instant> skippedDays,
            Predicate<String> metadataKeys,
            Set<String> offeredLabels) {}

    /** What is known of a request for as long as it or one of its nodes is left. */
    private static final class Job {
        final Map<String, String> metadata = new HashMap<>();
        final Set<String> nodes = new HashSet<>();
        Instant endedAt = Instant.MAX;

        /** It waits for the end of the request, since a door may add metadata after the hand-over. */
        Runnable countWait = () -> {};
    }

    private record TenantDay(String tenant, Instant day) {}

    private final Scope scope;
    private final Map<String, Node> alive = new HashMap<>();
    private final Map<String, Job> jobs = new HashMap<>();
    private final Map<UsageKey, UsageSums> sums = new HashMap<>();
    private final Map<TenantDay, Map<String, Integer>> rowsByKey = new HashMap<>();
    private final Map<String, Map<String, String>> carriedValues = new HashMap<>();

    /** The nodes and requests are those that existed before the history was read, so that none falls between the two. */
    UsageTally(Scope scope, Collection<Node> nodes, Collection<RequestStatus> requests) {
        this.scope = scope;
        nodes.forEach(node -> alive.put(node.getId(), node));
        requests.stream()
                .filter(status -> status.getState() != RequestState.WAITING)
                .forEach(this::job);
    }

    /** Takes what an earlier day knew of requests that the period's history no longer mentions. */
    void carryOver(UsageSummed earlier) {
        earlier.getCarriedValues().forEach((request, value) -> {
            Job job = jobs.computeIfAbsent(request, id -> new Job());
            job.metadata.put(earlier.getMetadataKey(), value);
            job.endedAt = earlier.getDay();
        });
    }

    void add(SpecificRecord event) {
        if (event instanceof Node node) {
            onNode(node);
        } else if (event instanceof RequestStatus status && status.getState() != RequestState.WAITING) {
            onStatus(status);
        }
    }

    private void onNode(Node node) {
        String request = node.getRequestId();
        if (node.getState() == NodeState.DELETED) {
            alive.remove(node.getId());
            charge(node, node.getStateSince());
            jobs.computeIfPresent(request, (id, job) -> {
                job.nodes.remove(node.getId());
                return job.nodes.isEmpty() && job.endedAt.isBefore(Instant.MAX) ? null : job;
            });
        } else if (request != null) {
            jobs.computeIfAbsent(request, id -> new Job()).nodes.add(node.getId());
        }
    }

    private void onStatus(RequestStatus status) {
        Job job = job(status);
        String label = status.getLabels().isEmpty() ? OTHER : status.getLabels().get(0);
        Instant fulfilled = status.getFulfilledAt();
        if (status.getState() == RequestState.FULFILLED && fulfilled != null) {
            String bucket = UsageTotals.waitBucket(
                    Duration.between(status.getCreatedAt(), fulfilled).toMillis());
            job.countWait = () -> record(
                    fulfilled,
                    status.getTenant(),
                    label,
                    pool(status.getNodes().get(0).getSite()),
                    job.metadata,
                    row -> UsageTotals.count(row.getWaits(), bucket, 1));
        }
        if (status.getFailure() != null) {
            String cause = EnumNames.of(status.getFailure());
            record(
                    status.getUpdatedAt(),
                    status.getTenant(),
                    scope.offeredLabels().contains(label) ? label : OTHER,
                    "",
                    job.metadata,
                    row -> UsageTotals.count(row.getFailures(), cause, 1));
        }
        if (RequestStates.isFinished(status.getState())) {
            job.endedAt = status.getUpdatedAt();
            job.countWait.run();
            job.countWait = () -> {};
            status.getNodes().stream()
                    .filter(node -> node.getLost() == null)
                    .forEach(node -> job.nodes.add(node.getId()));
            if (job.nodes.isEmpty()) {
                jobs.remove(status.getId());
            }
        }
    }

    private Job job(RequestStatus status) {
        Job job = jobs.computeIfAbsent(status.getId(), id -> new Job());
        status.getMetadata().forEach((key, value) -> {
            if (!key.isEmpty() && scope.metadataKeys().test(key)) {
                job.metadata.put(key, value.substring(0, Math.min(value.length(), VALUE_LENGTH)));
            }
        });
        return job;
    }

    /** Charges the nodes that still exist, and returns all sums. */
    Map<UsageKey, UsageSums> finish() {
        alive.values().forEach(node -> charge(node, Instant.MAX));
        alive.clear();
        jobs.values().forEach(job -> job.countWait.run());
        jobs.clear();
        return sums;
    }

    /** By metadata key and request, the values that the period after this one needs for {@link #carryOver}. */
    Map<String, Map<String, String>> carriedValues() {
        return carriedValues;
    }

    private void charge(Node node, Instant gone) {
        String tenant = node.getTenant();
        Instant assigned = node.getAssignedAt();
        String pool = pool(node.getSite());
        // A pod that came after its node was deleted has lost its tenant, and was never warm.
        if (assigned != null || node.getRequestId() == null) {
            hours(
                    node.getCreatedAt(),
                    Objects.requireNonNullElse(assigned, gone),
                    (from, millis) -> record(
                            from,
                            "",
                            node.getLabel(),
                            pool,
                            Map.of(),
                            row -> row.setIdleMillis(row.getIdleMillis() + millis)));
        }
        if (tenant == null || assigned == null) {
            return;
        }
        String request = Objects.requireNonNullElse(node.getRequestId(), "");
        Job job = jobs.getOrDefault(request, new Job());
        if (job.endedAt.isBefore(scope.until()) && gone.isAfter(scope.until())) {
            job.metadata.forEach((key, value) -> carriedValues
                    .computeIfAbsent(key, unused -> new HashMap<>())
                    .put(request, value));
        }
        hours(
                assigned,
                gone,
                (from, millis) -> record(from, tenant, node.getLabel(), pool, job.metadata, row -> {
                    if (from.equals(assigned)) {
                        row.setNewNodes(row.getNewNodes() + 1);
                        row.setWarmNodes(row.getWarmNodes() + (assigned.isAfter(node.getCreatedAt()) ? 1 : 0));
                    } else if (from.equals(scope.since()) || from.equals(from.truncatedTo(DAYS))) {
                        row.setCarriedNodes(row.getCarriedNodes() + 1);
                    }
                    row.setNodeMillis(row.getNodeMillis() + millis);
                    node.getResources().forEach((resource, amount) -> row.getResourceMillis()
                            .merge(resource, amount * millis, Double::sum));
                }));
    }

    private interface HourPart {
        void take(Instant from, long millis);
    }

    /** Cuts the part of a span that lies in the period at each full hour. */
    private void hours(Instant start, Instant end, HourPart part) {
        Instant last = Collections.min(List.of(scope.until(), end));
        for (Instant from = Collections.max(List.of(scope.since(), start)); from.isBefore(last); ) {
            Instant to = Collections.min(List.of(last, from.truncatedTo(HOURS).plus(1, HOURS)));
            part.take(from, Duration.between(from, to).toMillis());
            from = to;
        }
    }

    private void record(
            Instant time,
            String tenant,
            String label,
            String pool,
            Map<String, String> metadata,
            Consumer<UsageSums> change) {
        Instant day = time.truncatedTo(DAYS);
        if (time.isBefore(scope.since())
                || !time.isBefore(scope.until())
                || scope.skippedDays().test(day)) {
            return;
        }
        change.accept(sums.computeIfAbsent(
                new UsageKey(time.truncatedTo(HOURS), tenant, label, pool, "", ""), UsageTotals::zero));
        Map<String, Integer> rows = rowsByKey.computeIfAbsent(new TenantDay(tenant, day), unused -> new HashMap<>());
        metadata.forEach((key, value) -> {
            if (rows.containsKey(key) || rows.size() < KEYS_PER_TENANT) {
                var row = new UsageKey(day, tenant, label, pool, key, value);
                boolean fits = sums.containsKey(row) || rows.merge(key, 1, Integer::sum) <= ROWS_PER_KEY;
                change.accept(sums.computeIfAbsent(
                        fits ? row : new UsageKey(day, tenant, label, pool, key, OTHER), UsageTotals::zero));
            }
        });
    }

    private static String pool(Site site) {
        return PoolNames.of(site.getProvider(), site.getPool());
    }
}
