package dev.podpool.allocator;

import dev.podpool.client.RequestStates;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** The unfinished requests. A request gets one new status per decision, however many steps it took. */
final class RequestBook {
    final Deadlines deadlines = new Deadlines();
    final Backlog backlog = new Backlog();

    private final BrokerClock clock;
    private final Map<String, Ticket> live = new LinkedHashMap<>();

    /** The value tells whether the requester should hear of the change. */
    private final Map<Ticket, Boolean> changed = new LinkedHashMap<>();

    private long lastSequence;

    RequestBook(BrokerClock clock) {
        this.clock = clock;
    }

    Ticket restore(StoredRequest stored) {
        var ticket = new Ticket(stored);
        live.put(ticket.id(), ticket);
        lastSequence = Math.max(lastSequence, ticket.sequence());
        deadlines.set(ticket.id(), deadline(ticket));
        if (ticket.state() == RequestState.WAITING) {
            backlog.count(ticket.request, 1);
        }
        return ticket;
    }

    Ticket open(NodesRequested request) {
        var status = new RequestStatus();
        status.setId(request.getId());
        status.setState(RequestState.WAITING);
        status.setReason("");
        status.setLabels(request.getLabels());
        status.setTenant(request.getTenant());
        status.setRequestor(request.getRequestor());
        status.setEventId(request.getMetadata().get("event_id"));
        status.setPriority(request.getPriority());
        status.setRelativePriority(request.getRelativePriority());
        status.setCreatedAt(clock.now());
        status.setLeaseSeconds(request.getLeaseSeconds());
        status.setNodes(List.of());
        Ticket ticket = restore(new StoredRequest(request, status, lastSequence + 1, List.of(), Map.of(), 0, Map.of()));
        publish(ticket);
        return ticket;
    }

    @Nullable
    Ticket find(@Nullable String id) {
        return id == null ? null : live.get(id);
    }

    boolean isEmpty() {
        return live.isEmpty();
    }

    List<Ticket> all() {
        return new ArrayList<>(live.values());
    }

    void enter(Ticket ticket, RequestState state, String reason) {
        if ((ticket.state() == RequestState.WAITING) != (state == RequestState.WAITING)) {
            backlog.count(ticket.request, state == RequestState.WAITING ? 1 : -1);
        }
        ticket.status.setState(state);
        ticket.status.setReason(reason);
        ticket.status.setBlocker(null);
        if (RequestStates.isFinished(state)) {
            live.remove(ticket.id());
        }
        publish(ticket);
    }

    /** Notes a change of status. */
    void publish(Ticket ticket) {
        changed.put(ticket, true);
    }

    /** Notes a change that the requester cannot see. */
    void save(Ticket ticket) {
        changed.putIfAbsent(ticket, false);
    }

    void takeChanged(List<SpecificRecord> records) {
        changed.forEach((ticket, visible) -> {
            deadlines.set(ticket.id(), deadline(ticket));
            if (visible) {
                ticket.status.setRevision(ticket.status.getRevision() + 1);
                ticket.status.setUpdatedAt(clock.now());
                records.add(ticket.status);
            }
            records.add(ticket.stored);
        });
        changed.clear();
    }

    private static @Nullable Instant deadline(Ticket ticket) {
        return RequestStates.isPending(ticket.state())
                ? BrokerClock.after(ticket.status.getCreatedAt(), ticket.request.getMaxWaitSeconds())
                : ticket.status.getLeaseExpiresAt();
    }
}
