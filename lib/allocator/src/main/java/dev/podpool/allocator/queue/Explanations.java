package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.events.RequestStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Collectors;

/** Answers "why am I waiting". */
final class Explanations {
    private static final int LIMITS_NAMED = 3;
    private static final int PLACES_COUNTED = 10_000;

    private Explanations() {}

    static void explain(Lane lane, RequestStatus status) {
        String named = lane.blocks().values().stream()
                .limit(LIMITS_NAMED)
                .map(Block::explain)
                .collect(Collectors.joining("; "));
        int more = lane.blocks().size() - LIMITS_NAMED;
        status.setBlocker(lane.blocks().keySet().stream()
                .findFirst()
                .map(Limit::asBlocker)
                .orElse(null));
        status.setReason("waiting for " + named + (more > 0 ? "; and " + more + " more" : ""));
    }

    /**
     * A request's turn at the first limit that it waits at, if nothing else were to arrive or leave. Each request that
     * is served raises its tenant's share, and so lets other tenants pass.
     */
    static int placeInLine(Ticket ticket, LimitLines lines) {
        Map<Account, Turns> byTenant = new HashMap<>();
        for (Lane other :
                lines.waitingAt(ticket.lane().blocks().keySet().iterator().next())) {
            byTenant.computeIfAbsent(other.tenant(), Turns::new).heads.add(other.head());
        }
        var tenants = new PriorityQueue<Turns>(Comparator.comparing(Turns::rank));
        tenants.addAll(byTenant.values());
        int place = 1;
        for (; place < PLACES_COUNTED; place++) {
            Turns next = tenants.remove();
            if (next.take().equals(ticket)) {
                break;
            }
            if (!next.heads.isEmpty()) {
                tenants.add(next);
            }
        }
        return place;
    }

    /** One tenant's requests in the order of service, merged from its lanes. */
    private static final class Turns {
        final PriorityQueue<Ticket> heads = new PriorityQueue<>(Ticket.ORDER);
        final Account tenant;
        long podsServed;

        Turns(Account tenant) {
            this.tenant = tenant;
        }

        Rank rank() {
            return heads.element().rank(tenant.shareWith(podsServed));
        }

        Ticket take() {
            Ticket ticket = heads.remove();
            podsServed += ticket.lane().labels().size();
            Ticket behind = ticket.lane().tickets().higher(ticket);
            if (behind != null) {
                heads.add(behind);
            }
            return ticket;
        }
    }
}
