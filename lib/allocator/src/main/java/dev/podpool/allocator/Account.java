package dev.podpool.allocator;

import dev.podpool.events.Capacity;
import dev.podpool.events.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A pool, a provider or a tenant: what it uses, and its limits. */
final class Account {
    final Scope scope;
    final String name;
    final List<Limit> limits = new ArrayList<>();

    /** False for a tenant that only requests have named. */
    final boolean configured;

    int waiting;

    /** A tenant's pods over its weight. The tenant with the lowest is served first. */
    double share;

    private final double weight;
    private final Map<String, Long> used = new HashMap<>();

    Account(Scope scope, String name, Map<String, Double> maxima, double weight, boolean configured) {
        this.scope = scope;
        this.name = name;
        this.weight = weight;
        this.configured = configured;
        new TreeMap<>(maxima).forEach((resource, max) -> limits.add(new Limit(this, resource, Amounts.of(max))));
    }

    void add(String resource, long amount) {
        long total = used.merge(resource, amount, Long::sum);
        if (total < 0) {
            throw new IllegalStateException(this + " gave back more " + resource + " than it had");
        }
        if (resource.equals(Amounts.PODS)) {
            share = total / weight;
        }
    }

    /** The share that it would have with more pods. */
    double shareWith(long pods) {
        return (used.getOrDefault(Amounts.PODS, 0L) + pods * Amounts.ONE) / weight;
    }

    boolean isUnused() {
        return waiting == 0 && share == 0;
    }

    Capacity capacity() {
        Map<String, Double> maxima = new TreeMap<>();
        limits.forEach(limit -> maxima.put(limit.resource, Amounts.inUnits(limit.max)));
        Map<String, Double> inUse = new TreeMap<>(Map.of(Amounts.PODS, 0.0));
        maxima.keySet().forEach(resource -> inUse.put(resource, 0.0));
        used.forEach((resource, amount) -> inUse.put(resource, Amounts.inUnits(amount)));
        return new Capacity(scope, name, maxima, inUse, waiting);
    }

    @Override
    public String toString() {
        return scope.name().toLowerCase(Locale.ROOT) + " " + name;
    }
}
