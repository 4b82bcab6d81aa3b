package dev.podpool.api;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A usage report's columns, which are the same in a terminal and in CSV. */
public final class UsageTable {
    private UsageTable() {}

    /** @param by the names that the report was asked for by, in the order of their columns */
    public static Table of(List<UsageRow> rows, List<String> by, boolean stepped) {
        Map<String, Function<UsageRow, @Nullable Object>> columns = new LinkedHashMap<>();
        if (stepped) {
            columns.put("Time", UsageRow::time);
        }
        for (String name : by) {
            switch (name) {
                case "tenant" -> columns.put("Tenant", UsageRow::tenant);
                case "label" -> columns.put("Label", UsageRow::label);
                case "pool" -> columns.put("Pool", UsageRow::pool);
                default -> columns.put(name, row -> row.metadata().values());
            }
        }
        columns.put("Nodes", UsageRow::nodes);
        columns.put("Node-hours", row -> decimal(row.nodeHours()));
        columns.put("Core-hours", row -> decimal(row.coreHours()));
        columns.put("GiB-hours", row -> decimal(row.memoryGibHours()));
        columns.put("GPU-hours", row -> decimal(row.gpuHours()));
        if (!by.equals(List.of("tenant"))) {
            columns.put("Idle hours", row -> decimal(row.idleHours()));
        }
        columns.put("Median wait (s)", row -> decimal(row.medianWaitSeconds()));
        columns.put("p95 wait (s)", row -> decimal(row.p95WaitSeconds()));
        columns.put("Failed", row -> row.failures().values().stream()
                .mapToLong(Long::longValue)
                .sum());

        var table = new Table(columns.keySet().toArray(String[]::new));
        rows.forEach(row -> table.row(
                columns.values().stream().map(column -> column.apply(row)).toArray()));
        return table;
    }

    private static @Nullable BigDecimal decimal(@Nullable Double amount) {
        return amount == null ? null : BigDecimal.valueOf(amount).setScale(3, RoundingMode.HALF_UP);
    }
}
