package dev.podpool.reconciler.namespaces;

import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Driver;
import dev.podpool.events.Provider;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.runtime.ConfigListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs a {@link NamespaceKeeper} for each cluster in which the config declares a selector, and for no other. */
public final class NamespaceSelectors implements ConfigListener {
    private final Clusters clusters;
    private final Counter writes;
    private final Map<String, NamespaceKeeper> keepers = new HashMap<>();

    public NamespaceSelectors(Clusters clusters, MeterRegistry metrics) {
        this.clusters = clusters;
        writes = Counter.builder("podpool.namespaces.writes")
                .description("Namespaces created, and node selectors set or repaired")
                .register(metrics);
        Gauge.builder("podpool.namespaces.failing", this::failing)
                .description("Namespaces whose node selector could not be put in place")
                .register(metrics);
    }

    /** The selectors by namespace on the cluster of these providers. Namespaces made per node are the launcher's. */
    public static Map<String, String> declared(Config config, List<Provider> providers) {
        Map<String, String> selectors = new TreeMap<>(config.getNamespaceNodeSelectors());
        providers.stream()
                .filter(provider -> provider.getDriver() == Driver.OPENSHIFTPODS)
                .flatMap(provider -> provider.getPools().stream())
                .filter(pool -> pool.getNamespaceNodeSelector() != null)
                .forEach(pool -> selectors.put(pool.getName(), pool.getNamespaceNodeSelector()));
        return selectors;
    }

    @Override
    public synchronized void onConfig(ConfigInForce inForce) {
        Map<String, NamespaceKeeper> unwanted = new HashMap<>(keepers);
        Clusters.usedBy(inForce.getConfig()).forEach((context, providers) -> {
            Map<String, String> selectors = declared(inForce.getConfig(), providers);
            if (!selectors.isEmpty()) {
                unwanted.remove(context);
                keepers.computeIfAbsent(context, key -> new NamespaceKeeper(clusters, context, writes))
                        .keep(selectors);
            }
        });
        keepers.keySet().removeAll(unwanted.keySet());
        unwanted.values().forEach(NamespaceKeeper::close);
    }

    private synchronized int failing() {
        return keepers.values().stream().mapToInt(NamespaceKeeper::failing).sum();
    }

    @Override
    public synchronized void close() {
        keepers.values().forEach(NamespaceKeeper::close);
    }
}
