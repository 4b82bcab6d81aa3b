package dev.podpool.request.limits;

import java.math.BigDecimal;
import java.math.MathContext;

/** What a tenant may use in a second, after a burst. */
public enum TenantRate {
    /** Every call. An answer with credentials counts once more for each. */
    CALLS("makes more than %s calls a second", 500, 30_000),
    /** What goes to the allocator. A command about a node set counts once for each node. */
    COMMANDS("sends more than %s commands a second", 200, 20_000),
    /** The text in requests. The allocator stores and publishes all of it again with each change. */
    TEXT_BYTES("writes more than %s bytes of labels and metadata a second", 16 << 10, 16 << 20),
    /** The time of a core. */
    CORE_SECONDS("uses more than %s of a core for listings, reports and streams", 0.1, 10);

    private final String excess;
    final double perSecond;
    final double burst;

    TenantRate(String excess, double perSecond, double burst) {
        this.excess = excess;
        this.perSecond = perSecond;
        this.burst = burst;
    }

    String describe(double factor) {
        return excess.formatted(new BigDecimal(perSecond * factor, MathContext.DECIMAL32)
                .stripTrailingZeros()
                .toPlainString());
    }
}
