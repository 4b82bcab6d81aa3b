package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.ledger.ServingPool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the next lane that can be served. A lane waits at the limits that block it, and is looked at again only when
 * something changes that could let it go, or make it stop holding others up. So a decision costs the same however many wait.
 */
final class LaneSearch implements Ledger.Listener {
    /** Bounds the search, whatever lanes that keep room do to each other. */
    private static final int MOST_MOVES = 16;

    /** A lane whose first request fits into a pool now. */
    record Fit(Lane lane, ServingPool pool) {}

    private final Predicate<Offer> resting;
    private final LimitLines lines;

    /** The lanes to look at. Each limit's own line has the last word on the order. */
    private final FairLine due = new FairLine(Account::overallShare);

    // A hash set never shrinks, and clearing one costs its largest size. These two are replaced instead.
    private Set<Limit> woken = new LinkedHashSet<>();
    private Set<Limit> touched = new LinkedHashSet<>();

    /** Includes every limit that has both room and a line, where the first lane holds up the others. */
    private final Set<Limit> heldUp = new LinkedHashSet<>();

    LaneSearch(Predicate<Offer> resting, Consumer<Lane> onMoved) {
        this.resting = resting;
        lines = new LimitLines(this::wake, onMoved);
    }

    LimitLines lines() {
        return lines;
    }

    @Override
    public void useChanged(Limit limit, @Nullable Account tenant) {
        woken.add(limit);
        if (tenant != null) {
            lines.at(limit).rerank(tenant);
            if (limit.isOfTenant()) {
                lookAtHolders(lane -> lane.tenant().equals(tenant));
            }
        }
    }

    @Override
    public void attainableChanged(Limit limit) {
        woken.add(limit);
        lines.asideAt(limit, limit.attainable()).forEach(due::add);
        lookAtHolders(lane -> true);
    }

    void lookAt(Lane lane) {
        due.add(lane);
    }

    void wake(Limit limit) {
        woken.add(limit);
    }

    /** Changes which request is first in a lane. The lane keeps waiting where it did, and is looked at again. */
    void changeHead(Lane lane, boolean keepRoom, Runnable change) {
        if (lane.size() > 0) {
            due.remove(lane);
            lines.leave(lane);
        }
        change.run();
        if (lane.size() > 0) {
            lane.waitAt(lane.blocks(), keepRoom ? lane.kept() : Map.of());
            lines.join(lane);
            due.add(lane);
        }
    }

    /** Puts a lane back where it waited before a restart. Nothing has changed for it, so it needs no look. */
    void restore(Lane lane, Map<Limit, Block> blocks, Map<Limit, Block> kept) {
        due.remove(lane);
        lines.place(lane, blocks, kept);
        heldUp.addAll(blocks.keySet());
        woken = new LinkedHashSet<>();
    }

    @Nullable
    Fit next() {
        Map<Lane, Integer> moves = new HashMap<>();
        while (true) {
            woken.forEach(this::lookAtFirst);
            woken = new LinkedHashSet<>();
            Lane lane = due.first();
            if (lane == null) {
                return null;
            }
            if (due.rerank(lane.tenant())) {
                continue;
            }
            due.remove(lane);
            Placement placement = Placement.of(lane, lines, resting);
            ServingPool pool = placement.pool();
            if (pool != null) {
                return new Fit(lane, pool);
            }
            if (!placement.blocks().equals(lane.blocks()) && moves.merge(lane, 1, Integer::sum) <= MOST_MOVES) {
                lines.move(lane, placement.blocks());
                if (placement.blocks().keySet().stream().anyMatch(Limit::isOfTenant)) {
                    lookAtHolders(other -> other.tenant().equals(lane.tenant()));
                }
            }
        }
    }

    /** The limits whose use or line has changed since the last call, in a fixed order. */
    List<Limit> takeTouched() {
        List<Limit> limits = new ArrayList<>(touched);
        touched = new LinkedHashSet<>();
        limits.sort(Comparator.comparing(Limit::toString));
        return limits;
    }

    private void lookAtFirst(Limit limit) {
        touched.add(limit);
        Lane first = limit.room() > 0 ? lines.at(limit).first() : null;
        if (first != null) {
            heldUp.add(limit);
            due.add(first);
        } else {
            heldUp.remove(limit);
        }
    }

    /** Looks at lanes that keep others from free room, since they may no longer be able to use it. */
    private void lookAtHolders(Predicate<Lane> which) {
        for (Limit limit : heldUp) {
            Lane first = limit.room() > 0 ? lines.at(limit).first() : null;
            if (first != null && which.test(first)) {
                woken.add(limit);
            }
        }
        lines.keepers().stream().filter(which).forEach(due::add);
    }
}
