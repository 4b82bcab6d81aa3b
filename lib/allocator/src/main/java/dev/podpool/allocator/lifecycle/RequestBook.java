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
    private final Backlog backlog = new Backlog();
    private final BrokerClock clock;
    private final Map<String, OpenRequest> live = new LinkedHashMap<>();

    /** The value tells whether the requester should hear of the change. */
    private final Map<OpenRequest, Boolean> changed = new LinkedHashMap<>();

    private long lastSequence;

    public RequestBook(BrokerClock clock) {
        this.clock = clock;
    }

    public void restore(StoredRequest stored) {
        track(stored);
    }

    /** Why no more can be taken from this request's tenant, if so. */
    Optional<String> whyFull(NodesRequested request) {
        return backlog.full(request);
    }

    /** The requests whose lease or longest wait is over. */
    List<OpenRequest> due() {
        return deadlines.due(clock.now()).stream().map(live::get).toList();
    }

    private OpenRequest track(StoredRequest stored) {
        var open = new OpenRequest(stored);
        live.put(open.id(), open);
        lastSequence = Math.max(lastSequence, stored.getSequence());
        deadlines.set(open.id(), deadline(open));
        if (open.state() == RequestState.WAITING) {
            backlog.count(open.asked(), 1);
        }
        return open;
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
        OpenRequest open =
                track(new StoredRequest(request, status, lastSequence + 1, List.of(), Map.of(), 0, Map.of()));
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
        if ((open.state() == RequestState.WAITING) != (state == RequestState.WAITING)) {
            backlog.count(open.asked(), state == RequestState.WAITING ? 1 : -1);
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
        changed.clear();
    }

    private static @Nullable Instant deadline(OpenRequest open) {
        return RequestStates.isPending(open.state())
                ? BrokerClock.after(open.status().getCreatedAt(), open.asked().getMaxWaitSeconds())
                : open.status().getLeaseExpiresAt();
    }
}
