package dev.podpool.allocator.ledger;

import dev.podpool.events.Config;
import dev.podpool.events.Label;
import dev.podpool.events.Node;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.Provider;
import dev.podpool.events.Scope;
import dev.podpool.events.Site;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The config in force, arranged to look up which pool offers which label. */
public final class Catalog {
    private static final int LABELS_NAMED = 50;
    private static final Label UNLISTED = Label.newBuilder().setName("").build();

    /** The pools that could ever serve a request, best first, or why there are none. */
    public record Candidates(List<ServingPool> pools, String whyNone) {}

    private final Config config;
    private final Map<String, Account> providers = new LinkedHashMap<>();
    private final Map<String, Map<String, ServingPool>> pools = new LinkedHashMap<>();
    private final Map<String, List<Offer>> offers = new HashMap<>();
    private final List<String> sortedLabels;
    private final Map<String, Label> labels = new LinkedHashMap<>();
    private final Map<String, ServingPool> poolsByName = new HashMap<>();
    private final boolean tenantsLimitSize;

    Catalog(Config config, Function<String, PoolMemory> memory) {
        this.config = config;
        for (Provider provider : config.getProviders()) {
            Map<String, Double> limits = new HashMap<>(provider.getLimits());
            Integer concurrency = provider.getMaxConcurrency();
            if (concurrency != null) {
                limits.put(Amounts.STARTING, concurrency.doubleValue());
            }
            var account = new Account(Scope.PROVIDER, provider.getName(), limits, 1, Map.of());
            providers.put(provider.getName(), account);
            Map<String, ServingPool> byName = new LinkedHashMap<>();
            provider.getPools()
                    .forEach(pool -> byName.put(pool.getName(), new ServingPool(provider, account, pool, memory)));
            pools.put(provider.getName(), byName);
        }
        pools().sorted(Comparator.comparingInt(pool -> pool.config().getPriority()))
                .forEachOrdered(pool -> pool.offers()
                        .forEach((label, offer) -> offers.computeIfAbsent(label, key -> new ArrayList<>())
                                .add(offer)));
        offers.replaceAll((label, list) -> List.copyOf(list));
        config.getLabels().forEach(label -> labels.put(label.getName(), label));
        sortedLabels = offers.keySet().stream().sorted().toList();
        pools().forEach(pool -> poolsByName.put(pool.name(), pool));
        tenantsLimitSize = config.getTenants().stream()
                .flatMap(tenant -> tenant.getLimits().keySet().stream())
                .anyMatch(resource -> !resource.equals(Amounts.PODS));
    }

    public Config config() {
        return config;
    }

    public boolean hasProvider(String name) {
        return providers.containsKey(name);
    }

    /** Whether any limit on this pool's nodes depends on how large they are. */
    public boolean limitsSize(ServingPool pool) {
        return tenantsLimitSize
                || pool.limits().stream()
                        .anyMatch(limit ->
                                !limit.isConcurrency() && !limit.resource().equals(Amounts.PODS));
    }

    /** The limit that stands for a learned quota, or null if this catalog was made without it. */
    public @Nullable Limit quota(String pool, String resource) {
        return pool(pool).stream()
                .flatMap(found -> found.limits().stream())
                .filter(limit -> limit.isQuota() && limit.resource().equals(resource))
                .findFirst()
                .orElse(null);
    }

    /** The offer that a node was made from, or null if that has changed or gone. */
    public @Nullable Offer offerOf(Node node) {
        ServingPool pool = pool(node.getSite());
        Offer offer = pool == null ? null : pool.offers().get(node.getLabel());
        return offer != null && offer.digest() == node.getTemplateDigest() ? offer : null;
    }

    /** The offers of a label, best pool first. */
    public List<Offer> offersOf(String label) {
        return offers.getOrDefault(label, List.of());
    }

    /** A label's settings for warm nodes. One that the config does not list has none. */
    public Label label(String name) {
        return labels.getOrDefault(name, UNLISTED);
    }

