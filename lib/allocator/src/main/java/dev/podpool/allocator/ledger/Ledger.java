package dev.podpool.allocator.ledger;

import dev.podpool.client.Configs;
import dev.podpool.events.Capacity;
import dev.podpool.events.Config;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.Scope;
import dev.podpool.events.Tenant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the accounts equal to the sum of the node records. A node is taken out before it changes and put back after, so
 * usage has no history of its own and cannot drift. Each config gets a new ledger.
 */
public final class Ledger {
    /** Hears of every change to a limit. */
    public interface Listener {
        /** A node of this tenant, or of none, has taken some of a limit or given it back. */
        void useChanged(Limit limit, @Nullable Account tenant);

        void attainableChanged(Limit limit);
    }

    private final Catalog catalog;
    private final Map<String, Account> listedTenants = new LinkedHashMap<>();
    private final Map<String, Account> otherTenants = new HashMap<>();
    private final Set<Account> changed = new LinkedHashSet<>();
    private final Tenant otherTenant;
    private @Nullable Listener listener;

    /** {@code memory} gives what is known of a pool's quotas and of the real sizes of its nodes. */
    public Ledger(Config config, Function<String, PoolMemory> memory) {
        catalog = new Catalog(config, memory);
        otherTenant = Configs.tenant(config, Configs.OTHER_TENANTS);
        for (Tenant tenant : config.getTenants()) {
            if (!tenant.getName().equals(Configs.OTHER_TENANTS)) {
                listedTenants.put(tenant.getName(), account(tenant.getName(), tenant));
            }
        }
        listedAccounts().forEach(changed::add);
    }

    private static Account account(String name, Tenant tenant) {
        return new Account(Scope.TENANT, name, tenant.getLimits(), tenant.getWeight(), Map.of());
    }

    /** Whether a node keeps its room however many jobs end. */
    static boolean isPinned(Node node) {
        return node.getState() == NodeState.HELD
                || node.getState() == NodeState.STRAY
                || (node.getState() == NodeState.DELETING && node.getStuck());
    }

    /** Whether a node is starting or ready, and promised to no request. */
    public static boolean isWarm(Node node) {
        return node.getRequestId() == null
                && (node.getState() == NodeState.LAUNCHING || node.getState() == NodeState.READY);
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Names the one listener. */
    public void listen(Listener only) {
        listener = only;
    }

    /** Gives a learned quota a new value. */
    public void setMax(Limit quota, long max) {
        quota.setMax(max);
        if (listener != null) {
            listener.attainableChanged(quota);
        }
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
            tenant = otherTenants.computeIfAbsent(name, key -> account(name, otherTenant));
            changed.add(tenant);
        }
        return tenant;
    }

    /** Has a pool's capacity published again. */
    public void markChanged(String pool) {
        catalog.pool(pool).ifPresent(found -> changed.add(found.accounts().get(0)));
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
        String tenantName = node.getTenant();
        Account tenant = tenantName == null ? null : tenant(tenantName);
        if (tenant != null) {
            count(node, tenant, sign, tenant);
        }
        for (Account account : catalog.accountsOf(node.getSite())) {
            count(node, tenant, sign, account);
        }
        Offer offer = catalog.offerOf(node);
        if (offer != null) {
            offer.count(node, sign);
        }
    }

    private void count(Node node, @Nullable Account tenant, int sign, Account account) {
        changed.add(account);
        node.getResources().forEach((resource, units) -> account.add(resource, sign * Amounts.of(units)));
        for (Limit limit : account.limits()) {
            if (limit.count(node, tenant, sign) && listener != null) {
                listener.useChanged(limit, tenant);
                if (isPinned(node)) {
                    listener.attainableChanged(limit);
                }
            }
        }
    }
}
