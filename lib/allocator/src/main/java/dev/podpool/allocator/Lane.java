package dev.podpool.allocator;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One tenant's waiting requests for the same thing. What blocks the first blocks them all, so only it is looked at. */
final class Lane {
    /** All that decides where a request can go. */
    record Key(
            String tenant,
            List<String> sortedLabels,
            @Nullable String provider,
            Set<String> failedPools) {
        static Key of(Ticket ticket) {
            List<String> labels = ticket.request.getLabels();
            return new Key(
                    ticket.request.getTenant(),
                    labels.size() == 1 ? labels : labels.stream().sorted().toList(),
                    ticket.request.getProvider(),
                    Set.copyOf(ticket.stored.getFailedPools().keySet()));
        }
    }

    /** A limit that keeps a lane out of a pool, and how much of it each request there needs. */
    record Block(Limit limit, long need, ServingPool pool) {
        String explain() {
            String numbers = "%s of %s in use, %s needed"
                    .formatted(Amounts.text(limit.used), Amounts.text(limit.max), Amounts.text(need));
            return limit + ": " + numbers + (need <= limit.room() ? ", and the rest is kept for a request ahead" : "");
        }
    }

    final Key key;
    final Account tenant;

    /** The pools that could ever hold one of these requests, best first. */
    final List<ServingPool> pools;

    final TreeSet<Ticket> tickets = new TreeSet<>(Ticket.ORDER);

    /** Where it waits: at one limit for each pool, or at limits of its tenant alone. */
    Map<Limit, Block> blocks = Map.of();

    /** The limits that may be keeping room for it. */
    final Set<Limit> passed = new LinkedHashSet<>(2);

    /** Its rank when the scheduler put it down for another look. Null if none is due. */
    @Nullable
    Rank dueAs;

    Lane(Key key, Account tenant, List<ServingPool> pools) {
        this.key = key;
        this.tenant = tenant;
        this.pools = pools;
    }

    Ticket head() {
        return tickets.first();
    }

    Rank rank() {
        return head().rank(tenant.share);
    }

    List<String> labels() {
        return key.sortedLabels();
    }

    /** Leaves out pools where one of its labels keeps failing, unless that leaves none. */
    List<ServingPool> usablePools() {
        if (pools.size() == 1) {
            return pools;
        }
        var healthy = pools.stream()
                .filter(pool -> labels().stream()
                        .noneMatch(label -> pool.offer(label).backOff.isActive()))
                .toList();
        return healthy.isEmpty() ? pools : healthy;
    }
}
