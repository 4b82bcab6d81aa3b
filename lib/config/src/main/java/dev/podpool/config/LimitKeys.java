package dev.podpool.config;

import static dev.podpool.config.ResourceType.CORES;
import static dev.podpool.config.ResourceType.PODS;
import static dev.podpool.config.ResourceType.RAM;
import static dev.podpool.config.ResourceType.VOLUMES;
import static dev.podpool.config.ResourceType.VOLUME_GB;

import dev.podpool.config.yaml.YamlSection;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Which {@code max-} key limits what, at each level. Where two keys of one section limit the same, both hold. */
final class LimitKeys {
    private final YamlSection section;
    private final Map<String, Double> limits = new TreeMap<>();

    private LimitKeys(YamlSection section) {
        this.section = section;
    }

    /** What all of a provider's pools may use together. */
    static Map<String, Double> providerTotals(YamlSection provider) {
        return new LimitKeys(provider).key("max-pods", PODS).volumes().finite();
    }

    /** What each pool of a provider may use, unless it has that limit itself. */
    static Map<String, Double> poolDefaults(YamlSection provider) {
        return new LimitKeys(provider).key("max-projects", PODS).compute().named().limits;
    }

    static Map<String, Double> ofPool(YamlSection pool, Map<String, Double> defaults) {
        var limits =
                new LimitKeys(pool).key("max-pods", PODS).compute().volumes().named();
        defaults.forEach(limits.limits::putIfAbsent);
        return limits.finite();
    }

    /** Call last: as in Nodepool, any key that is left names a resource. */
    static Map<String, Double> ofTenant(YamlSection tenant) {
        var limits =
                new LimitKeys(tenant).key("max-pods", PODS).compute().volumes().named();
        tenant.otherKeys().stream()
                .limit(ResourceType.MAX_NAMED)
                .filter(key -> !key.toLowerCase(Locale.ROOT).startsWith("max")
                        && tenant.meantBy(key).isEmpty())
                .toList()
                .forEach(key -> limits.key(key, ResourceType.named(key)));
        return limits.finite();
    }

    /** YAML's {@code .inf} is no limit. It stays until here so that a pool can lift its provider's default with it. */
    private Map<String, Double> finite() {
        limits.values().removeIf(limit -> limit.isInfinite());
        return limits;
    }

    private LimitKeys compute() {
        return key("max-servers", PODS).key("max-cores", CORES).key("max-ram", RAM);
    }

    private LimitKeys volumes() {
        return key("max-volumes", VOLUMES).key("max-volume-gb", VOLUME_GB);
    }

    private LimitKeys named() {
        ResourceType.amounts(section.get("max-resources"), ResourceType::limit)
                .forEach((name, limit) -> limits.merge(name, limit, Math::min));
        return this;
    }

    private LimitKeys key(String key, ResourceType resource) {
        resource.limit(section.get(key)).ifPresent(limit -> limits.merge(resource.name(), limit, Math::min));
        return this;
    }
}
