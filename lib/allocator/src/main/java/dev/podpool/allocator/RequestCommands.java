package dev.podpool.allocator;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Failure;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** What requesters ask of the allocator, and what time does to their requests. */
final class RequestCommands {
    private final BrokerClock clock;
    private final RequestBook requests;
    private final RequestLife life;
    private final Archive archive;

    RequestCommands(BrokerClock clock, RequestBook requests, RequestLife life, Archive archive) {
        this.clock = clock;
        this.requests = requests;
        this.life = life;
        this.archive = archive;
    }

    Reply request(NodesRequested request) {
        Optional<StoredRequest> known = find(request.getId());
        if (known.isPresent()) {
            RequestStatus status = known.get().getStatus();
            return known.get().getRequest().equals(request)
                    ? Replies.done(status)
                    : Replies.conflict(
                            "the id " + request.getId() + " belongs to a request with other contents", status);
        }
        Optional<String> full = requests.backlog.full(request);
        if (full.isPresent()) {
            return Replies.refused(Outcome.BUSY, full.get());
        }
        Ticket ticket = requests.open(request);
        life.await(ticket);
        return Replies.done(ticket.status);
    }

    /** Gives a refused request a failed status, unless its id is taken. */
    void failUnread(String id, String cause) {
        if (find(id).isEmpty()) {
            var empty =
                    NodesRequested.newBuilder().setId(id).setLabels(List.of()).build();
            life.fail(requests.open(empty), Failure.UNSERVABLE, cause);
        }
    }

    Reply release(String id) {
        return ifUnfinished(id, Replies::done, ticket -> {
            life.finish(
                    ticket,
                    RequestStates.isPending(ticket.state()) ? RequestState.CANCELLED : RequestState.RELEASED,
                    "");
            return Replies.done(ticket.status);
        });
    }

    Reply renew(LeaseRenewed renewal) {
        return ifUnfinished(renewal.getId(), RequestCommands::tooLate, ticket -> {
            RequestStatus status = ticket.status;
            status.setLeaseSeconds(Objects.requireNonNullElse(renewal.getLeaseSeconds(), status.getLeaseSeconds()));
            if (ticket.state() == RequestState.FULFILLED) {
                status.setLeaseExpiresAt(BrokerClock.after(clock.now(), status.getLeaseSeconds()));
            }
            requests.publish(ticket);
            return Replies.done(status);
        });
    }

    Reply revise(PriorityRevised revision) {
        return ifUnfinished(revision.getId(), RequestCommands::tooLate, ticket -> {
            RequestStatus status = ticket.status;
            if (!RequestStates.isPending(ticket.state())) {
                return tooLate(status);
            }
            life.dequeue(ticket);
            status.setPriority(Objects.requireNonNullElse(revision.getPriority(), status.getPriority()));
            status.setRelativePriority(
                    Objects.requireNonNullElse(revision.getRelativePriority(), status.getRelativePriority()));
            requests.publish(ticket);
            if (ticket.state() == RequestState.WAITING) {
                life.await(ticket);
            }
            return Replies.done(status);
        });
    }

    /** The fresh reason goes to the asker alone: keeping everyone's up to date would cost a status per waiter per release. */
    Reply explain(String id) {
        return ifUnfinished(id, Replies::done, ticket -> {
            if (ticket.state() != RequestState.WAITING) {
                return Replies.done(ticket.status);
            }
            Reply reply = Replies.done(Explanations.explain(
                    ticket, RequestStatus.newBuilder(ticket.status).build()));
            reply.setPlaceInLine(Explanations.placeInLine(ticket));
            return reply;
        });
    }

    void expire() {
        for (String id : requests.deadlines.due(clock.now())) {
            Ticket ticket = Objects.requireNonNull(requests.find(id));
            if (RequestStates.isPending(ticket.state())) {
                String state = ticket.state() == RequestState.WAITING
                        ? Explanations.whyWaiting(ticket)
                        : ("launching " + ticket.status.getReason()).strip();
                life.fail(
                        ticket,
                        Failure.MAX_WAIT,
                        "after " + ticket.request.getMaxWaitSeconds() + " s it was still " + state);
            } else {
                endLease(ticket);
            }
        }
    }

    /** Nobody can renew during an outage, so everyone gets a whole lease from its end. */
    private void endLease(Ticket ticket) {
        Instant graceEnd = clock.resumedAt().plusSeconds(ticket.status.getLeaseSeconds());
        if (graceEnd.isAfter(clock.now())) {
            ticket.status.setLeaseExpiresAt(graceEnd);
            requests.publish(ticket);
        } else {
            life.finish(
                    ticket, RequestState.RELEASED, "its lease of " + ticket.status.getLeaseSeconds() + " s ran out");
        }
    }

    private Optional<StoredRequest> find(String id) {
        Ticket ticket = requests.find(id);
        return ticket != null ? Optional.of(ticket.stored) : archive.finishedRequest(id);
    }

    private Reply ifUnfinished(String id, Function<RequestStatus, Reply> finished, Function<Ticket, Reply> unfinished) {
        Ticket ticket = requests.find(id);
        if (ticket != null) {
            return unfinished.apply(ticket);
        }
        return archive.finishedRequest(id)
                .map(stored -> finished.apply(stored.getStatus()))
                .orElseGet(() -> Replies.refused(Outcome.UNKNOWN, "there is no request " + id));
    }

    private static Reply tooLate(RequestStatus status) {
        return Replies.conflict("request " + status.getId() + " is already " + Replies.word(status.getState()), status);
    }
}
