package dev.podpool.allocator.policy;

import dev.podpool.allocator.ledger.Offer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Rests a label that keeps failing in a pool: for 5 s after the second failure, doubling up to 5 minutes. */
public final class BackOff {
    private static final Duration FIRST = Duration.ofSeconds(5);
    private static final Duration LONGEST = Duration.ofMinutes(5);
    private static final Duration MEMORY = LONGEST.multipliedBy(3);

    private record Streak(int failures, Instant until, boolean resting) {}

    private final Map<Offer, Streak> streaks = new LinkedHashMap<>();

    public boolean isResting(Offer offer) {
        Streak streak = streaks.get(offer);
        return streak != null && streak.resting();
    }

    /** Returns whether this failure begins a rest. The failures of one burst count once. */
    public boolean failed(Offer offer, Instant now) {
        if (isResting(offer)) {
            return false;
        }
        Streak last = streaks.get(offer);
        int failures = last == null || now.isAfter(last.until().plus(MEMORY)) ? 1 : last.failures() + 1;
        Duration rest = failures > 1 ? FIRST.multipliedBy(1L << Math.min(failures - 2, 10)) : Duration.ZERO;
        streaks.put(offer, new Streak(failures, now.plus(rest.compareTo(LONGEST) < 0 ? rest : LONGEST), failures > 1));
        return failures > 1;
    }

    public void succeeded(Offer offer) {
        streaks.computeIfPresent(offer, (key, last) -> new Streak(0, last.until(), last.resting()));
    }

    /** Ends the rests that are over, and returns their labels. */
    public List<String> endRests(Instant now) {
        List<String> labels = new ArrayList<>();
        streaks.replaceAll((offer, streak) -> {
            if (!streak.resting() || now.isBefore(streak.until())) {
                return streak;
            }
            labels.add(offer.template().getLabel());
            return new Streak(streak.failures(), streak.until(), false);
        });
        return labels;
    }
}
