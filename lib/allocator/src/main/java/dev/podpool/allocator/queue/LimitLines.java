package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Limit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which lanes wait at which limit, and the room that limits keep for lanes that wait elsewhere. */
final class LimitLines implements QueueView {
    private static final FairLine NOBODY = new FairLine(tenant -> 0);

    private record Aside(long need, Lane lane) {}

    private final Map<Limit, FairLine> lines = new HashMap<>();
    private final Map<Limit, NavigableSet<Aside>> aside = new HashMap<>();

    /** Without kept room, a lane that needs two limits could go back and forth between them for ever. */
    private final Map<Limit, Lane> keepers = new HashMap<>();

    private final Consumer<Limit> wake;
    private final Consumer<Lane> onMoved;

    /** {@code wake} hears of each limit where another lane may now go, and {@code onMoved} of each lane that moves. */
    LimitLines(Consumer<Limit> wake, Consumer<Lane> onMoved) {
        this.wake = wake;
        this.onMoved = onMoved;
    }

    @Override
    public List<Lane> waitingAt(Limit limit, int most) {
        List<Lane> lanes = new ArrayList<>();
        for (var tenants = at(limit).byTenant(); lanes.size() < most && tenants.hasNext(); ) {
            tenants.next().stream().limit(most - lanes.size()).forEach(lanes::add);
        }
        return lanes;
    }

    @Override
    public long keptAt(Limit limit) {
        Lane keeper = keepers.get(limit);
        return keeper == null
                ? 0
                : Objects.requireNonNull(keeper.kept().get(limit)).need();
    }

    @Override
    public boolean hasSpare(Limit limit, long amount) {
        return amount + keptAt(limit) <= limit.room() && at(limit).first() == null;
    }

    FairLine at(Limit limit) {
        return lines.getOrDefault(limit, NOBODY);
    }

    Collection<Lane> keepers() {
        return keepers.values();
    }

    /** The lanes that stand aside at a limit and need no more than this of it, least need first. */
    Stream<Lane> asideAt(Limit limit, long most) {
        return aside.getOrDefault(limit, Collections.emptyNavigableSet()).stream()
                .takeWhile(entry -> entry.need() <= most)
                .map(Aside::lane);
    }

    /**
     * The lane for which a limit keeps room that this lane must leave alone. Limits can order tenants differently, so
     * lanes could keep room from each other in a ring. A lane that waits where an older one keeps room therefore yields.
     */
    @Nullable
    Lane keeperAheadOf(Lane lane, Limit limit) {
        Lane keeper = keepers.get(limit);
        if (keeper == null || !FairLine.isBefore(keeper, lane, limit::shareOf)) {
            return null;
        }
        boolean yields = keeper.blocks().keySet().stream()
                .map(keepers::get)
                .anyMatch(other ->
                        other != null && other.head().sequence() < keeper.head().sequence());
        return yields ? null : keeper;
    }

    /** Has a lane wait at these limits and no others. Those that it leaves keep its room, where that can help it. */
    void move(Lane lane, Map<Limit, Block> blocks) {
        Map<Limit, Block> kept = new HashMap<>(lane.kept());
        lane.blocks().forEach((left, block) -> {
            Lane keeper = keepers.get(left);
            if (!block.aside()
                    && !left.isConcurrency()
                    && (keeper == null || FairLine.isBefore(lane, keeper, left::shareOf))) {
                kept.put(left, block);
            }
        });
        kept.keySet()
                .removeIf(limit -> blocks.containsKey(limit)
                        || blocks.values().stream().noneMatch(block -> isWorthKeeping(limit, block)));
        place(lane, blocks, Map.copyOf(kept));
    }

    /** A lane that its own tenant's limit stops, or that stands aside, takes no room from other tenants. */
    private static boolean isWorthKeeping(Limit limit, Block waitingAt) {
        return !waitingAt.aside()
                && (limit.isOfTenant()
                        || (!waitingAt.limit().isOfTenant()
                                && waitingAt.pool().limits().contains(limit)));
    }

    void place(Lane lane, Map<Limit, Block> blocks, Map<Limit, Block> kept) {
        leave(lane);
        for (Limit limit : kept.keySet()) {
            Lane displaced = keepers.get(limit);
            if (displaced != null) {
                Map<Limit, Block> rest = new HashMap<>(displaced.kept());
                rest.remove(limit);
                displaced.waitAt(displaced.blocks(), Map.copyOf(rest));
                onMoved.accept(displaced);
            }
        }
        lane.waitAt(blocks, kept);
        join(lane);
    }

    /** Takes a lane out of its lines, so that its head may change. It still knows where it waited. */
    void leave(Lane lane) {
        for (Block block : lane.blocks().values()) {
            if (block.aside()) {
                aside.computeIfPresent(block.limit(), (limit, lanes) -> {
                    lanes.remove(new Aside(block.need(), lane));
                    return lanes.isEmpty() ? null : lanes;
                });
            } else {
                lines.computeIfPresent(block.limit(), (limit, line) -> {
                    line.remove(lane);
                    return line.first() == null && limit.isOfTenant() ? null : line;
                });
            }
            wake.accept(block.limit());
        }
        wakeKeptIfKeeper(lane);
        lane.kept().keySet().forEach(keepers::remove);
    }

    void join(Lane lane) {
        for (Block block : lane.blocks().values()) {
            if (block.aside()) {
                aside.computeIfAbsent(
                                block.limit(),
                                limit -> new TreeSet<>(Comparator.comparingLong(Aside::need)
                                        .thenComparingLong(
                                                entry -> entry.lane().head().sequence())))
                        .add(new Aside(block.need(), lane));
            } else {
                lines.computeIfAbsent(block.limit(), limit -> new FairLine(limit::shareOf))
                        .add(lane);
            }
            wake.accept(block.limit());
        }
        lane.kept().keySet().forEach(limit -> keepers.put(limit, lane));
        wakeKeptIfKeeper(lane);
        onMoved.accept(lane);
    }

    /** Whether one keeper yields depends on where the others wait and keep room. */
    private void wakeKeptIfKeeper(Lane lane) {
        if (!lane.kept().isEmpty()) {
            keepers.keySet().forEach(wake);
        }
    }
}
