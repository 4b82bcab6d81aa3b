package dev.podpool.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Measured values, for their percentiles. Several threads may add to it. */
final class Samples {
    private final List<Double> values = new ArrayList<>();

    synchronized void add(double value) {
        values.add(value);
    }

    double median() {
        return percentile(50);
    }

    synchronized double percentile(double percent) {
        Collections.sort(values);
        return values.get(Math.max(0, (int) Math.ceil(percent / 100 * values.size()) - 1));
    }

    /** The median, with the lowest and the highest where there are several. */
    synchronized String withSpread() {
        return values.size() == 1
                ? format(median())
                : "%s (%s to %s)".formatted(format(median()), format(percentile(0)), format(percentile(100)));
    }

    static String format(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 3 ? "%.1f" : "%.2f", value);
    }

    static double millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }
}
