package dev.podpool.allocator;

import dev.podpool.events.Config;
import dev.podpool.events.Label;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Template;
import dev.podpool.events.Tenant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Short ways to write a config. */
public final class SampleConfigs {
    static final Map<String, Double> UNLIMITED = Map.of();

    private SampleConfigs() {}

    public static Map<String, Double> pods(double max) {
        return Map.of("pods", max);
    }

    static Map<String, Double> cores(double amount) {
        return Map.of("cores", amount);
    }

    static Template template(String label, Map<String, Double> resources) {
        return Template.newBuilder()
                .setLabel(label)
                .setPodSpec("{}")
                .setResources(resources)
                .build();
    }

    public static Pool pool(String name, Map<String, Double> limits, String... labels) {
        return poolOf(
                name,
                limits,
                Arrays.stream(labels).map(label -> template(label, Map.of())).toArray(Template[]::new));
    }

    static Pool poolOf(String name, Map<String, Double> limits, Template... templates) {
        return Pool.newBuilder()
                .setName(name)
                .setLimits(limits)
                .setTemplates(List.of(templates))
                .build();
    }

    static Provider provider(String name, Map<String, Double> limits, Pool... pools) {
        return Provider.newBuilder()
                .setName(name)
                .setLimits(limits)
                .setPools(List.of(pools))
                .build();
    }

    /** Takes providers, tenants, labels, and pools, which go into an unlimited provider named k8s. */
    public static Config config(Object... parts) {
        List<Pool> pools = only(Pool.class, parts);
        return Config.newBuilder()
                .setProviders(
                        pools.isEmpty()
                                ? only(Provider.class, parts)
                                : List.of(provider("k8s", UNLIMITED, pools.toArray(Pool[]::new))))
                .setTenants(only(Tenant.class, parts))
                .setLabels(only(Label.class, parts))
                .build();
    }

    static Tenant tenant(String name, double weight, Map<String, Double> limits) {
        return Tenant.newBuilder()
                .setName(name)
                .setWeight(weight)
                .setLimits(limits)
                .build();
    }

    static Label warm(String label, int minReady) {
        return new Label(label, minReady, 0);
    }

    private static <T> List<T> only(Class<T> type, Object[] parts) {
        return Arrays.stream(parts).filter(type::isInstance).map(type::cast).toList();
    }
}
