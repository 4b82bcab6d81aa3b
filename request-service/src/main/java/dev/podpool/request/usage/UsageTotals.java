package dev.podpool.request.usage;

import dev.podpool.events.UsageSums;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arithmetic of {@link UsageSums}. Waits are counted in buckets, so that percentiles survive adding up. */
final class UsageTotals {
    private static final MathContext TWO_DIGITS = new MathContext(2);

    private UsageTotals() {}

    static UsageSums zero(UsageKey key) {
        return UsageSums.newBuilder()
                .setStart(key.start())
                .setTenant(key.tenant())
                .setLabel(key.label())
                .setPool(key.pool())
                .setMetadataValue(key.metadataValue())
                .setResourceMillis(new HashMap<>())
                .setWaits(new HashMap<>())
                .setFailures(new HashMap<>())
                .build();
    }

    /** @param sign -1 to subtract */
    static void add(UsageSums total, UsageSums part, int sign) {
        total.setCarriedNodes(total.getCarriedNodes() + sign * part.getCarriedNodes());
        total.setNewNodes(total.getNewNodes() + sign * part.getNewNodes());
        total.setWarmNodes(total.getWarmNodes() + sign * part.getWarmNodes());
        total.setNodeMillis(total.getNodeMillis() + sign * part.getNodeMillis());
        total.setIdleMillis(total.getIdleMillis() + sign * part.getIdleMillis());
        part.getResourceMillis()
                .forEach((resource, amount) -> total.getResourceMillis().merge(resource, sign * amount, Double::sum));
        part.getWaits().forEach((bucket, count) -> count(total.getWaits(), bucket, sign * count));
        part.getFailures().forEach((cause, count) -> count(total.getFailures(), cause, sign * count));
    }

    static void count(Map<String, Long> counts, String key, long more) {
        counts.merge(key, more, (old, added) -> old + added == 0 ? null : old + added);
    }

    static boolean isZero(UsageSums sums) {
        return sums.getNodeMillis() == 0
                && sums.getIdleMillis() == 0
                && sums.getWaits().isEmpty()
                && sums.getFailures().isEmpty();
    }

    static String waitBucket(long millis) {
        return BigDecimal.valueOf(Math.max(0, millis)).round(TWO_DIGITS).toPlainString();
    }

    static long fulfilled(UsageSums sums) {
        return sums.getWaits().values().stream().mapToLong(Long::longValue).sum();
    }

    /** The shortest wait that this percentage of requests did not exceed. Null if none was fulfilled. */
    static @Nullable Double waitSeconds(UsageSums sums, int percent) {
        long left = (fulfilled(sums) * percent + 99) / 100;
        for (var bucket : sums.getWaits().entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> Long.parseLong(entry.getKey())))
                .toList()) {
            left -= bucket.getValue();
            if (left <= 0) {
                return Long.parseLong(bucket.getKey()) / 1000.0;
            }
        }
        return null;
    }
}