    public Candidates candidates(
            List<String> wanted, Account tenant, @Nullable String provider, Set<String> failedPools) {
        for (String label : wanted) {
            if (offersOf(label).stream().noneMatch(offer -> offer.isOpenTo(tenant.name()))) {
                String why = offers.containsKey(label)
                        ? "the label " + label + " is not open to tenant " + tenant.name()
                        : "no pool offers the label " + label;
                return new Candidates(List.of(), why + "; " + labelsOpenTo(tenant));
            }
        }
        List<ServingPool> able = new ArrayList<>();
        List<ServingPool> drained = new ArrayList<>();
        String whyNone = "";
        for (Offer offer : offersOf(wanted.get(0))) {
            ServingPool pool = offer.pool();
            if (!failedPools.contains(pool.name())
                    && wanted.stream()
                            .map(pool.offers()::get)
                            .allMatch(each -> each != null && each.isOpenTo(tenant.name()))) {
                Optional<String> misfit =
                        misfit(pool, pool.limits(), wanted).or(() -> misfit(pool, tenant.limits(), wanted));
                if (misfit.isEmpty()) {
                    (pool.limits().stream().anyMatch(Limit::isDrain) ? drained : able).add(pool);
                } else if (whyNone.isEmpty()) {
                    whyNone = misfit.get();
                }
            }
        }
        // A request whose launch has failed does not wait for a drain to end, which may be never.
        if (able.isEmpty() && failedPools.isEmpty()) {
            able = drained;
        }
        if (able.isEmpty() && whyNone.isEmpty()) {
            whyNone = "no one pool offers all of " + wanted.stream().distinct().collect(Collectors.joining(", "));
        }
        if (provider != null
                && able.stream().anyMatch(pool -> pool.provider().getName().equals(provider))) {
            able.removeIf(pool -> !pool.provider().getName().equals(provider));
        }
        return new Candidates(List.copyOf(able), whyNone);
    }

    /** The accounts of a site's pool and provider, as far as the config still has them. */
    List<Account> accountsOf(Site site) {
        ServingPool pool = pool(site);
        return pool != null
                ? pool.accounts()
                : Stream.ofNullable(providers.get(site.getProvider())).toList();
    }

    Optional<ServingPool> pool(String name) {
        return Optional.ofNullable(poolsByName.get(name));
    }

    Stream<Account> accounts() {
        return Stream.concat(pools().map(pool -> pool.accounts().get(0)), providers.values().stream());
    }

    private Stream<ServingPool> pools() {
        return pools.values().stream().flatMap(byName -> byName.values().stream());
    }

    private @Nullable ServingPool pool(Site site) {
        return pools.getOrDefault(site.getProvider(), Map.of()).get(site.getPool());
    }

    private String labelsOpenTo(Account tenant) {
        List<String> open = sortedLabels.stream()
                .filter(label -> offersOf(label).stream().anyMatch(offer -> offer.isOpenTo(tenant.name())))
                .limit(LABELS_NAMED + 1)
                .toList();
        if (open.isEmpty()) {
            return offers.isEmpty() ? "the config has no labels" : "no label is open to it";
        }
        return "there are "
                + (open.size() > LABELS_NAMED
                        ? String.join(", ", open.subList(0, LABELS_NAMED)) + " and more"
                        : String.join(", ", open));
    }

    private static Optional<String> misfit(ServingPool pool, List<Limit> limits, List<String> labels) {
        for (Limit limit : limits) {
            long need = pool.need(limit, labels);
            if (need > limit.max() && !limit.isConcurrency() && !limit.isQuota() && !limit.isDrain()) {
                return Optional.of("it can never fit: %s is %s, and it needs %s"
                        .formatted(limit, Amounts.text(limit.max()), Amounts.text(need)));
            }
        }
        return Optional.empty();
    }
}
