package dev.podpool.request.limits;

import java.time.Duration;
import java.util.function.LongSupplier;

/** A token bucket: it holds up to a burst, and refills at a steady rate. */
final class Allowance {
    private final double burst;
    private final double perNano;
    private final LongSupplier nanoTime;
    private double left;
    private long refilledAt;

    Allowance(double burst, double perSecond, LongSupplier nanoTime) {
        this.burst = burst;
        this.perNano = perSecond / 1e9;
        this.nanoTime = nanoTime;
        left = burst;
        refilledAt = nanoTime.getAsLong();
    }

    /** How long it is until this much is there. Zero if it is there now. */
    synchronized Duration until(double amount) {
        long now = nanoTime.getAsLong();
        left = Math.min(burst, left + (now - refilledAt) * perNano);
        refilledAt = now;
        return Duration.ofNanos((long) Math.ceil(Math.max(0, Math.min(amount, burst) - left) / perNano));
    }

    /** May leave a debt, for work whose cost is known only afterwards. */
    synchronized void spend(double amount) {
        left -= amount;
    }

    boolean isFull() {
        return until(burst).isZero();
    }
}
