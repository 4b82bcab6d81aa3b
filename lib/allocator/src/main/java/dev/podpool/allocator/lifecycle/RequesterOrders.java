package dev.podpool.allocator.lifecycle;

import dev.podpool.client.InputLimits;
import dev.podpool.client.RequestStates;
import dev.podpool.events.Actor;
import dev.podpool.events.Failure;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What requesters ask of the allocator, and what time does to their requests. */
public final class RequesterOrders {
    /** A request of up to this size costs nothing to store. The limits on calls bound those. */
    private static final int ORDINARY_BYTES = 4 << 10;

    /** A request that fails at once costs this many times its size, since it is of use to nobody. */
    private static final int FAILURE_FACTOR = 8;

    private static final Duration RENEWAL_PAUSE = Duration.ofSeconds(5);

    /** Bounds what a tenant has written by large requests, by changes to them, and by requests that fail at once. */
    private final TenantAllowance writing = new TenantAllowance(32 << 20, 32 << 10);

    private final BrokerClock clock;
    private final NodeBook nodes;
    private final RequestBook requests;
    private final RequestLife life;
    private final Function<String, Optional<StoredRequest>> finishedRequest;

    public RequesterOrders(
            BrokerClock clock,
            RequestBook requests,
            NodeBook nodes,
            RequestLife life,
            Function<String, Optional<StoredRequest>> finishedRequest) {
        this.clock = clock;
        this.nodes = nodes;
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
        if (!Authorship.isAdmin(request.getBy())) {
            long bytes = Backlog.textBytes(request);
            if (!mayWrite(request, life.isServable(request) ? bytes - ORDINARY_BYTES : FAILURE_FACTOR * bytes)) {
                return writesTooMuch(request);
            }
        }
        OpenRequest open = requests.open(request);
        open.status()
                .setLeaseSeconds(Leases.bounded(
                        request.getLeaseSeconds(),
                        request.getBy(),
                        request.getTenant(),
                        nodes.catalog().config()));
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
            // A renewal at an ordinary pace is never refused, since a job depends on it.
            if (clock.now().isBefore(status.getUpdatedAt().plus(RENEWAL_PAUSE)) && !mayRewrite(open, renewal.getBy())) {
                return writesTooMuch(open.asked());
            }
            int asked = Objects.requireNonNullElse(renewal.getLeaseSeconds(), status.getLeaseSeconds());
            status.setLeaseSeconds(Leases.bounded(
                    asked, renewal.getBy(), status.getTenant(), nodes.catalog().config()));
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
            if (!mayRewrite(open, revision.getBy())) {
                return writesTooMuch(open.asked());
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

    /** Moves deadlines along with a time that has jumped. An outage counts as waiting, but uses up no lease. */
    public void shift(Duration jump) {
        for (OpenRequest open : requests.all()) {
            Instant since = open.stored().getUnservableSince();
            if (since != null) {
                open.stored().setUnservableSince(Collections.min(List.of(since.plus(jump), clock.now())));
                requests.save(open);
            }
            if (jump.isNegative() && RequestStates.isPending(open.state()) && open.waitEnd() != null) {
                open.status().setCreatedAt(open.status().getCreatedAt().plus(jump));
                requests.publish(open);
            }
            if (Leases.shift(open.status(), jump, clock.now())) {
                requests.publish(open);
            }
        }
    }

    public void tick() {
        writing.tick();
        for (OpenRequest open : requests.due()) {
            Instant waitEnd = open.waitEnd();
            if (!RequestStates.isPending(open.state())) {
                life.finish(
                        open,
                        RequestState.RELEASED,
                        "its lease of " + open.status().getLeaseSeconds() + " s ran out");
            } else if (waitEnd == null || waitEnd.isAfter(clock.now())) {
                life.endGrace(open);
            } else {
                String state = open.state() == RequestState.WAITING
                        ? life.explained(open).getReason()
                        : ("launching " + open.status().getReason()).strip();
                life.fail(
                        open,
                        Failure.MAX_WAIT,
                        "after " + open.asked().getMaxWaitSeconds() + " s it was still " + state);
            }
        }
    }

    private boolean mayRewrite(OpenRequest open, @Nullable Actor by) {
        return Authorship.isAdmin(by) || mayWrite(open.asked(), Backlog.textBytes(open.asked()) - ORDINARY_BYTES);
    }

    private boolean mayWrite(NodesRequested request, long cost) {
        if (cost > 0 && writing.isUsedUp(request.getTenant())) {
            return false;
        }
        writing.spend(request.getTenant(), cost);
        return true;
    }

    private static Reply writesTooMuch(NodesRequested request) {
        return Replies.refused(
                Outcome.BUSY,
                "tenant " + request.getTenant()
                        + " is at its limit for requests that are larger than 4 KiB or that no pool can serve");
    }

    private Optional<StoredRequest> find(String id) {
        OpenRequest open = requests.find(id);
        return open != null ? Optional.of(open.stored()) : finishedRequest.apply(id);
    }

    Reply ifUnfinished(String id, Function<RequestStatus, Reply> finished, Function<OpenRequest, Reply> unfinished) {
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
