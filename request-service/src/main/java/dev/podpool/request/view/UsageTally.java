package dev.podpool.request.view;

import dev.podpool.api.TenantUsage;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sums, by tenant, the part of each node's life that lies in a period. */
public final class UsageTally {
    private static final double MILLIS_PER_HOUR = Duration.ofHours(1).toMillis();

    private final Instant since;
    private final Instant until;
    private final Map<String, Node> alive = new HashMap<>();
    private final Map<String, TenantUsage> byTenant = new TreeMap<>();

    /** @param alive the nodes that existed before the history was read, so that none falls between the two */
    public UsageTally(Instant since, Instant until, Collection<Node> alive) {
        this.since = since;
        this.until = until;
        alive.forEach(node -> this.alive.put(node.getId(), node));
    }

    /** Takes each record of a node in the history, from the start of the period on. */
    public void add(Node node) {
        if (node.getState() == NodeState.DELETED) {
            alive.remove(node.getId());
            charge(node, node.getStateSince());
        }
    }

    public List<TenantUsage> finish() {
        alive.values().forEach(node -> charge(node, until));
        alive.clear();
        return List.copyOf(byTenant.values());
    }

    private void charge(Node node, Instant gone) {
        String tenant = node.getTenant();
        Instant assigned = node.getAssignedAt();
        if (tenant == null || assigned == null) {
            return;
        }
        Instant from = Collections.max(List.of(since, assigned));
        Instant to = Collections.min(List.of(until, gone));
        if (to.isAfter(from)) {
            double hours = Duration.between(from, to).toMillis() / MILLIS_PER_HOUR;
            double cores = node.getResources().getOrDefault("cores", 0.0);
            byTenant.merge(tenant, new TenantUsage(tenant, 1, hours, hours * cores), UsageTally::sum);
        }
    }

    private static TenantUsage sum(TenantUsage a, TenantUsage b) {
        return new TenantUsage(
                a.tenant(), a.nodes() + b.nodes(), a.nodeHours() + b.nodeHours(), a.coreHours() + b.coreHours());
    }
}
