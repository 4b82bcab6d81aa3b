package dev.podpool.allocator.lifecycle;

import dev.podpool.client.InputLimits;
import dev.podpool.client.RequestStates;
import dev.podpool.events.Failure;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.LineAsked;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** What requesters ask of the allocator, and what time does to their requests. */
public final class RequesterOrders {
    private final BrokerClock clock;
    private final RequestBook requests;
    private final RequestLife life;
    private final Function<String, Optional<StoredRequest>> finishedRequest;

    public RequesterOrders(
            BrokerClock clock,
            RequestBook requests,
            RequestLife life,
            Function<String, Optional<StoredRequest>> finishedRequest) {
        this.clock = clock;
        this.requests = requests;
        this.life = life;
        this.finishedRequest = finishedRequest;
    }

    public Reply request(NodesRequested request) {
        Optional<StoredRequest> known = find(request.getId());
        if (known.isPresent()) {
            RequestStatus status = known.get().getStatus();
            NodesRequested first = known.get().getRequest();
            // A repeat may come with another token, or be the repeat of a request that named no sender.
            return first.equals(NodesRequested.newBuilder(request)
                            .setBy(first.getBy())
                            .build())
                    ? Replies.done(status)
                    : Replies.conflict(
                            "the id " + request.getId() + " belongs to a request with other contents", status);
        }
        Optional<String> full = requests.whyFull(request);
        if (full.isPresent()) {
            return Replies.refused(Outcome.BUSY, full.get());
        }
        OpenRequest open = requests.open(request);
        life.await(open);
        return Replies.done(open.status());
    }

    /** Gives a refused request a failed status, unless its id is taken. */
    public void failUnread(String id, String cause) {
        if (find(id).isEmpty()) {
            var empty =
                    NodesRequested.newBuilder().setId(id).setLabels(List.of()).build();
            life.fail(requests.open(empty), Failure.UNSERVABLE, cause);
        }
    }

    public Reply release(RequestReleased order) {
        return ifUnfinished(order.getId(), Replies::done, open -> Replies.ifMovedOn(
                        "request " + open.id(), open.state(), order.getIfState())
                .orElseGet(() -> {
                    life.finish(
                            open,
                            RequestStates.isPending(open.state()) ? RequestState.CANCELLED : RequestState.RELEASED,
                            "");
                    return Replies.done(open.status());
                }));
    }

    public Reply renew(LeaseRenewed renewal) {
        return ifUnfinished(renewal.getId(), RequesterOrders::tooLate, open -> {
            RequestStatus status = open.status();
            status.setLeaseSeconds(Objects.requireNonNullElse(renewal.getLeaseSeconds(), status.getLeaseSeconds()));
            if (open.state() == RequestState.FULFILLED) {
                status.setLeaseExpiresAt(BrokerClock.after(clock.now(), status.getLeaseSeconds()));
            }
            requests.publish(open);
            return Replies.done(status);
        });
    }

    public Reply revise(PriorityRevised revision) {
        return ifUnfinished(revision.getId(), RequesterOrders::tooLate, open -> {
            RequestStatus status = open.status();
            if (!RequestStates.isPending(open.state())) {
                return tooLate(status);
            }
            life.queue().remove(open.id());
            status.setPriority(Objects.requireNonNullElse(revision.getPriority(), status.getPriority()));
            status.setRelativePriority(
                    Objects.requireNonNullElse(revision.getRelativePriority(), status.getRelativePriority()));
            requests.publish(open);
            if (open.state() == RequestState.WAITING) {
                life.await(open);
            }
            return Replies.done(status);
        });
    }

    public Reply annotate(MetadataAdded facts) {
        return ifUnfinished(facts.getId(), RequesterOrders::tooLate, open -> {
            Map<String, String> all = new HashMap<>(open.status().getMetadata());
            all.putAll(facts.getMetadata());
            if (all.size() > InputLimits.MAX_METADATA) {
                return Replies.conflict(
                        "metadata must have at most " + InputLimits.MAX_METADATA + " entries", open.status());
            }
            if (!all.equals(open.status().getMetadata())) {
                open.status().setMetadata(all);
                requests.publish(open);
            }
            return Replies.done(open.status());
        });
    }

    /** The fresh reason goes to the asker alone: keeping everyone's up to date would cost a status per waiter per release. */
    public Reply explain(String id) {
        return ifUnfinished(id, Replies::done, open -> {
            if (open.state() != RequestState.WAITING) {
                return Replies.done(open.status());
            }
            Reply reply = Replies.done(explained(open));
            reply.setPlaceInLine(life.placeInLine(open));
            return reply;
        });
    }

    public Reply line(LineAsked question) {
        Reply reply = Replies.done();
        reply.setLine(life.queue().line(question));
        return reply;
    }

    public void expire() {
        for (OpenRequest open : requests.due()) {
            if (RequestStates.isPending(open.state())) {
                String state = open.state() == RequestState.WAITING
                        ? explained(open).getReason()
                        : ("launching " + open.status().getReason()).strip();
                life.fail(
                        open,
                        Failure.MAX_WAIT,
                        "after " + open.asked().getMaxWaitSeconds() + " s it was still " + state);
            } else {
                endLease(open);
            }
        }
    }

    /** Nobody can renew during an outage, so everyone gets a whole lease from its end. */
    private void endLease(OpenRequest open) {
        Instant graceEnd = clock.resumedAt().plusSeconds(open.status().getLeaseSeconds());
        if (graceEnd.isAfter(clock.now())) {
            open.status().setLeaseExpiresAt(graceEnd);
            requests.publish(open);
        } else {
            life.finish(
                    open, RequestState.RELEASED, "its lease of " + open.status().getLeaseSeconds() + " s ran out");
        }
    }

    private RequestStatus explained(OpenRequest open) {
        return life.explain(Snapshots.copy(open.status(), new RequestStatus()));
    }

    private Optional<StoredRequest> find(String id) {
        OpenRequest open = requests.find(id);
        return open != null ? Optional.of(open.stored()) : finishedRequest.apply(id);
    }

    private Reply ifUnfinished(
            String id, Function<RequestStatus, Reply> finished, Function<OpenRequest, Reply> unfinished) {
        OpenRequest open = requests.find(id);
        if (open != null) {
            return unfinished.apply(open);
        }
        return finishedRequest
                .apply(id)
                .map(stored -> finished.apply(stored.getStatus()))
                .orElseGet(() -> Replies.refused(Outcome.UNKNOWN, "there is no request " + id));
    }

    private static Reply tooLate(RequestStatus status) {
        return Replies.conflict("request " + status.getId() + " is already " + Replies.word(status.getState()), status);
    }
}
