package dev.podpool.api;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A bordered table as Nodepool prints it, so that scripts that cut its columns keep working. */
public final class Table {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}+");

    private final List<String[]> rows = new ArrayList<>();
    private final int[] widths;

    public Table(String... headings) {
        widths = new int[headings.length];
        row((Object[]) headings);
    }

    /** Adds a row. Null is blank, and a collection is joined with commas. */
    public Table row(@Nullable Object... cells) {
        String[] row = Arrays.stream(cells).map(Table::text).toArray(String[]::new);
        Arrays.setAll(widths, column -> Math.max(widths[column], row[column].length()));
        rows.add(row);
        return this;
    }

    /** Keeps someone else's text from starting a line or steering a terminal. */
    public static String plain(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }

    private static String text(@Nullable Object cell) {
        if (cell instanceof Collection<?> items) {
            return items.stream().map(Table::text).collect(Collectors.joining(","));
        }
        return cell == null ? "" : plain(cell.toString());
    }

    @Override
    public String toString() {
        String rule = Arrays.stream(widths).mapToObj(w -> "-".repeat(w + 2)).collect(Collectors.joining("+", "+", "+"));
        var text = new StringBuilder(rule).append('\n');
        for (int line = 0; line < rows.size(); line++) {
            String[] row = rows.get(line);
            for (int column = 0; column < widths.length; column++) {
                text.append("| ").append(row[column]).append(" ".repeat(widths[column] - row[column].length() + 1));
            }
            text.append("|\n").append(line == 0 ? rule + "\n" : "");
        }
        return text.append(rule).toString();
    }
}
