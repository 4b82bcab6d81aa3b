package dev.podpool.allocator.ledger;

import dev.podpool.events.Capacity;
import dev.podpool.events.LearnedQuota;
import dev.podpool.events.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A pool, a provider or a tenant: what it uses, and its limits. */
public final class Account {
    private final Scope scope;
    private final String name;
    private final double weight;
    private final List<Limit> limits;
    private final Map<String, Long> used = new HashMap<>();
    private long pods;
    private int waiting;

    Account(Scope scope, String name, Map<String, Double> maxima, double weight, Map<String, LearnedQuota> quotas) {
        this.scope = scope;
        this.name = name;
        this.weight = weight;
        List<Limit> all = new ArrayList<>();
        new TreeMap<>(maxima).forEach((resource, max) -> all.add(new Limit(this, resource, Amounts.of(max), null)));
        new TreeMap<>(quotas)
                .forEach((resource, quota) -> all.add(new Limit(this, resource, quota.getMax(), quota.getName())));
        limits = List.copyOf(all);
    }

    public String name() {
        return name;
    }

    public Scope scope() {
        return scope;
    }

    public List<Limit> limits() {
        return limits;
    }

    /** A tenant's pods in all pools, over its weight. */
    public double overallShare() {
        return pods / weight;
    }

    double weight() {
        return weight;
    }

    long used(String resource) {
        return used.getOrDefault(resource, 0L);
    }

    void add(String resource, long amount) {
        long total = used.merge(resource, amount, Long::sum);
        if (total < 0) {
            throw new IllegalStateException(this + " gave back more " + resource + " than it had");
        }
        pods = resource.equals(Amounts.PODS) ? total : pods;
    }

    void addWaiting(int requests) {
        waiting += requests;
    }

    boolean isUnused() {
        return waiting == 0 && pods == 0;
    }

    Capacity capacity() {
        Map<String, Double> maxima = new TreeMap<>();
        limits.stream()
                .filter(limit -> !limit.isQuota())
                .forEach(limit -> maxima.put(limit.resource(), Amounts.inUnits(limit.max())));
        Map<String, Double> inUse = new TreeMap<>(Map.of(Amounts.PODS, 0.0));
        maxima.keySet().forEach(resource -> inUse.put(resource, 0.0));
        used.forEach((resource, amount) -> inUse.put(resource, Amounts.inUnits(amount)));
        return new Capacity(scope, name, maxima, inUse, waiting, Map.of());
    }

    @Override
    public String toString() {
        return scope.name().toLowerCase(Locale.ROOT) + " " + name;
    }
}
