package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Limit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which lanes wait at which limit, the room that limits keep for lanes, and the limits that deserve another look. */
final class LimitLines implements QueueView {
    /** Without kept room, a lane that needs two limits could go back and forth between them for ever. */
    record KeptRoom(Lane lane, long amount) {}

    private final Map<Limit, Waiters> waiters = new HashMap<>();
    private final Map<Limit, KeptRoom> kept = new LinkedHashMap<>();
    private final Set<Limit> woken = new LinkedHashSet<>();

    @Override
    public List<Lane> waitingAt(Limit limit) {
        return at(limit).all();
    }

    @Override
    public @Nullable Lane firstAt(Limit limit) {
        return at(limit).first();
    }

    @Override
    public long keptAt(Limit limit) {
        KeptRoom room = kept.get(limit);
        return room == null ? 0 : room.amount();
    }

    @Nullable
    Lane keeperAt(Limit limit) {
        KeptRoom room = kept.get(limit);
        return room == null ? null : room.lane();
    }

    void wake(Limit limit) {
        woken.add(limit);
    }

    void takeWoken(Consumer<Limit> action) {
        woken.forEach(action);
        woken.clear();
    }

    /** Has a lane wait at these limits and no others. */
    void park(Lane lane, Map<Limit, Block> blocks) {
        for (Limit left : lane.blocks().keySet()) {
            if (!blocks.containsKey(left)) {
                at(left).remove(lane);
                wake(left);
            }
        }
        for (Limit joined : blocks.keySet()) {
            if (!lane.blocks().containsKey(joined)) {
                at(joined).add(lane);
            }
        }
        lane.waitAt(blocks);
    }

    /** Has each limit that a lane is leaving keep its room, unless the lane's own tenant is now what stops it. */
    void keepRoom(Lane lane, Map<Limit, Block> next) {
        if (next.keySet().stream().allMatch(Limit::isOfTenant)) {
            giveUpRoom(lane, limit -> !limit.isOfTenant() || next.containsKey(limit));
            return;
        }
        giveUpRoom(lane, next::containsKey);
        lane.blocks().forEach((left, block) -> {
            Lane keeper = keeperAt(left);
            boolean best = keeper == null || lane.rank().isBefore(keeper.rank());
            if (best && !next.containsKey(left) && !left.isConcurrency()) {
                kept.remove(left);
                kept.put(left, new KeptRoom(lane, block.need()));
            }
        });
    }

    void giveUpRoom(Lane lane, Predicate<Limit> where) {
        kept.entrySet().removeIf(room -> {
            boolean gone = room.getValue().lane().equals(lane) && where.test(room.getKey());
            if (gone) {
                wake(room.getKey());
            }
            return gone;
        });
    }

    private Waiters at(Limit limit) {
        return waiters.computeIfAbsent(limit, key -> new Waiters());
    }
}
