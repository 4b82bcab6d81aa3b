package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.ledger.ServingPool;
import dev.podpool.events.LineAsked;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The line of waiting requests. A lane waits at the limits that block it, and is looked at again only when one of
 * those changes, so a decision costs the same however many wait. Each config gets a new queue.
 */
public final class RequestQueue {
    /** A request that has left the line, and the pool that has room for it. */
    public record Admission(String requestId, ServingPool pool) {}

    private record Due(Rank rank, Lane lane) {}

    private final Ledger ledger;
    private final Predicate<Offer> resting;
    private final LimitLines lines = new LimitLines();
    private final Map<Lane.Key, Lane> lanes = new HashMap<>();
    private final Map<String, Ticket> tickets = new HashMap<>();
    private final PriorityQueue<Due> due = new PriorityQueue<>(Comparator.comparing(Due::rank));
    private final Map<Lane, Rank> dueAs = new HashMap<>();
    private final Set<Limit> crowded = new LinkedHashSet<>();

    /** {@code resting} tells which offers keep failing, and so are tried last. */
    public RequestQueue(Ledger ledger, Predicate<Offer> resting) {
        this.ledger = ledger;
        this.resting = resting;
        ledger.onFreed(lines::wake);
        wakeAll();
    }

    public QueueView view() {
        return lines;
    }

    /** Puts a request in line, or says why no pool could ever serve it. */
    public Optional<String> add(StoredRequest stored) {
        NodesRequested request = stored.getRequest();
        List<String> labels = request.getLabels();
        var key = new Lane.Key(
                request.getTenant(),
                labels.size() == 1 ? labels : labels.stream().sorted().toList(),
                request.getProvider(),
                Set.copyOf(stored.getFailedPools().keySet()));
        Lane lane = lanes.get(key);
        if (lane == null) {
            Account tenant = ledger.tenant(key.tenant());
            var candidates = ledger.catalog().candidates(key.sortedLabels(), tenant, key.provider(), key.failedPools());
            if (candidates.pools().isEmpty()) {
                return Optional.of(candidates.whyNone());
            }
            lane = new Lane(key, tenant, candidates.pools());
            lanes.put(key, lane);
        }
        RequestStatus status = stored.getStatus();
        var ticket = new Ticket(
                request.getId(), lane, status.getPriority(), status.getRelativePriority(), stored.getSequence());
        boolean newHead = lane.size() == 0 || Ticket.ORDER.compare(ticket, lane.head()) < 0;
        if (newHead) {
            lines.park(lane, Map.of());
        }
        lane.tickets().add(ticket);
        tickets.put(ticket.id(), ticket);
        ledger.countWaiting(lane.tenant(), lane.pools(), 1);
        if (newHead) {
            lookAt(lane);
        } else {
            // A longer lane may need more warm nodes to give way.
            withWarmNodes(lane).forEach(lines::wake);
        }
        return Optional.empty();
    }

    /** Takes a request out of the line, if it is in it. */
    public void remove(String requestId) {
        Ticket ticket = tickets.remove(requestId);
        if (ticket == null) {
            return;
        }
        Lane lane = ticket.lane();
        boolean wasHead = lane.head().equals(ticket);
        if (wasHead) {
            lines.park(lane, Map.of());
            lines.giveUpRoom(lane, limit -> true);
        }
        lane.tickets().remove(ticket);
        ledger.countWaiting(lane.tenant(), lane.pools(), -1);
        if (lane.size() == 0) {
            lanes.remove(lane.key());
            dueAs.remove(lane);
        } else if (wasHead) {
            lookAt(lane);
        }
    }

    /** Looks again at the lanes that want a label, after it began or ended a rest in some pool. */
    public void reconsider(String label) {
        lanes.values().stream().filter(lane -> lane.labels().contains(label)).forEach(this::lookAt);
    }

    public void wakeAll() {
        ledger.limits().forEach(lines::wake);
    }

    /** Takes out the best request that can be served now. The caller reserves its nodes before it asks again. */
    public @Nullable Admission admitNext() {
        while (true) {
            lines.takeWoken(this::lookAtFirst);
            Due next = due.poll();
            if (next == null) {
                return null;
            }
            Lane lane = next.lane();
            if (!dueAs.remove(lane, next.rank())) {
                continue;
            }
            if (!next.rank().equals(lane.rank())) {
                // The lane's tenant was served meanwhile, so another lane may now be first where it waits.
                lane.blocks().keySet().forEach(lines::wake);
                lookAt(lane);
                continue;
            }
            Placement placement = Placement.of(lane, lines, resting);
            ServingPool pool = placement.pool();
            if (pool != null) {
                String id = lane.head().id();
                remove(id);
                return new Admission(id, pool);
            }
            park(lane, placement.blocks());
        }
    }

    /** The limits looked at since the last call where warm nodes may be in the way of waiting requests. */
    public List<Limit> takeCrowded() {
        List<Limit> limits = List.copyOf(crowded);
        crowded.clear();
        return limits;
    }

    /** Writes into a waiting request's status, or a copy of it, what blocks the request now. */
    public void explain(RequestStatus status) {
        Explanations.explain(ticket(status.getId()).lane(), status);
    }

    public int placeInLine(String requestId) {
        return new LineOrder(lines).of(Stream.of(ticket(requestId)), 1).get(0).getPlace();
    }

    /** The places and present reasons of the waiting requests that a question is about. */
    public List<PlaceInLine> line(LineAsked question) {
        Predicate<Lane> wanted = lane -> question.getTenant() == null
                || question.getTenant().equals(lane.key().tenant());
        var order = new LineOrder(lines);
        if (question.getIds().isEmpty()) {
            return order.frontOf(lanes.values().stream().filter(wanted), question.getLimit());
        }
        Stream<Ticket> named = question.getIds().stream().map(tickets::get).filter(Objects::nonNull);
        return order.of(named.filter(ticket -> wanted.test(ticket.lane())), question.getLimit());
    }

    private Ticket ticket(String requestId) {
        return Objects.requireNonNull(tickets.get(requestId));
    }

    private void park(Lane lane, Map<Limit, Block> blocks) {
        lines.keepRoom(lane, blocks);
        lines.park(lane, blocks);
        for (Block block : blocks.values()) {
            Limit limit = block.limit();
            if (block.need() <= limit.room()) {
                // Only other lanes stand in the way, and they may no longer want this limit.
                lookIfAhead(lines.firstAt(limit), lane);
                lookIfAhead(lines.keeperAt(limit), lane);
            }
        }
        withWarmNodes(lane).forEach(crowded::add);
    }

    private static Stream<Limit> withWarmNodes(Lane lane) {
        return lane.blocks().keySet().stream()
                .filter(limit -> !limit.warmNodes().isEmpty());
    }

    private void lookAtFirst(Limit limit) {
        Lane first = limit.room() > 0 ? lines.firstAt(limit) : null;
        if (first != null) {
            lookAt(first);
        }
        if (!limit.warmNodes().isEmpty()) {
            crowded.add(limit);
        }
    }

    private void lookIfAhead(@Nullable Lane other, Lane lane) {
        if (other != null && Placement.isAhead(other, lane)) {
            lookAt(other);
        }
    }

    private void lookAt(Lane lane) {
        Rank rank = lane.rank();
        if (!rank.equals(dueAs.put(lane, rank))) {
            due.add(new Due(rank, lane));
        }
    }
}
