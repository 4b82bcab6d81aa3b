package dev.podpool.zuul;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What other launchers have in this ZooKeeper, and what that leaves to podpool. */
final class OtherLaunchers {
    /** How long a launcher may be away before the requests that only it can serve are failed. */
    static final Duration GRACE = Duration.ofMinutes(5);

    private final Map<String, PoolRegistration> pools = new TreeMap<>();
    private final Map<String, String> providerOfRecord = new HashMap<>();
    private final Map<String, Integer> recordsOfProvider = new HashMap<>();
    private final Map<String, Instant> departed = new HashMap<>();

    /** Null means that the znode is gone. */
    void notePool(String znode, @Nullable PoolRegistration pool, Instant now) {
        PoolRegistration before = pool == null ? pools.remove(znode) : pools.put(znode, pool);
        noteDeparted(before == null ? Set.of() : before.labels(), now);
    }

    /** Notes labels that were on offer, unless they still are. */
    void noteDeparted(Collection<String> labels, Instant now) {
        labels.forEach(label -> departed.put(label, now));
        pools.values().forEach(pool -> departed.keySet().removeAll(pool.labels()));
    }

    /** Null means that the record is gone. Returns whether a provider has got its first record or lost its last. */
    boolean noteRecord(String znode, @Nullable String provider) {
        String before = provider == null ? providerOfRecord.remove(znode) : providerOfRecord.put(znode, provider);
        boolean first = provider != null && recordsOfProvider.merge(provider, 1, Integer::sum) == 1;
        boolean last =
                before != null && recordsOfProvider.merge(before, -1, (n, step) -> n == 1 ? null : n + step) == null;
        return first || last;
    }

    /** Why the bridge must not serve this provider: two launchers would each fill it to its limit. */
    Optional<String> claimOn(String provider) {
        Optional<String> registered = pools.values().stream()
                .filter(pool -> pool.provider().equals(provider))
                .map(pool -> "another launcher registers it, as " + pool.id())
                .findFirst();
        return registered.or(() -> Optional.ofNullable(recordsOfProvider.get(provider))
                .map(count -> "another launcher still has node records for it"));
    }

    LauncherRoster beside(List<PoolRegistration> configured, Instant now) {
        departed.values().removeIf(since -> !since.plus(GRACE).isAfter(now));
        var withheld = configured.stream().collect(Collectors.partitioningBy(pool -> claimOn(pool.provider())
                .isPresent()));
        return new LauncherRoster(
                withheld.getOrDefault(false, List.of()),
                withheld.getOrDefault(true, List.of()),
                List.copyOf(pools.values()),
                Set.copyOf(departed.keySet()));
    }

    /** The labels that are others' now or were a moment ago. */
    Set<String> labels() {
        Set<String> labels = new TreeSet<>(departed.keySet());
        pools.values().forEach(pool -> labels.addAll(pool.labels()));
        return labels;
    }
}
