package dev.podpool.allocator;

import dev.podpool.events.Config;
import dev.podpool.events.Label;
import dev.podpool.events.Node;
import dev.podpool.events.Provider;
import dev.podpool.events.Scope;
import dev.podpool.events.Site;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The config in force, arranged for look-up: who offers which label, and every account. */
final class Catalog {
    private static final int LABELS_NAMED = 50;

    /** The pools that could ever serve a request, best first, or why there are none. */
    record Candidates(List<ServingPool> pools, String whyNone) {}

    final Config config;
    private final Map<String, Account> providers = new LinkedHashMap<>();
    private final Map<String, Account> tenants = new LinkedHashMap<>();
    private final Map<List<String>, ServingPool> pools = new LinkedHashMap<>();
    private final Map<String, List<Offer>> offers = new HashMap<>();
    private final Map<String, Label> labels = new LinkedHashMap<>();

    Catalog(Config config) {
        this.config = config;
        for (Provider provider : config.getProviders()) {
            Map<String, Double> limits = new HashMap<>(provider.getLimits());
            Integer concurrency = provider.getMaxConcurrency();
            if (concurrency != null) {
                limits.put(Amounts.STARTING, concurrency.doubleValue());
            }
            var account = new Account(Scope.PROVIDER, provider.getName(), limits, 1, true);
            providers.put(provider.getName(), account);
            for (var pool : provider.getPools()) {
                pools.put(List.of(provider.getName(), pool.getName()), new ServingPool(provider, account, pool));
            }
        }
        pools.values().stream()
                .sorted(Comparator.comparingInt(pool -> pool.config.getPriority()))
                .forEachOrdered(pool -> pool.offers.forEach((label, offer) ->
                        offers.computeIfAbsent(label, key -> new ArrayList<>()).add(offer)));
        config.getLabels().forEach(label -> labels.put(label.getName(), label));
        for (var tenant : config.getTenants()) {
            tenants.put(
                    tenant.getName(),
                    new Account(Scope.TENANT, tenant.getName(), tenant.getLimits(), tenant.getWeight(), true));
        }
    }

    @Nullable
    ServingPool pool(Site site) {
        return pools.get(List.of(site.getProvider(), site.getPool()));
    }

    @Nullable
    Account provider(Site site) {
        return providers.get(site.getProvider());
    }

    Account tenant(String name) {
        return tenants.computeIfAbsent(name, key -> new Account(Scope.TENANT, name, Map.of(), 1, false));
    }

    /** Forgets a tenant that only requests have named, once it has nothing, so that memory does not grow with names. */
    void forgetIfUnused(Account account) {
        if (!account.configured && account.isUnused()) {
            tenants.remove(account.name);
        }
    }

    Stream<Account> configuredAccounts() {
        return Stream.of(
                        pools.values().stream().map(pool -> pool.account),
                        providers.values().stream(),
                        tenants.values().stream().filter(tenant -> tenant.configured))
                .flatMap(accounts -> accounts);
    }

    /** The offer that a node was made from, or null if that has changed or gone. */
    @Nullable
    Offer offerOf(Node node) {
        ServingPool pool = pool(node.getSite());
        Offer offer = pool == null ? null : pool.offers.get(node.getLabel());
        return offer != null && offer.digest == node.getTemplateDigest() ? offer : null;
    }

    /** Best pool first. */
    List<Offer> offersOf(String label) {
        return offers.getOrDefault(label, List.of());
    }

    Collection<String> listedLabels() {
        return labels.keySet();
    }

    @Nullable
    Label label(String name) {
        return labels.get(name);
    }

    Candidates candidates(Lane.Key key, Account tenant) {
        List<String> wanted = key.sortedLabels();
        for (String label : wanted) {
            if (!offers.containsKey(label)) {
                return new Candidates(List.of(), "no pool offers the label " + label + "; " + knownLabels());
            }
        }
        List<ServingPool> able = new ArrayList<>();
        String whyNone = "";
        for (Offer offer : offersOf(wanted.get(0))) {
            ServingPool pool = offer.pool;
            if (pool.offers.keySet().containsAll(wanted) && !key.failedPools().contains(pool.account.name)) {
                Optional<String> misfit =
                        misfit(pool, pool.limits, wanted).or(() -> misfit(pool, tenant.limits, wanted));
                if (misfit.isEmpty()) {
                    able.add(pool);
                } else if (whyNone.isEmpty()) {
                    whyNone = misfit.get();
                }
            }
        }
        if (able.isEmpty() && whyNone.isEmpty()) {
            whyNone = "no one pool offers all of " + wanted.stream().distinct().collect(Collectors.joining(", "));
        }
        if (able.stream().anyMatch(pool -> pool.provider.getName().equals(key.provider()))) {
            able.removeIf(pool -> !pool.provider.getName().equals(key.provider()));
        }
        return new Candidates(List.copyOf(able), whyNone);
    }

    private static Optional<String> misfit(ServingPool pool, List<Limit> limits, List<String> labels) {
        for (Limit limit : limits) {
            long need = pool.need(limit, labels);
            if (need > limit.max && !limit.isConcurrency()) {
                return Optional.of("it can never fit: %s is %s, and it needs %s"
                        .formatted(limit, Amounts.text(limit.max), Amounts.text(need)));
            }
        }
        return Optional.empty();
    }

    private String knownLabels() {
        if (offers.isEmpty()) {
            return "the config has no labels";
        }
        String named =
                new TreeMap<>(offers).keySet().stream().limit(LABELS_NAMED).collect(Collectors.joining(", "));
        int more = offers.size() - LABELS_NAMED;
        return "there are " + named + (more > 0 ? " and " + more + " more" : "");
    }
}
