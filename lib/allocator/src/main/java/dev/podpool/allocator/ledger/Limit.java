package dev.podpool.allocator.ledger;

import dev.podpool.events.Blocker;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Scope;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The most of one resource that one account may use, and how much of it is taken. */
public final class Limit {
    /** The resources that have a key of their own. Others are entries of {@code max-resources}. */
    private static final Set<String> WITH_KEYS = Set.of(Amounts.PODS, "cores", "ram", "volumes", "volume-gb");

    private final Account account;
    private final String resource;
    private final boolean quota;
    private final String key;
    private final String name;
    private final Map<String, Long> warm = new TreeMap<>();
    private final Map<Account, Long> byTenant = new HashMap<>();
    private long max;
    private long used;
    private long leaving;
    private long pinned;

    /** {@code quotaName} is the cluster's name for a quota that was learned, and null for a limit of the config. */
    Limit(Account account, String resource, long max, @Nullable String quotaName) {
        this.account = account;
        this.resource = resource;
        this.max = max;
        quota = quotaName != null;
        if (quota) {
            key = "quota";
            name = "the cluster's quota " + quotaName + " on the " + resource + " of " + account;
        } else {
            key = isConcurrency() ? "max-concurrency" : WITH_KEYS.contains(resource) ? "max-" + resource : resource;
            name = (key.equals(resource) ? "the " + resource + " limit" : key) + " of " + account;
        }
    }

    String resource() {
        return resource;
    }

    public long max() {
        return max;
    }

    /** The room is negative after the limit was lowered below what is in use. */
    public long room() {
        return max - used;
    }

    /** The most room that there can be while the held, stray and stuck nodes stay. */
    public long attainable() {
        return max - pinned;
    }

    /** What a tenant uses of this limit, over its weight. The tenant with the lowest share is served first here. */
    public double shareOf(Account tenant) {
        return shareWith(tenant, 0);
    }

    public double shareWith(Account tenant, long more) {
        return (byTenant.getOrDefault(tenant, 0L) + more) / tenant.weight();
    }

    public boolean hasWarmNodes() {
        return !warm.isEmpty();
    }

    /** What nodes under deletion will give back soon. */
    public long leaving() {
        return leaving;
    }

    /** What each warm node takes of this limit, by node id, oldest first. */
    public Map<String, Long> warmNodes() {
        return Collections.unmodifiableMap(warm);
    }

    public boolean isConcurrency() {
        return resource.equals(Amounts.STARTING);
    }

    public boolean isOfTenant() {
        return account.scope() == Scope.TENANT;
    }

    public Blocker asBlocker() {
        return new Blocker(account.scope(), account.name(), key);
    }

    boolean isQuota() {
        return quota;
    }

    /** A pool or provider with {@code max-pods: 0} is being drained, so its requests wait and do not fail. */
    boolean isDrain() {
        return max == 0 && resource.equals(Amounts.PODS) && !isOfTenant() && !quota;
    }

    void setMax(long amount) {
        max = amount;
    }

    /** Adds a node or takes it out, and returns whether it takes any of this limit. */
    boolean count(Node node, @Nullable Account tenant, int sign) {
        long taken = isConcurrency()
                ? node.getState() == NodeState.LAUNCHING ? Amounts.ONE : 0
                : Amounts.of(node.getResources().getOrDefault(resource, 0.0));
        if (taken == 0) {
            return false;
        }
        used += sign * taken;
        if (Ledger.isPinned(node)) {
            pinned += sign * taken;
        } else if (node.getState() == NodeState.DELETING) {
            leaving += sign * taken;
        }
        if (tenant != null) {
            byTenant.merge(tenant, sign * taken, (old, more) -> old + more == 0 ? null : old + more);
        } else if (Ledger.isWarm(node)) {
            warm.compute(node.getId(), (id, old) -> sign > 0 ? taken : null);
        }
        return true;
    }

    @Override
    public String toString() {
        return name;
    }
}
