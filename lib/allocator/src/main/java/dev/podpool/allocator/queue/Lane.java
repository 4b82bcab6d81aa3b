package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.ServingPool;
import dev.podpool.events.StoredBlock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One tenant's waiting requests for the same thing. What blocks the first blocks them all, so only it is looked at. */
public final class Lane {
    private static final int LIMITS_NAMED = 3;

    /** All that decides where a request can go. */
    record Key(
            String tenant,
            List<String> sortedLabels,
            @Nullable String provider,
            Set<String> failedPools) {}

    private final Key key;
    private final Account tenant;
    private final List<ServingPool> pools;
    private final NavigableSet<Ticket> tickets = new TreeSet<>(Ticket.ORDER);
    private Map<Limit, Block> blocks = Map.of();
    private Map<Limit, Block> kept = Map.of();

    Lane(Key key, Account tenant, List<ServingPool> pools) {
        this.key = key;
        this.tenant = tenant;
        this.pools = pools;
    }

    public Account tenant() {
        return tenant;
    }

    public List<String> labels() {
        return key.sortedLabels();
    }

    public int size() {
        return tickets.size();
    }

    /** Where the lane waits: at one limit for each pool, or at limits of its tenant alone. */
    public Map<Limit, Block> blocks() {
        return blocks;
    }

    /** The limits that keep room for it. */
    Map<Limit, Block> kept() {
        return kept;
    }

    void waitAt(Map<Limit, Block> blocks, Map<Limit, Block> kept) {
        this.blocks = blocks;
        this.kept = kept;
    }

    String reason() {
        String named =
                blocks.values().stream().limit(LIMITS_NAMED).map(Block::explain).collect(Collectors.joining("; "));
        int more = blocks.size() - LIMITS_NAMED;
        return "waiting for " + named + (more > 0 ? "; and " + more + " more" : "");
    }

    List<StoredBlock> storedBlocks() {
        return blocks.values().stream().map(Block::stored).toList();
    }

    List<StoredBlock> storedKept() {
        return kept.isEmpty()
                ? List.of()
                : kept.values().stream()
                        .map(Block::stored)
                        .sorted(Comparator.comparing(StoredBlock::getLimit))
                        .toList();
    }

    Key key() {
        return key;
    }

    /** The pools that could ever hold one of these requests, best first. */
    List<ServingPool> pools() {
        return pools;
    }

    NavigableSet<Ticket> tickets() {
        return tickets;
    }

    Ticket head() {
        return tickets.first();
    }
}
