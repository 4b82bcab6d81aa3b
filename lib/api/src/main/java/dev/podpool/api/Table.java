package dev.podpool.api;

import dev.podpool.formats.PlainText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bordered table as Nodepool prints it, so that scripts that cut its columns keep working. */
public final class Table {
    private final List<String> headings;
    private final List<Collection<?>> rows = new ArrayList<>();

    public Table(String... headings) {
        this.headings = List.of(headings);
    }

    /** Adds a row. Null is blank, and a collection is joined with commas. */
    public Table row(@Nullable Object... cells) {
        rows.add(Arrays.asList(cells));
        return this;
    }

    public static String plain(String text) {
        return PlainText.of(text);
    }

    /** The lines of a table that is too large to hold. It goes through the rows twice, first for their widths. */
    public static Stream<String> lines(List<String> headings, Supplier<Stream<? extends Collection<?>>> rows) {
        int[] widths = texts(headings).stream().mapToInt(String::length).toArray();
        rows.get()
                .map(Table::texts)
                .forEach(row -> Arrays.setAll(
                        widths,
                        column -> Math.max(widths[column], row.get(column).length())));
        String rule = Arrays.stream(widths)
                .mapToObj(width -> "-".repeat(width + 2))
                .collect(Collectors.joining("+", "+", "+"));
        return Stream.concat(
                Stream.of(rule, line(headings, widths), rule),
                Stream.concat(rows.get().map(row -> line(row, widths)), Stream.of(rule)));
    }

    private static String line(Collection<?> row, int[] widths) {
        List<String> cells = texts(row);
        return IntStream.range(0, widths.length)
                .mapToObj(column -> cells.get(column)
                        + " "
                                .repeat(Math.max(
                                        0, widths[column] - cells.get(column).length())))
                .collect(Collectors.joining(" | ", "| ", " |"));
    }

    private static List<String> texts(Collection<?> row) {
        return row.stream().map(Table::text).toList();
    }

    private static String text(@Nullable Object cell) {
        if (cell instanceof Collection<?> items) {
            return String.join(",", texts(items));
        }
        return cell == null ? "" : PlainText.of(cell.toString());
    }

    /** As RFC 4180 has it. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
    public String toCsv() {
        return Stream.concat(Stream.of(headings), rows.stream())
                .map(row -> row.stream().map(Table::csvField).collect(Collectors.joining(",", "", "\r\n")))
                .collect(Collectors.joining());
    }

    private static String csvField(@Nullable Object cell) {
        if (cell == null || cell instanceof Number) {
            return text(cell);
        }
        // Where semicolons part the fields, a spreadsheet ignores these quotes and starts a cell after each.
        String text = text(cell).replaceAll("(^|;)(?=[\\h\"]*[-+=@\uff0b\uff0d\uff1d\uff20])", "$1'");
        return text.matches("[\\w./:()-]*( [\\w./:()-]+)*") ? text : '"' + text.replace("\"", "\"\"") + '"';
    }

    @Override
    public String toString() {
        return lines(headings, rows::stream).collect(Collectors.joining("\n"));
    }
}
