package dev.podpool.allocator.lifecycle;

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
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** The unfinished requests. A request gets one new status per decision, however many steps it took. */
public final class RequestBook {
    private final Deadlines deadlines = new Deadlines();
    private final Backlog backlog;
    private final BrokerClock clock;
    private final Map<String, OpenRequest> live = new LinkedHashMap<>();

    /** The value tells whether the requester should hear of the change. */
    private Map<OpenRequest, Boolean> changed = new LinkedHashMap<>();

    private long lastSequence;

    public RequestBook(BrokerClock clock, long heapBytes) {
        backlog = new Backlog(heapBytes);
        this.clock = clock;
    }

    public void restore(StoredRequest stored) {
        // The stored author made the last change, and must not be named for the next.
        stored.getStatus().setChangedBy(null);
        track(stored);
    }

    /** Why no more can be taken from this request's tenant, if so. */
    Optional<String> whyFull(NodesRequested request) {
        return backlog.full(request);
    }

    /** The requests whose lease, grace or longest wait is over. */
    List<OpenRequest> due() {
        changed.keySet().forEach(open -> deadlines.set(open.id(), deadline(open)));
        return deadlines.due(clock.now()).stream().map(live::get).toList();
    }

    private OpenRequest track(StoredRequest stored) {
        var open = new OpenRequest(stored);
        live.put(open.id(), open);
        lastSequence = Math.max(lastSequence, Math.max(stored.getSequence(), stored.getTurn()));
        deadlines.set(open.id(), deadline(open));
        backlog.count(open.asked(), open.state() == RequestState.WAITING, 1);
        return open;
    }

    long nextSequence() {
        return ++lastSequence;
    }

    OpenRequest open(NodesRequested request) {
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
        status.setProvider(request.getProvider());
        status.setMetadata(request.getMetadata());
        status.setAskedBy(request.getBy());
        OpenRequest open = track(new StoredRequest(
                request, status, nextSequence(), List.of(), Map.of(), 0, Map.of(), 0L, List.of(), List.of(), null));
        publish(open);
        return open;
    }

    @Nullable
    OpenRequest find(@Nullable String id) {
        return id == null ? null : live.get(id);
    }

    public boolean isEmpty() {
        return live.isEmpty();
    }

    List<OpenRequest> all() {
        return new ArrayList<>(live.values());
    }

    void enter(OpenRequest open, RequestState state, String reason) {
        boolean waited = open.state() == RequestState.WAITING;
        if (RequestStates.isFinished(state)) {
            backlog.count(open.asked(), waited, -1);
        } else if (waited != (state == RequestState.WAITING)) {
            backlog.count(open.asked(), waited, -1);
            backlog.count(open.asked(), !waited, 1);
        }
        if (state != RequestState.WAITING) {
            open.stored().setWaitsAt(List.of());
            open.stored().setKeeps(List.of());
        }
        open.status().setState(state);
        open.status().setReason(reason);
        open.status().setBlocker(null);
        if (RequestStates.isFinished(state)) {
            live.remove(open.id());
        }
        publish(open);
    }

    /** Notes a change of status. */
    void publish(OpenRequest open) {
        changed.put(open, true);
    }

    /** Notes a change that the requester cannot see. */
    void save(OpenRequest open) {
        changed.putIfAbsent(open, false);
    }

    /** Adds the records that changed since the last call. */
    public void takeChanged(List<SpecificRecord> records) {
        changed.forEach((open, visible) -> {
            deadlines.set(open.id(), deadline(open));
            if (visible) {
                open.status().setRevision(open.status().getRevision() + 1);
                open.status().setUpdatedAt(clock.now());
            }
            StoredRequest copy = Snapshots.copy(open.stored(), new StoredRequest());
            copy.setStatus(Snapshots.copy(open.status(), new RequestStatus()));
            if (visible) {
                records.add(copy.getStatus());
            }
            records.add(copy);
        });
        changed = new LinkedHashMap<>();
    }

    private static @Nullable Instant deadline(OpenRequest open) {
        if (!RequestStates.isPending(open.state())) {
            return open.status().getLeaseExpiresAt();
        }
        Instant waitEnd = open.waitEnd();
        Instant graceEnd = open.graceEnd();
        return waitEnd == null || (graceEnd != null && graceEnd.isBefore(waitEnd)) ? graceEnd : waitEnd;
    }
}
