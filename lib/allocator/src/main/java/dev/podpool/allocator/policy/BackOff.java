package dev.podpool.allocator.policy;

import dev.podpool.allocator.ledger.Catalog;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.events.FailureStreak;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Rests a label that keeps failing in a pool: for 5 s after the second failure, doubling up to 5 minutes. */
public final class BackOff {
    private static final Duration FIRST = Duration.ofSeconds(5);
    private static final Duration LONGEST = Duration.ofMinutes(5);
    private static final Duration MEMORY = LONGEST.multipliedBy(3);
    private static final Duration WITHOUT_HOST = Duration.ofMinutes(1);

    private final PoolNotes<FailureStreak> streaks;

    BackOff(PoolNotes<FailureStreak> streaks) {
        this.streaks = streaks;
    }

    public boolean isResting(Offer offer) {
        FailureStreak streak = streakOf(offer);
        return streak != null && streak.getResting();
    }

    /** The labels that rest in a pool, each with the cause of its last failure. */
    public Map<String, String> restingIn(String pool, Catalog catalog) {
        Map<String, String> causes = new TreeMap<>();
        streaks.of(pool).forEach((label, streak) -> {
            if (catalog.offersOf(label).stream()
                    .anyMatch(offer -> offer.pool().name().equals(pool) && isResting(offer))) {
                causes.put(label, streak.getCause());
            }
        });
        return causes;
    }

    /**
     * Returns whether this failure begins a rest. The failures of one burst count once.
     *
     * @param afterReady whether the node had been ready. Then only a node that is handed out ends the count.
     */
    public boolean failed(Offer offer, boolean afterReady, String cause, Instant now) {
        if (isResting(offer)) {
            return false;
        }
        FailureStreak last = streakOf(offer);
        int failures = last == null ? 1 : last.getFailures() + 1;
        Duration rest = failures > 1 ? FIRST.multipliedBy(1L << Math.min(failures - 2, 10)) : Duration.ZERO;
        Instant until = now.plus(rest.compareTo(LONGEST) < 0 ? rest : LONGEST);
        put(offer, new FailureStreak(offer.digest(), failures, afterReady, failures > 1, until, cause));
        return failures > 1;
    }

    /** Rests a label at once, because the cluster has no host for its pods. */
    public void lacksHost(Offer offer, String cause, Instant now) {
        put(offer, new FailureStreak(offer.digest(), 1, false, true, now.plus(WITHOUT_HOST), cause));
    }

    /** Notes that a node got ready or was handed out, and returns whether that ends a rest. */
    public boolean succeeded(Offer offer, boolean handedOut) {
        FailureStreak streak = streakOf(offer);
        // A launch says nothing about nodes that die once ready, and an old warm node says nothing about launches.
        if (streak == null || streak.getAfterReady() != handedOut) {
            return false;
        }
        put(offer, null);
        return streak.getResting();
    }

    /** Ends the rests that are over, and returns their labels. */
    public List<String> endRests(Instant now) {
        List<String> labels = new ArrayList<>();
        for (var note : streaks.all()) {
            FailureStreak streak = note.value();
            if (streak.getResting() && !now.isBefore(streak.getUntil())) {
                labels.add(note.key());
                streaks.put(
                        note.pool(),
                        note.key(),
                        FailureStreak.newBuilder(streak).setResting(false).build());
            } else if (now.isAfter(streak.getUntil().plus(MEMORY))) {
                streaks.put(note.pool(), note.key(), null);
            }
        }
        return labels;
    }

    /** A label whose pod has changed starts with a clean record, since the change may be the cure. */
    private @Nullable FailureStreak streakOf(Offer offer) {
        FailureStreak streak = streaks.get(offer.pool().name(), offer.label());
        return streak != null && streak.getDigest() == offer.digest() ? streak : null;
    }

    private void put(Offer offer, @Nullable FailureStreak streak) {
        streaks.put(offer.pool().name(), offer.label(), streak);
    }
}
