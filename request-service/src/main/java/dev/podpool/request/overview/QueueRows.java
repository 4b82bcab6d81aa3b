package dev.podpool.request.overview;

import static java.util.Comparator.comparingInt;

import dev.podpool.door.View;
import dev.podpool.events.LineAsked;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the queue. A status keeps the reason with which its request began to wait, and fair share moves with
 * every pod, so places and reasons come from the allocator. This picks what to ask it about, and takes its answer.
 */
final class QueueRows {
    private static final int MAX_ROWS = 1_000;

    private static final Comparator<RequestStatus> WITHIN_TENANT = comparingInt(RequestStatus::getPriority)
            .thenComparingInt(RequestStatus::getRelativePriority)
            .thenComparing(RequestStatus::getCreatedAt)
            .thenComparing(RequestStatus::getId);

    /** A request, and how many of its tenant's are before it. */
    private record Candidate(RequestStatus status, int turn) {}

    private final int limit;
    private final Map<String, Shortlist<RequestStatus>> waitingByTenant = new HashMap<>();
    private final Shortlist<RequestStatus> launching;
    private boolean anyWaitingLeftOut;

    QueueRows(int wanted) {
        limit = Math.min(wanted, MAX_ROWS);
        launching = new Shortlist<>(WITHIN_TENANT, limit);
    }

    /** Takes each of the caller's requests that wait or launch. */
    void add(RequestStatus status, boolean passesFilter) {
        boolean waiting = status.getState() == RequestState.WAITING;
        if (!passesFilter) {
            anyWaitingLeftOut |= waiting;
        } else if (waiting) {
            waitingByTenant
                    .computeIfAbsent(status.getTenant(), tenant -> new Shortlist<>(WITHIN_TENANT, limit))
                    .add(status);
        } else {
            launching.add(status);
        }
    }

    int total() {
        return launching.total()
                + waitingByTenant.values().stream().mapToInt(Shortlist::total).sum();
    }

    /** The allocator knows no filter, so with one it is asked about the matches that are likely to be first. */
    Optional<LineAsked> question(@Nullable String tenant) {
        if (waitingByTenant.isEmpty() || limit == 0) {
            return Optional.empty();
        }
        List<String> ids = anyWaitingLeftOut
                ? likelyFirst().stream().map(RequestStatus::getId).toList()
                : List.of();
        return Optional.of(LineAsked.newBuilder()
                .setTenant(tenant)
                .setIds(ids)
                .setLimit(limit)
                .build());
    }

    /** Tenants of one priority take turns, much as fair share has them do. */
    private List<RequestStatus> likelyFirst() {
        List<Candidate> candidates = new ArrayList<>();
        for (Shortlist<RequestStatus> ofTenant : waitingByTenant.values()) {
            int turn = 0;
            for (RequestStatus status : ofTenant.first()) {
                candidates.add(new Candidate(status, turn++));
            }
        }
        return candidates.stream()
                .sorted(comparingInt((Candidate next) -> next.status().getPriority())
                        .thenComparingInt(Candidate::turn)
                        .thenComparing(Candidate::status, WITHIN_TENANT))
                .limit(Math.min(2L * limit, MAX_ROWS))
                .map(Candidate::status)
                .toList();
    }

    /** A request that waits at a limit and is not in the answer gets no reason, rather than an old one. */
    List<RequestStatus> rows(List<PlaceInLine> line, View view) {
        Map<String, RequestStatus> rows = new LinkedHashMap<>();
        for (PlaceInLine place : line) {
            view.request(place.getId())
                    .filter(status -> status.getState() == RequestState.WAITING)
                    .ifPresent(status -> rows.put(status.getId(), withReason(status, place.getReason())));
        }
        for (RequestStatus status : likelyFirst()) {
            if (rows.size() < limit) {
                rows.computeIfAbsent(
                        status.getId(), id -> status.getBlocker() == null ? status : withReason(status, ""));
            }
        }
        launching.first().forEach(status -> rows.putIfAbsent(status.getId(), status));
        return rows.values().stream().limit(limit).toList();
    }

    private static RequestStatus withReason(RequestStatus status, String reason) {
        return RequestStatus.newBuilder(status).setReason(reason).build();
    }
}
