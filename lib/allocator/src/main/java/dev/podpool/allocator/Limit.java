package dev.podpool.allocator;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The most of one resource that one account may use, and the lanes that wait for it. */
final class Limit {
    /** The resources that have a key of their own. Others are entries of {@code max-resources}. */
    private static final Set<String> WITH_KEYS = Set.of(Amounts.PODS, "cores", "ram", "volumes", "volume-gb");

    final Account account;
    final String resource;
    final long max;
    final Waiters waiters = new Waiters();

    /** The warm nodes that use some of it, by id, oldest first. */
    final Map<String, Node> idle = new LinkedHashMap<>();

    /** The best lane that has waited its turn here and now waits at another limit. */
    @Nullable
    Lane keptFor;

    /** What that lane needs here. Were others to take it, the lane could go back and forth between limits for ever. */
    long kept;

    long used;

    /** The part of {@link #used} that nodes under deletion will give back soon. */
    long leaving;

    Limit(Account account, String resource, long max) {
        this.account = account;
        this.resource = resource;
        this.max = max;
    }

    /** Negative after the limit was lowered below what is in use. */
    long room() {
        return max - used;
    }

    boolean isConcurrency() {
        return resource.equals(Amounts.STARTING);
    }

    /** How much of this limit a node takes in its present state. */
    long takenBy(Node node) {
        if (isConcurrency()) {
            return node.getState() == NodeState.LAUNCHING ? Amounts.ONE : 0;
        }
        return Amounts.of(node.getResources().getOrDefault(resource, 0.0));
    }

    /** Its name as an operator wrote it. */
    String key() {
        return isConcurrency() ? "max-concurrency" : WITH_KEYS.contains(resource) ? "max-" + resource : resource;
    }

    @Override
    public String toString() {
        return (key().equals(resource) ? "the " + resource + " limit" : key()) + " of " + account;
    }
}
