package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Account;
import dev.podpool.allocator.ledger.Catalog;
import dev.podpool.allocator.ledger.Ledger;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.Offer;
import dev.podpool.allocator.ledger.ServingPool;
import dev.podpool.events.LineAsked;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredBlock;
import dev.podpool.events.StoredRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The waiting requests, in lanes. Each config gets a new queue. */
public final class RequestQueue {
    /** A request behind the head of its lane stores no more blocks than this ahead of time. */
    private static final int BLOCKS_STORED_AHEAD = 4;

    /** A request that has left the line, and the pool that has room for it. */
    public record Admission(String requestId, ServingPool pool) {}

    /** What the queue knows of a request and cannot derive after a restart. */
    public record Standing(String requestId, long turn, List<StoredBlock> waitsAt, List<StoredBlock> keeps) {
        /** Returns whether the record changed. */
        public boolean writeTo(StoredRequest stored) {
            boolean same = turn == Math.max(stored.getSequence(), stored.getTurn())
                    && waitsAt.equals(stored.getWaitsAt())
                    && keeps.equals(stored.getKeeps());
            stored.setTurn(turn);
            stored.setWaitsAt(waitsAt);
            stored.setKeeps(keeps);
            return !same;
        }
    }

    /** A request that counts as waiting for its pools, and stands in no line. */
    private record HeldBack(String reason, Account tenant, List<ServingPool> pools) {}

    private final Ledger ledger;
    private final LongSupplier nextTurn;
    private final Map<Lane.Key, Lane> lanes = new HashMap<>();
    private final Map<String, Ticket> tickets = new HashMap<>();
    private final Map<String, HeldBack> heldBack = new HashMap<>();
    private final LaneSearch search;
    private Set<String> moved = new LinkedHashSet<>();

    /**
     * Makes an empty queue.
     *
     * @param resting tells which offers keep failing, and so are tried last
     * @param nextTurn gives a number above the sequence and turn of every request
     */
    public RequestQueue(Ledger ledger, Predicate<Offer> resting, LongSupplier nextTurn) {
        this.ledger = ledger;
        this.nextTurn = nextTurn;
        search = new LaneSearch(resting, lane -> moved.add(lane.head().id()));
        ledger.listen(search);
        ledger.limits().forEach(search::wake);
    }

    public QueueView view() {
        return search.lines();
    }

    /** Puts a request in line, or says why no pool could ever serve it. */
    public Optional<String> add(StoredRequest stored) {
        Lane.Key key = keyOf(stored.getRequest(), stored.getFailedPools().keySet());
        String reason = stored.getRequest().getHeldBack();
        if (reason != null) {
            var held = new HeldBack(
                    reason, ledger.tenant(key.tenant()), candidates(key).pools());
            heldBack.put(stored.getRequest().getId(), held);
            ledger.countWaiting(held.tenant(), held.pools(), 1);
            return Optional.empty();
        }
        Lane known = lanes.get(key);
        if (known == null) {
            Catalog.Candidates candidates = candidates(key);
            if (candidates.pools().isEmpty()) {
                return Optional.of(candidates.whyNone());
            }
            known = new Lane(key, ledger.tenant(key.tenant()), candidates.pools());
            lanes.put(key, known);
        }
        Lane lane = known;
        Ticket ticket = ticket(stored, lane);
        tickets.put(ticket.id(), ticket);
        moved.add(ticket.id());
        ledger.countWaiting(lane.tenant(), lane.pools(), 1);
        if (lane.size() == 0 || Ticket.ORDER.compare(ticket, lane.head()) < 0) {
            search.changeHead(lane, true, () -> lane.tickets().add(ticket));
        } else {
            lane.tickets().add(ticket);
            // A longer lane may need more warm nodes to give way.
            lane.blocks().keySet().stream().filter(Limit::hasWarmNodes).forEach(search::wake);
        }
        return Optional.empty();
    }

    /** Takes a request out of the line, if it is in it. */
    public void remove(String requestId) {
        HeldBack held = heldBack.remove(requestId);
        if (held != null) {
            ledger.countWaiting(held.tenant(), held.pools(), -1);
        }
        Ticket ticket = tickets.remove(requestId);
        if (ticket == null) {
            return;
        }
        Lane lane = ticket.lane();
        if (lane.head().equals(ticket)) {
            search.changeHead(lane, false, () -> lane.tickets().remove(ticket));
        } else {
            lane.tickets().remove(ticket);
        }
        ledger.countWaiting(lane.tenant(), lane.pools(), -1);
        if (lane.size() == 0) {
            lanes.remove(lane.key());
        }
    }

    /** After a restart, and once all requests are added, puts each lane where the record of its first request says. */
    public void restore(Function<String, StoredRequest> records) {
        moved = new LinkedHashSet<>();
        for (Lane lane : lanes.values()) {
            StoredRequest head = records.apply(lane.head().id());
            Map<Limit, Block> blocks = Block.restore(lane, head.getWaitsAt());
            if (!blocks.isEmpty() && blocks.size() == head.getWaitsAt().size()) {
                search.restore(lane, blocks, Block.restore(lane, head.getKeeps()));
            }
        }
    }

    /** Looks again at the lanes that want a label, after it began or ended a rest in some pool. */
    public void reconsider(String label) {
        lanes.values().stream().filter(lane -> lane.labels().contains(label)).forEach(search::lookAt);
    }

