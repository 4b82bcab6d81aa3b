package dev.podpool.allocator.lifecycle;

import java.util.HashMap;
import java.util.Map;

/** How much of some work each tenant may still cause: a burst, which refills at a steady rate of the broker's time. */
final class TenantAllowance {
    private final long burst;
    private final long perSecond;

    /** What each tenant has spent and not yet earned back. */
    private final Map<String, Long> spent = new HashMap<>();

    TenantAllowance(long burst, long perSecond) {
        this.burst = burst;
        this.perSecond = perSecond;
    }

    boolean isUsedUp(String tenant) {
        return spent.getOrDefault(tenant, 0L) >= burst;
    }

    void spend(String tenant, long amount) {
        if (amount > 0) {
            spent.merge(tenant, amount, Long::sum);
        }
    }

    /** Each tick refills one second's worth, so a clock that jumps changes nothing. */
    void tick() {
        spent.replaceAll((tenant, amount) -> amount - perSecond);
        spent.values().removeIf(amount -> amount <= 0);
    }
}
