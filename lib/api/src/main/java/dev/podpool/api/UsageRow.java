package dev.podpool.api;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What was used in a period. A node counts from when it is promised to a tenant until it is gone.
 *
 * @param time The start of the hour or day, in a report with a step.
 * @param tenant Null unless the report is by tenant, and in a row of idle time.
 * @param label Null unless the report is by label. A request counts under its first.
 * @param pool As provider/pool. Null unless the report is by pool, and in a row of failures.
 * @param metadata The key that the report is by, with its value. That is empty for jobs without the key.
 * @param nodes How many nodes there were.
 * @param idleHours The time that nodes were kept warm for nobody, their launch included.
 * @param fulfilled How many requests got their nodes.
 * @param medianWaitSeconds From request to fulfilment, to two digits.
 * @param warmShare The part of the new nodes, from 0 to 1, that was launched before it was asked for.
 * @param failures How many requests failed, by cause.
 */
public record UsageRow(
        @Nullable Instant time,
        @Nullable String tenant,
        @Nullable String label,
        @Nullable String pool,
        Map<String, String> metadata,
        long nodes,
        double nodeHours,
        double coreHours,
        double memoryGibHours,
        double gpuHours,
        double idleHours,
        long fulfilled,
        @Nullable Double medianWaitSeconds,
        @Nullable Double p95WaitSeconds,
        @Nullable Double warmShare,
        Map<String, Long> failures) {}
