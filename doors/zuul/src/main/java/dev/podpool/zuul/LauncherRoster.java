package dev.podpool.zuul;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everyone who serves requests from this ZooKeeper, and Nodepool's rules for whose turn it is.
 *
 * @param ours the pools that the bridge serves
 * @param withheld podpool's other pools, whose providers another launcher has not let go of yet
 * @param theirs the pools of other launchers
 * @param departedLabels labels that another launcher offered until a moment ago: it may only be restarting
 */
record LauncherRoster(
        List<PoolRegistration> ours,
        List<PoolRegistration> withheld,
        List<PoolRegistration> theirs,
        Set<String> departedLabels) {
    enum Turn {
        ASK,
        /** Only a withheld provider could serve it. The allocator lists it, and launches nothing. */
        HOLD_BACK,
        LEAVE,
        DECLINE
    }

    /** What to do with a request that the allocator does not have. */
    Turn turnFor(ZuulRequest request) {
        List<PoolRegistration> us = candidates(ours, request);
        List<PoolRegistration> them = candidates(theirs, request);
        if (request.isNodepoolsOwn()) {
            return us.isEmpty() && !them.isEmpty() ? Turn.LEAVE : Turn.DECLINE;
        }
        if (!us.isEmpty()) {
            return yields(request, us, them) ? Turn.LEAVE : Turn.ASK;
        }
        if (them.isEmpty() && withheldFor(request).isPresent()) {
            return Turn.HOLD_BACK;
        }
        if (!them.isEmpty() || awaitsDeparted(request)) {
            return Turn.LEAVE;
        }
        // The allocator is asked even for a label that nobody offers, so that the failure has a reason on record.
        return request.declinedBy().contains(PoolRegistration.PLACEHOLDER.id()) ? Turn.DECLINE : Turn.ASK;
    }

    private static boolean yields(ZuulRequest request, List<PoolRegistration> us, List<PoolRegistration> them) {
        if (hasPreferred(us, request)) {
            return false;
        }
        int best = us.stream().mapToInt(PoolRegistration::priority).min().orElseThrow();
        return hasPreferred(them, request) || them.stream().anyMatch(pool -> !pool.paused() && pool.priority() < best);
    }

    private boolean awaitsDeparted(ZuulRequest request) {
        List<String> labels = request.labels();
        return labels.stream().anyMatch(departedLabels::contains)
                && ours.stream().noneMatch(pool -> pool.labels().containsAll(labels));
    }

    /** The provider to name to the allocator: Zuul's choice, or one that keeps it from choosing a withheld one. */
    @Nullable
    String providerFor(ZuulRequest request) {
        List<PoolRegistration> us = candidates(ours, request);
        if (hasPreferred(us, request)) {
            return request.preferredProvider();
        }
        return candidates(withheld, request).isEmpty()
                ? null
                : us.stream()
                        .min(Comparator.comparing(PoolRegistration::priority))
                        .map(PoolRegistration::provider)
                        .orElse(null);
    }

    Optional<String> withheldFor(ZuulRequest request) {
        return candidates(withheld, request).stream()
                .map(PoolRegistration::provider)
                .findFirst();
    }

    boolean withholds(String provider) {
        return withheld.stream().anyMatch(pool -> pool.provider().equals(provider));
    }

    /** The allocator answers for all pools at once. The request fails if that leaves no launcher to try. */
    ZuulRequest decline(ZuulRequest request, Instant now) {
        Set<String> declined = request.declinedBy();
        declined.add(PoolRegistration.PLACEHOLDER.id());
        ours.forEach(pool -> declined.add(pool.id()));
        boolean last = theirs.stream().allMatch(pool -> declined.contains(pool.id()));
        if (!last && request.is(ZuulRequest.REQUESTED) && declined.equals(request.declinedBy())) {
            return request;
        }
        return request.in(last ? ZuulRequest.FAILED : ZuulRequest.REQUESTED, now)
                .with("declined_by", declined);
    }

    private static List<PoolRegistration> candidates(List<PoolRegistration> pools, ZuulRequest request) {
        List<String> labels = request.labels();
        Set<String> declined = request.declinedBy();
        return pools.stream()
                .filter(pool -> pool.labels().containsAll(labels) && !declined.contains(pool.id()))
                .toList();
    }

    private static boolean hasPreferred(List<PoolRegistration> pools, ZuulRequest request) {
        return pools.stream().anyMatch(pool -> pool.provider().equals(request.preferredProvider()));
    }
}
