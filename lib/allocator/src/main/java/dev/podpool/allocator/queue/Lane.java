package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.ServingPool;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One tenant's waiting requests for the same thing. What blocks the first blocks them all, so only it is looked at. */
public final class Lane {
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

    void waitAt(Map<Limit, Block> next) {
        blocks = next;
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

    Rank rank() {
        return head().rank(tenant.shareWith(0));
    }
}
