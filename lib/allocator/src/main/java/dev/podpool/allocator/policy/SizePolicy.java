package dev.podpool.allocator.policy;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.allocator.ledger.Catalog;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.events.LearnedSize;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** Learns what a cluster really reserves for a label's pod, with its defaults, injected sidecars and runtime overhead. */
public final class SizePolicy {
    /** A size may shrink, or be forgotten, once in this time. Each change has every node counted again. */
    private static final Duration STEADY = Duration.ofMinutes(1);

    private final PoolNotes<LearnedSize> sizes;

    SizePolicy(PoolNotes<LearnedSize> sizes) {
        this.sizes = sizes;
    }

    /** Learns from a pod as the cluster would admit it, and returns whether the offer's size changes. */
    public boolean admitted(Offer offer, Map<String, Double> reserved, Instant now) {
        LearnedSize old = sizes.get(offer.pool().name(), offer.label());
        boolean mayShrink = old == null || now.isAfter(old.getCheckedAt().plus(STEADY));
        Map<String, Double> size = Amounts.larger(mayShrink ? offer.declared() : offer.resources(), reserved);
        if (size.equals(offer.resources())) {
            return false;
        }
        sizes.put(offer.pool().name(), offer.label(), new LearnedSize(offer.digest(), size, now));
        return true;
    }

    /**
     * Forgets the sizes of labels that have no node, and returns whether it forgot any. A size that fits no limit would
     * otherwise never be measured again.
     */
    public boolean review(Catalog catalog, Instant now) {
        boolean changed = false;
        for (var note : sizes.all()) {
            if (now.isAfter(note.value().getCheckedAt().plus(STEADY))
                    && catalog.offersOf(note.key()).stream()
                            .noneMatch(offer ->
                                    offer.hasNodes() && offer.pool().name().equals(note.pool()))) {
                sizes.put(note.pool(), note.key(), null);
                changed = true;
            }
        }
        return changed;
    }
}
