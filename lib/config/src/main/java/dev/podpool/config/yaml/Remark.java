package dev.podpool.config.yaml;

import java.util.Comparator;

/** An error or a note about one place. It prints as compilers do, so that editors can jump there. */
public record Remark(SourceLine place, String message) {
    static final Comparator<Remark> BY_PLACE = Comparator.comparing(
            Remark::place, Comparator.comparing(SourceLine::file).thenComparingInt(SourceLine::line));

    @Override
    public String toString() {
        return place + ": " + message;
    }
}
