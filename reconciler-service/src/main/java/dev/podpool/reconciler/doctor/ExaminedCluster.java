package dev.podpool.reconciler.doctor;

import dev.podpool.events.Config;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Template;
import dev.podpool.formats.PoolNames;
import dev.podpool.kubernetes.Clusters;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A cluster under examination, which has answered at least once.
 *
 * @param providers those of the config that use this context
 */
public record ExaminedCluster(Config config, String context, List<Provider> providers, KubernetesClient client) {
    public String subject() {
        return Clusters.describe(context);
    }

    void forEachPool(BiConsumer<Provider, Pool> action) {
        providers.forEach(provider -> provider.getPools().forEach(pool -> action.accept(provider, pool)));
    }

    static String subject(Provider provider, Pool pool) {
        return "pool " + PoolNames.of(provider.getName(), pool.getName());
    }

    static String subject(Provider provider, Pool pool, Template template) {
        return "label " + template.getLabel() + " in " + PoolNames.of(provider.getName(), pool.getName());
    }
}
