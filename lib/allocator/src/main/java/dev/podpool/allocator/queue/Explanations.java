package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.events.RequestStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers "why am I waiting". */
final class Explanations {
    private static final int LIMITS_NAMED = 3;

    private Explanations() {}

    static void explain(Lane lane, RequestStatus status) {
        status.setBlocker(lane.blocks().keySet().stream()
                .findFirst()
                .map(Limit::asBlocker)
                .orElse(null));
        status.setReason(reason(lane));
    }

    static String reason(Lane lane) {
        String named = lane.blocks().values().stream()
                .limit(LIMITS_NAMED)
                .map(Block::explain)
                .collect(Collectors.joining("; "));
        int more = lane.blocks().size() - LIMITS_NAMED;
        return "waiting for " + named + (more > 0 ? "; and " + more + " more" : "");
    }

    /**
     * The requests of the lanes at one limit, in the order of service. Each request that is served raises its tenant's
     * share, and so lets other tenants pass.
     */
    static Iterator<Ticket> inTurn(List<Lane> lanes) {
        Map<Account, Turns> byTenant = new HashMap<>();
        for (Lane lane : lanes) {
            byTenant.computeIfAbsent(lane.tenant(), Turns::new).heads.add(lane.head());
        }
        var tenants = new PriorityQueue<Turns>(Comparator.comparing(Turns::rank));
        tenants.addAll(byTenant.values());
        return Stream.generate(() -> {
                    Turns next = tenants.remove();
                    Ticket ticket = next.take();
                    if (!next.heads.isEmpty()) {
                        tenants.add(next);
                    }
                    return ticket;
                })
                .iterator();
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
