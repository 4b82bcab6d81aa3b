package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Limit;
import java.util.Comparator;
import java.util.Iterator;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.PriorityQueue;

/**
 * The requests that wait at a limit, in the order in which they would be served if nothing else were to arrive or leave.
 * Each one raises its tenant's share, and so lets other tenants pass. A step costs the same however many wait.
 */
final class TurnForecast implements Iterator<Ticket> {
    private final Limit limit;
    private final Iterator<NavigableSet<Lane>> laterTenants;
    private final PriorityQueue<TenantTurns> tenants = new PriorityQueue<>(Comparator.comparing(TenantTurns::rank));
    private long lastTurn = Long.MAX_VALUE / 2;

    TurnForecast(Limit limit, FairLine line) {
        this.limit = limit;
        laterTenants = line.byTenant();
        addTenant();
    }

    @Override
    public boolean hasNext() {
        return !tenants.isEmpty();
    }

    @Override
    public Ticket next() {
        TenantTurns tenant = tenants.remove();
        if (tenant.served == 0) {
            addTenant();
        }
        Ticket ticket = tenant.take();
        if (!tenant.heads.isEmpty()) {
            tenants.add(tenant);
        }
        return ticket;
    }

    private void addTenant() {
        if (laterTenants.hasNext()) {
            tenants.add(new TenantTurns(laterTenants.next().iterator()));
        }
    }

    /** One tenant's requests in its own order, merged from its lanes. */
    private final class TenantTurns {
        final PriorityQueue<Ticket> heads = new PriorityQueue<>(Ticket.ORDER);
        final Iterator<Lane> laterLanes;
        long served;
        long turn;

        TenantTurns(Iterator<Lane> lanes) {
            laterLanes = lanes;
            heads.add(lanes.next().head());
            turn = heads.element().turn();
        }

        Rank rank() {
            Ticket head = heads.element();
            return new Rank(head.priority(), limit.shareWith(head.lane().tenant(), served), turn);
        }

        Ticket take() {
            Ticket ticket = heads.remove();
            Lane lane = ticket.lane();
            served += Objects.requireNonNull(lane.blocks().get(limit)).need();
            turn = ++lastTurn;
            if (ticket.equals(lane.head()) && laterLanes.hasNext()) {
                heads.add(laterLanes.next().head());
            }
            Ticket behind = lane.tickets().higher(ticket);
            if (behind != null) {
                heads.add(behind);
            }
            return ticket;
        }
    }
}
