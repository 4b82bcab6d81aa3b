package dev.podpool.allocator;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the catalog's accounts equal to the sum of the node records. A node is taken out before it changes and put back
 * after, so usage has no history of its own and cannot drift.
 */
final class Ledger {
    final Catalog catalog;

    /** Limits whose waiters deserve another look. The scheduler empties it. */
    final Set<Limit> stirred = new LinkedHashSet<>();

    /** Labels that may have the wrong number of warm nodes. */
    final Set<String> stirredLabels = new LinkedHashSet<>();

    private final Set<Account> changed = new LinkedHashSet<>();

    Ledger(Catalog catalog) {
        this.catalog = catalog;
        catalog.configuredAccounts().forEach(changed::add);
        stirEverything();
    }

    static boolean isIdle(Node node) {
        return node.getRequestId() == null
                && (node.getState() == NodeState.LAUNCHING || node.getState() == NodeState.READY);
    }

    void add(Node node) {
        count(node, 1);
    }

    void remove(Node node) {
        count(node, -1);
        stirredLabels.add(node.getLabel());
    }

    void countWaiting(Lane lane, int change) {
        lane.tenant.waiting += change;
        changed.add(lane.tenant);
        Set<Account> accounts = new LinkedHashSet<>();
        for (ServingPool pool : lane.pools) {
            accounts.add(pool.account);
            accounts.add(pool.providerAccount);
        }
        accounts.forEach(account -> account.waiting += change);
        changed.addAll(accounts);
    }

    void stirEverything() {
        catalog.configuredAccounts().forEach(account -> stirred.addAll(account.limits));
        stirredLabels.addAll(catalog.listedLabels());
    }

    /** The configured accounts that changed since the last call. */
    List<Account> takeChanged() {
        List<Account> accounts = new ArrayList<>(changed);
        changed.clear();
        accounts.forEach(catalog::forgetIfUnused);
        accounts.removeIf(account -> !account.configured);
        return accounts;
    }

    /** Makes sure that a tenant is forgotten again if nothing comes of its request. */
    Account tenant(String name) {
        Account tenant = catalog.tenant(name);
        changed.add(tenant);
        return tenant;
    }

    private void count(Node node, int sign) {
        if (node.getState() == NodeState.DELETED) {
            return;
        }
        ServingPool pool = catalog.pool(node.getSite());
        count(node, sign, pool == null ? null : pool.account);
        count(node, sign, catalog.provider(node.getSite()));
        String tenant = node.getTenant();
        count(node, sign, tenant == null ? null : catalog.tenant(tenant));
        Offer offer = catalog.offerOf(node);
        if (offer != null && isIdle(node)) {
            track(offer.idleLike(node), node, sign);
        }
    }

    private void count(Node node, int sign, @Nullable Account account) {
        if (account == null) {
            return; // It has left the config, and its nodes are draining.
        }
        changed.add(account);
        node.getResources().forEach((resource, units) -> account.add(resource, sign * Amounts.of(units)));
        for (Limit limit : account.limits) {
            long amount = sign * limit.takenBy(node);
            limit.used += amount;
            if (node.getState() == NodeState.DELETING && !node.getStuck()) {
                limit.leaving += amount;
            }
            if (amount != 0 && isIdle(node)) {
                track(limit.idle, node, sign);
            }
            if (amount < 0) {
                stirred.add(limit);
            }
        }
    }

    private static void track(Map<String, Node> nodes, Node node, int sign) {
        if (sign > 0) {
            nodes.put(node.getId(), node);
        } else {
            nodes.remove(node.getId());
        }
    }
}
