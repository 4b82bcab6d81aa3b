package dev.podpool.allocator.ledger;

import dev.podpool.events.Pool;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.Provider;
import dev.podpool.events.Scope;
import dev.podpool.events.Site;
import dev.podpool.formats.PoolNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** A pool of the config in force. */
public final class ServingPool {
    private final Provider provider;
    private final Pool config;
    private final Site site;
    private final List<Account> accounts;
    private final List<Limit> limits;
    private final Map<String, Offer> offers = new LinkedHashMap<>();

    ServingPool(Provider provider, Account providerAccount, Pool config, Function<String, PoolMemory> memory) {
        this.provider = provider;
        this.config = config;
        site = new Site(provider.getName(), config.getName(), provider.getDriver(), provider.getContext());
        PoolMemory learned = memory.apply(nameOf(site));
        accounts = List.of(
                new Account(Scope.POOL, nameOf(site), config.getLimits(), 1, learned.getQuotas()), providerAccount);
        limits = accounts.stream().flatMap(account -> account.limits().stream()).toList();
        config.getTemplates()
                .forEach(template -> offers.put(
                        template.getLabel(),
                        new Offer(this, template, learned.getSizes().get(template.getLabel()))));
    }

    public static String nameOf(Site site) {
        return PoolNames.of(site.getProvider(), site.getPool());
    }

    public String name() {
        return accounts.get(0).name();
    }

    public Provider provider() {
        return provider;
    }

    public Pool config() {
        return config;
    }

    public Site site() {
        return site;
    }

    /** The pool's own limits, then its provider's. */
    public List<Limit> limits() {
        return limits;
    }

    public long used(String resource) {
        return accounts.get(0).used(resource);
    }

    public Offer offer(String label) {
        return Objects.requireNonNull(offers.get(label), label);
    }

    /** How much of a limit new nodes of these labels take. */
    public long need(Limit limit, List<String> labels) {
        long need = 0;
        for (String label : labels) {
            need += offer(label).need(limit);
        }
        // A set larger than max-concurrency starts when nothing else is starting.
        return limit.isConcurrency() ? Math.min(need, Math.max(limit.max(), Amounts.ONE)) : need;
    }

    /** The pool's own account, then its provider's. */
    List<Account> accounts() {
        return accounts;
    }

    Map<String, Offer> offers() {
        return offers;
    }
}
