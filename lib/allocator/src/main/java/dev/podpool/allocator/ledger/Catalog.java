package dev.podpool.allocator.ledger;

import dev.podpool.events.Config;
import dev.podpool.events.Label;
import dev.podpool.events.Node;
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
    private final Map<String, Label> labels = new LinkedHashMap<>();
    private final String knownLabels;

    Catalog(Config config) {
        this.config = config;
        for (Provider provider : config.getProviders()) {
            Map<String, Double> limits = new HashMap<>(provider.getLimits());
            Integer concurrency = provider.getMaxConcurrency();
            if (concurrency != null) {
                limits.put(Amounts.STARTING, concurrency.doubleValue());
            }
            var account = new Account(Scope.PROVIDER, provider.getName(), limits, 1);
            providers.put(provider.getName(), account);
            Map<String, ServingPool> byName = new LinkedHashMap<>();
            provider.getPools().forEach(pool -> byName.put(pool.getName(), new ServingPool(provider, account, pool)));
            pools.put(provider.getName(), byName);
        }
        pools().sorted(Comparator.comparingInt(pool -> pool.config().getPriority()))
                .forEachOrdered(pool -> pool.offers()
                        .forEach((label, offer) -> offers.computeIfAbsent(label, key -> new ArrayList<>())
                                .add(offer)));
        offers.replaceAll((label, list) -> List.copyOf(list));
        config.getLabels().forEach(label -> labels.put(label.getName(), label));
        String named = offers.keySet().stream().sorted().limit(LABELS_NAMED).collect(Collectors.joining(", "));
        int more = offers.size() - LABELS_NAMED;
        knownLabels = offers.isEmpty()
                ? "the config has no labels"
                : "there are " + named + (more > 0 ? " and " + more + " more" : "");
    }

    public Config config() {
        return config;
    }

    public boolean hasProvider(String name) {
        return providers.containsKey(name);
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
            if (!offers.containsKey(label)) {
                return new Candidates(List.of(), "no pool offers the label " + label + "; " + knownLabels);
            }
        }
        List<ServingPool> able = new ArrayList<>();
        String whyNone = "";
        for (Offer offer : offersOf(wanted.get(0))) {
            ServingPool pool = offer.pool();
            if (pool.offers().keySet().containsAll(wanted) && !failedPools.contains(pool.name())) {
                Optional<String> misfit =
                        misfit(pool, pool.limits(), wanted).or(() -> misfit(pool, tenant.limits(), wanted));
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

    Stream<Account> accounts() {
        return Stream.concat(pools().map(pool -> pool.accounts().get(0)), providers.values().stream());
    }

    private Stream<ServingPool> pools() {
        return pools.values().stream().flatMap(byName -> byName.values().stream());
    }

    private @Nullable ServingPool pool(Site site) {
        return pools.getOrDefault(site.getProvider(), Map.of()).get(site.getPool());
    }

    private static Optional<String> misfit(ServingPool pool, List<Limit> limits, List<String> labels) {
        for (Limit limit : limits) {
            long need = pool.need(limit, labels);
            if (need > limit.max() && !limit.isConcurrency()) {
                return Optional.of("it can never fit: %s is %s, and it needs %s"
                        .formatted(limit, Amounts.text(limit.max()), Amounts.text(need)));
            }
        }
        return Optional.empty();
    }
}