    /** Takes out the best request that can be served now. The caller reserves its nodes before it asks again. */
    public @Nullable Admission admitNext() {
        LaneSearch.Fit fit = search.next();
        if (fit == null) {
            return null;
        }
        Lane lane = fit.lane();
        String id = lane.head().id();
        remove(id);
        for (Limit limit : fit.pool().limits()) {
            // Without turns, tenants with equal shares would be served by age, and a backlog would shut out a newcomer.
            Lane next =
                    lane.blocks().containsKey(limit) ? search.lines().at(limit).firstAmongOthers(lane.tenant()) : null;
            if (next != null) {
                Ticket later = next.head().withTurn(nextTurn.getAsLong());
                tickets.put(later.id(), later);
                search.changeHead(next, true, () -> {
                    next.tickets().pollFirst();
                    next.tickets().add(later);
                });
            }
        }
        return new Admission(id, fit.pool());
    }

    /** The limits whose use or line has changed since the last call. */
    public List<Limit> takeTouched() {
        return search.takeTouched();
    }

    /**
     * The standings that may have changed since the last call. A lane's standing is stored with its first request. The
     * others get it on arrival, so that they seldom need another write when they come first.
     */
    public List<Standing> takeStandings() {
        List<Standing> standings = new ArrayList<>();
        for (String id : moved) {
            Ticket ticket = tickets.get(id);
            if (ticket != null) {
                Lane lane = ticket.lane();
                boolean stores = lane.head().equals(ticket) || lane.blocks().size() <= BLOCKS_STORED_AHEAD;
                standings.add(
                        new Standing(id, ticket.turn(), stores ? lane.storedBlocks() : List.of(), lane.storedKept()));
            }
        }
        moved = new LinkedHashSet<>();
        return standings;
    }

    /** Whether some pool could ever serve a new request. */
    public boolean isServable(NodesRequested request) {
        Lane.Key key = keyOf(request, Set.of());
        return lanes.containsKey(key) || !candidates(key).pools().isEmpty();
    }

    /** Whether a request that is launching in one pool could start at once in another that is not resting. */
    public boolean fitsElsewhere(StoredRequest stored, ServingPool present, Predicate<Offer> resting) {
        Lane.Key key = keyOf(stored.getRequest(), stored.getFailedPools().keySet());
        var lane = new Lane(
                key,
                ledger.tenant(key.tenant()),
                candidates(key).pools().stream()
                        .filter(pool -> !pool.equals(present)
                                && key.sortedLabels().stream().map(pool::offer).noneMatch(resting))
                        .toList());
        lane.tickets().add(ticket(stored, lane));
        return lane.pools().stream().anyMatch(pool -> Placement.poolHasRoom(lane, search.lines(), pool));
    }

    /** Writes into a status, or a copy of it, what blocks its request now, if that is in line. */
    public void explain(RequestStatus status) {
        Optional.ofNullable(heldBack.get(status.getId()))
                .ifPresent(held -> status.setReason("waiting for " + held.reason()));
        Ticket ticket = tickets.get(status.getId());
        if (ticket != null) {
            status.setBlocker(ticket.lane().blocks().keySet().stream()
                    .findFirst()
                    .map(Limit::asBlocker)
                    .orElse(null));
            status.setReason(ticket.lane().reason());
        }
    }

    /** A request's place at the first limit that it waits at. {@code onSteps} hears how much work the answer was. */
    public int placeInLine(String requestId, IntConsumer onSteps) {
        return new LineOrder(search.lines(), onSteps)
                .of(Stream.ofNullable(tickets.get(requestId)), 1).stream()
                        .findFirst()
                        .map(PlaceInLine::getPlace)
                        .orElse(1);
    }

    /** The places and present reasons of the waiting requests that a question is about. */
    public List<PlaceInLine> line(LineAsked question, IntConsumer onSteps) {
        Predicate<Lane> wanted = lane -> question.getTenant() == null
                || question.getTenant().equals(lane.key().tenant());
        var order = new LineOrder(search.lines(), onSteps);
        if (question.getIds().isEmpty()) {
            onSteps.accept(lanes.size());
            return order.frontOf(lanes.values().stream().filter(wanted), question.getLimit());
        }
        Stream<Ticket> named = question.getIds().stream().map(tickets::get).filter(Objects::nonNull);
        return order.of(named.filter(ticket -> wanted.test(ticket.lane())), question.getLimit());
    }

    /** What the next request at a limit needs of it, or else the smallest that stands aside there. It is 0 if none waits. */
    public long nextNeedAt(Limit limit) {
        return Stream.concat(
                        Stream.ofNullable(search.lines().at(limit).first()),
                        search.lines().asideAt(limit, Long.MAX_VALUE))
                .findFirst()
                .map(lane -> Objects.requireNonNull(lane.blocks().get(limit)).need())
                .orElse(0L);
    }

    /** A provider that the config lacks has no effect, so naming one makes no lane of its own. */
    private Lane.Key keyOf(NodesRequested request, Set<String> failedPools) {
        List<String> labels = request.getLabels();
        String provider = request.getProvider();
        return new Lane.Key(
                request.getTenant(),
                labels.size() == 1 ? labels : labels.stream().sorted().toList(),
                provider != null && ledger.catalog().hasProvider(provider) ? provider : null,
                Set.copyOf(failedPools));
    }

    private Catalog.Candidates candidates(Lane.Key key) {
        return ledger.catalog()
                .candidates(key.sortedLabels(), ledger.tenant(key.tenant()), key.provider(), key.failedPools());
    }

    private static Ticket ticket(StoredRequest stored, Lane lane) {
        RequestStatus status = stored.getStatus();
        return new Ticket(
                status.getId(),
                lane,
                status.getPriority(),
                status.getRelativePriority(),
                stored.getSequence(),
                Math.max(stored.getSequence(), stored.getTurn()));
    }
}
