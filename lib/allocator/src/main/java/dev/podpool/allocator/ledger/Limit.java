package dev.podpool.allocator.ledger;

import dev.podpool.events.Blocker;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Scope;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The most of one resource that one account may use, and how much of it is taken. */
public final class Limit {
    /** The resources that have a key of their own. Others are entries of {@code max-resources}. */
    private static final Set<String> WITH_KEYS = Set.of(Amounts.PODS, "cores", "ram", "volumes", "volume-gb");

    private final Account account;
    private final String resource;
    private final long max;
    private final Map<String, Long> warm = new LinkedHashMap<>();
    private long used;
    private long leaving;

    Limit(Account account, String resource, long max) {
        this.account = account;
        this.resource = resource;
        this.max = max;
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
        return new Blocker(account.scope(), account.name(), key());
    }

    /** Adds a node or takes it out, and returns the change in use. */
    long count(Node node, int sign) {
        long taken = isConcurrency()
                ? node.getState() == NodeState.LAUNCHING ? Amounts.ONE : 0
                : Amounts.of(node.getResources().getOrDefault(resource, 0.0));
        used += sign * taken;
        if (node.getState() == NodeState.DELETING && !node.getStuck()) {
            leaving += sign * taken;
        }
        if (taken != 0 && Ledger.isWarm(node)) {
            warm.compute(node.getId(), (id, old) -> sign > 0 ? taken : null);
        }
        return sign * taken;
    }

    /** The limit's name as an operator wrote it. */
    private String key() {
        return isConcurrency() ? "max-concurrency" : WITH_KEYS.contains(resource) ? "max-" + resource : resource;
    }

    @Override
    public String toString() {
        return (key().equals(resource) ? "the " + resource + " limit" : key()) + " of " + account;
    }
}
