package dev.podpool.allocator.ledger;

import dev.podpool.events.Capacity;
import dev.podpool.events.Config;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Scope;
import dev.podpool.events.Tenant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Keeps the accounts equal to the sum of the node records. A node is taken out before it changes and put back after, so
 * usage has no history of its own and cannot drift. Each config gets a new ledger.
 */
public final class Ledger {
    private final Catalog catalog;
    private final Map<String, Account> listedTenants = new LinkedHashMap<>();
    private final Map<String, Account> otherTenants = new HashMap<>();
    private final Set<Account> changed = new LinkedHashSet<>();
    private Consumer<Limit> onFreed = limit -> {};

    public Ledger(Config config) {
        catalog = new Catalog(config);
        for (Tenant tenant : config.getTenants()) {
            listedTenants.put(
                    tenant.getName(),
                    new Account(Scope.TENANT, tenant.getName(), tenant.getLimits(), tenant.getWeight()));
        }
        listedAccounts().forEach(changed::add);
    }

    /** Whether a node is starting or ready, and promised to no request. */
    public static boolean isWarm(Node node) {
        return node.getRequestId() == null
                && (node.getState() == NodeState.LAUNCHING || node.getState() == NodeState.READY);
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Names the one listener that hears of each limit at which a node gives something back. */
    public void onFreed(Consumer<Limit> listener) {
        onFreed = listener;
    }

    public void add(Node node) {
        count(node, 1);
    }

    public void remove(Node node) {
        count(node, -1);
    }

    /** Counts requests that wait for any of these pools. */
    public void countWaiting(Account tenant, List<ServingPool> pools, int requests) {
        Set<Account> accounts = new LinkedHashSet<>(List.of(tenant));
        pools.forEach(pool -> accounts.addAll(pool.accounts()));
        accounts.forEach(account -> account.addWaiting(requests));
        changed.addAll(accounts);
    }

    public Account tenant(String name) {
        Account tenant = listedTenants.get(name);
        if (tenant == null) {
            tenant = otherTenants.computeIfAbsent(name, key -> new Account(Scope.TENANT, name, Map.of(), 1));
            changed.add(tenant);
        }
        return tenant;
    }

    public List<Limit> limits() {
        return listedAccounts().flatMap(account -> account.limits().stream()).toList();
    }

    public List<Capacity> allCapacities() {
        return listedAccounts().map(Account::capacity).toList();
    }

    /** The capacities that changed since the last call. It also forgets idle tenants that the config does not list. */
    public List<Capacity> takeCapacities() {
        List<Capacity> capacities = new ArrayList<>();
        for (Account account : changed) {
            if (account.scope() != Scope.TENANT || listedTenants.containsKey(account.name())) {
                capacities.add(account.capacity());
            } else if (account.isUnused()) {
                otherTenants.remove(account.name());
            }
        }
        changed.clear();
        return capacities;
    }

    private Stream<Account> listedAccounts() {
        return Stream.concat(catalog.accounts(), listedTenants.values().stream());
    }

    private void count(Node node, int sign) {
        if (node.getState() == NodeState.DELETED) {
            return;
        }
        for (Account account : catalog.accountsOf(node.getSite())) {
            count(node, sign, account);
        }
        String tenant = node.getTenant();
        if (tenant != null) {
            count(node, sign, tenant(tenant));
        }
        Offer offer = isWarm(node) ? catalog.offerOf(node) : null;
        if (offer != null) {
            offer.countWarm(node, sign);
        }
    }

    private void count(Node node, int sign, Account account) {
        changed.add(account);
        node.getResources().forEach((resource, units) -> account.add(resource, sign * Amounts.of(units)));
        for (Limit limit : account.limits()) {
            if (limit.count(node, sign) < 0) {
                onFreed.accept(limit);
            }
        }
    }
}
