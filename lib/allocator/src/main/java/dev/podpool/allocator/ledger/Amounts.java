package dev.podpool.allocator.ledger;

import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/** Amounts of a resource are counted in thousandths, so that adding and removing fractions of a core never drifts. */
public final class Amounts {
    public static final String PODS = "pods";

    /** What {@code max-concurrency} limits. The space keeps it apart from any Kubernetes resource. */
    public static final String STARTING = "starting pods";

    public static final long ONE = 1000;

    private Amounts() {}

    public static long of(double units) {
        return Math.round(units * ONE);
    }

    /** The larger amount of each resource. */
    public static Map<String, Double> larger(Map<String, Double> one, Map<String, Double> other) {
        Map<String, Double> larger = new TreeMap<>(one);
        other.forEach((resource, units) -> {
            if (of(units) > of(larger.getOrDefault(resource, 0.0))) {
                larger.put(resource, units);
            }
        });
        return larger;
    }

    public static double inUnits(long amount) {
        return (double) amount / ONE;
    }

    public static String text(long amount) {
        return BigDecimal.valueOf(amount, 3).stripTrailingZeros().toPlainString();
    }
}
