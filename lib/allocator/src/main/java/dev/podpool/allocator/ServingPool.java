package dev.podpool.allocator;

import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Scope;
import dev.podpool.events.Site;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A pool of the config in force. */
final class ServingPool {
    final Provider provider;
    final Pool config;
    final Site site;
    final Account account;
    final Account providerAccount;

    /** Its own limits, then its provider's. */
    final List<Limit> limits;

    final Map<String, Offer> offers = new LinkedHashMap<>();

    ServingPool(Provider provider, Account providerAccount, Pool config) {
        this.provider = provider;
        this.providerAccount = providerAccount;
        this.config = config;
        site = new Site(provider.getName(), config.getName(), provider.getDriver(), provider.getContext());
        account = new Account(Scope.POOL, nameOf(site), config.getLimits(), 1, true);
        limits = Stream.concat(account.limits.stream(), providerAccount.limits.stream())
                .toList();
        config.getTemplates().forEach(template -> offers.put(template.getLabel(), new Offer(this, template)));
    }

    static String nameOf(Site site) {
        return site.getProvider() + "/" + site.getPool();
    }

    Offer offer(String label) {
        return Objects.requireNonNull(offers.get(label), label);
    }

    /** How much of a limit new nodes of these labels take. */
    long need(Limit limit, List<String> labels) {
        long need = 0;
        for (String label : labels) {
            need += offer(label).need(limit.resource);
        }
        // A set larger than max-concurrency starts when nothing else is starting.
        return limit.isConcurrency() ? Math.min(need, Math.max(limit.max, Amounts.ONE)) : need;
    }
}
