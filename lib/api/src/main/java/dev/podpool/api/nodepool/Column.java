package dev.podpool.api.nodepool;

import dev.podpool.api.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A column of a listing: a heading in a table, and a key in JSON. */
public record Column<T>(String key, String heading, Function<T, @Nullable Object> cell) {
    public static <T> Table table(List<Column<T>> columns, List<T> rows) {
        var table = new Table(columns.stream().map(Column::heading).toArray(String[]::new));
        rows.forEach(row -> table.row(json(columns, row).values().toArray()));
        return table;
    }

    public static <T> Map<String, @Nullable Object> json(List<Column<T>> columns, T row) {
        Map<String, @Nullable Object> cells = new LinkedHashMap<>();
        columns.forEach(column -> cells.put(column.key, column.cell.apply(row)));
        return cells;
    }
}
