package dev.podpool.allocator;

import java.math.BigDecimal;

/** Amounts of a resource are counted in thousandths, so that adding and removing fractions of a core never drifts. */
final class Amounts {
    static final String PODS = "pods";

    /** What {@code max-concurrency} limits. The space keeps it apart from any Kubernetes resource. */
    static final String STARTING = "starting pods";

    static final long ONE = 1000;

    private Amounts() {}

    static long of(double units) {
        return Math.round(units * ONE);
    }

    static double inUnits(long amount) {
        return (double) amount / ONE;
    }

    static String text(long amount) {
        return BigDecimal.valueOf(amount, 3).stripTrailingZeros().toPlainString();
    }
}
