package dev.podpool.allocator.queue;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.podpool.allocator.ledger.Limit;
import dev.podpool.events.PlaceInLine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The places of waiting requests. A request's place is its turn at the first limit that it waits at, if nothing else
 * were to arrive or leave. Each limit's line is walked once, and only as far as the question needs.
 *
 * @param onSteps hears how much work each walk was
 */
record LineOrder(LimitLines lines, IntConsumer onSteps) {
    private static final int PLACES_COUNTED = 10_000;

    private record Placed(Ticket ticket, int place) {}

    /** These requests, best place first. */
    List<PlaceInLine> of(Stream<Ticket> tickets, int most) {
        return best(
                tickets.collect(groupingBy(ticket -> firstLimit(ticket.lane()), toSet())).entrySet().stream()
                        .flatMap(at -> find(
                                at.getKey(),
                                at.getValue()::contains,
                                at.getValue().stream(),
                                at.getValue().size())),
                most);
    }

    /** The requests of these lanes that have the best places. */
    List<PlaceInLine> frontOf(Stream<Lane> lanes, int most) {
        return best(
                lanes.collect(groupingBy(LineOrder::firstLimit, toSet())).entrySet().stream()
                        .flatMap(at -> frontAt(at.getKey(), at.getValue(), most)),
                most);
    }

    private Stream<Placed> frontAt(Limit limit, Set<Lane> lanes, int most) {
        int count = Math.min(most, lanes.stream().mapToInt(Lane::size).sum());
        Stream<Ticket> fronts =
                lanes.stream().flatMap(lane -> lane.tickets().stream().limit(count));
        return find(limit, ticket -> lanes.contains(ticket.lane()), fronts, count);
    }

    /** The first {@code count} wanted tickets. Those behind the counted places are taken from {@code candidates}. */
    private Stream<Placed> find(Limit limit, Predicate<Ticket> wanted, Stream<Ticket> candidates, int count) {
        List<Placed> found = new ArrayList<>();
        Set<Ticket> placed = new HashSet<>();
        Iterator<Ticket> line = new TurnForecast(limit, lines.at(limit));
        int place = 1;
        for (; found.size() < count && place < PLACES_COUNTED && line.hasNext(); place++) {
            Ticket ticket = line.next();
            if (wanted.test(ticket)) {
                found.add(new Placed(ticket, place));
                placed.add(ticket);
            }
        }
        onSteps.accept(place);
        if (found.size() < count) {
            // Requests that stand aside are in no line, and come after all that are.
            int last = place;
            candidates
                    .filter(ticket -> !placed.contains(ticket))
                    .limit(count - found.size())
                    .forEach(ticket -> found.add(new Placed(ticket, last)));
        }
        return found.stream();
    }

    private static List<PlaceInLine> best(Stream<Placed> standings, int most) {
        Map<Lane, String> reasons = new HashMap<>();
        return standings
                .sorted(Comparator.comparingInt(Placed::place).thenComparing(Placed::ticket, Ticket.ORDER))
                .limit(most)
                .map(standing -> new PlaceInLine(
                        standing.ticket().id(),
                        standing.place(),
                        reasons.computeIfAbsent(standing.ticket().lane(), Lane::reason)))
                .toList();
    }

    private static Limit firstLimit(Lane lane) {
        return lane.blocks().keySet().iterator().next();
    }
}
