package dev.podpool.allocator.policy;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.allocator.ledger.Catalog;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.events.LearnedQuota;
import dev.podpool.events.QuotaRefusal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Learns a cluster's quotas from its refusals, as limits of the pool. A refusal lowers the limit to what fits. Nobody
 * tells when there is more room, so while requests wait, one is let through now and then. If the cluster takes it, the
 * limit doubles at each step, until the next refusal.
 */
public final class QuotaPolicy {
    private static final int FIRST_PAUSE_SECONDS = 2;
    private static final int LONGEST_PAUSE_SECONDS = 10;

    /** A quota at which nobody has waited for this long is forgotten. */
    private static final Duration MEMORY = Duration.ofMinutes(10);

    private final PoolNotes<LearnedQuota> quotas;

    QuotaPolicy(PoolNotes<LearnedQuota> quotas) {
        this.quotas = quotas;
    }

    /**
     * A quota's new value.
     *
     * @param limit null if a quota came or went, so that every node must be counted again
     */
    public record QuotaChange(@Nullable Limit limit, long max) {}

    /** Why a set of nodes would exceed a quota even in an empty namespace, if so. A quota of 0 is a pause. */
    public static Optional<String> whyNeverFits(QuotaRefusal refusal, Offer refused, List<String> labels) {
        String resource = refusal.getResource();
        // Other labels of the set can be added up only if the quota counts what podpool counts.
        boolean sameUnit =
                Amounts.of(refused.resources().getOrDefault(resource, 0.0)) == Amounts.of(refusal.getRequested());
        double need = sameUnit
                ? labels.stream()
                        .mapToDouble(
                                label -> refused.pool().offer(label).resources().getOrDefault(resource, 0.0))
                        .sum()
                : refusal.getRequested() * Collections.frequency(labels, refused.label());
        return refusal.getHard() > 0 && Amounts.of(need) > Amounts.of(refusal.getHard())
                ? Optional.of("it can never fit: the cluster's quota %s allows %s %s, and it needs %s"
                        .formatted(
                                refusal.getName(),
                                Amounts.text(Amounts.of(refusal.getHard())),
                                refusal.getResource(),
                                Amounts.text(Amounts.of(need))))
                : Optional.empty();
    }

    /** Learns from the refusal of a node that the pool still counts. */
    public QuotaChange refused(QuotaRefusal refusal, Offer offer, Catalog catalog, Instant now) {
        // A quota on something that podpool does not count, such as limits.cpu, is scaled to something that it does.
        String resource = offer.resources().containsKey(refusal.getResource()) ? refusal.getResource() : Amounts.PODS;
        long each = Amounts.of(offer.resources().getOrDefault(resource, 1.0));
        double scale = each / refusal.getRequested();
        long others = Math.max(0, offer.pool().used(resource) - each);
        long fits = Math.min(
                Math.round(refusal.getHard() * scale),
                others + Math.max(0, Math.round((refusal.getHard() - refusal.getUsed()) * scale)));

        LearnedQuota old = quotas.get(offer.pool().name(), resource);
        int pause = old == null
                ? FIRST_PAUSE_SECONDS
                : Math.min(LONGEST_PAUSE_SECONDS, old.getPauseSeconds() * (old.getRaised() ? 2 : 1));
        long max = old == null ? fits : Math.min(fits, old.getMax());
        String name = old == null ? refusal.getName() : old.getName();
        quotas.put(offer.pool().name(), resource, new LearnedQuota(name, max, false, pause, now));
        return new QuotaChange(catalog.quota(offer.pool().name(), resource), max);
    }

    /** Raises the quotas at which requests have waited a while. Forgets the idle ones. */
    public List<QuotaChange> review(Catalog catalog, ToLongFunction<Limit> nextNeed, Instant now) {
        List<QuotaChange> changes = new ArrayList<>();
        for (var note : quotas.all()) {
            LearnedQuota quota = note.value();
            Limit limit = catalog.quota(note.pool(), note.key());
            long need = limit == null ? 0 : nextNeed.applyAsLong(limit);
            int pause = quota.getRaised() ? FIRST_PAUSE_SECONDS : quota.getPauseSeconds();
            if (limit != null && need > limit.room() && need > 0) {
                if (!now.isBefore(quota.getChangedAt().plusSeconds(pause))) {
                    long max = Math.max(limit.max() - limit.room() + need, quota.getRaised() ? 2 * limit.max() : 0);
                    int nextPause = quota.getRaised() ? FIRST_PAUSE_SECONDS : pause;
                    quotas.put(note.pool(), note.key(), new LearnedQuota(quota.getName(), max, true, nextPause, now));
                    changes.add(new QuotaChange(limit, max));
                }
            } else if (now.isAfter(quota.getChangedAt().plus(MEMORY))) {
                quotas.put(note.pool(), note.key(), null);
                changes.add(new QuotaChange(null, 0));
            }
        }
        return changes;
    }
}
