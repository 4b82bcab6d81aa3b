package dev.podpool.config;

import static dev.podpool.config.Resource.CORES;
import static dev.podpool.config.Resource.PODS;
import static dev.podpool.config.Resource.RAM;
import static dev.podpool.config.Resource.VOLUMES;
import static dev.podpool.config.Resource.VOLUME_GB;

import dev.podpool.config.yaml.Section;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Which {@code max-} key limits what, at each level. Where two keys of one section limit the same, both hold. */
final class Limits {
    private final Section section;
    private final Map<String, Double> limits = new TreeMap<>();

    private Limits(Section section) {
        this.section = section;
    }

    /** What all of a provider's pools may use together. */
    static Map<String, Double> providerTotals(Section provider) {
        return new Limits(provider).key("max-pods", PODS).volumes().limits;
    }

    /** What each pool of a provider may use, unless it has that limit itself. */
    static Map<String, Double> poolDefaults(Section provider) {
        return new Limits(provider).key("max-projects", PODS).compute().named().limits;
    }

    static Map<String, Double> ofPool(Section pool, Map<String, Double> defaults) {
        var limits = new Limits(pool).key("max-pods", PODS).compute().volumes().named().limits;
        defaults.forEach(limits::putIfAbsent);
        return limits;
    }

    /** Call last: as in Nodepool, any key that is left names a resource. */
    static Map<String, Double> ofTenant(Section tenant) {
        var limits =
                new Limits(tenant).key("max-pods", PODS).compute().volumes().named();
        tenant.otherKeys().stream()
                .limit(Resource.MAX_NAMED)
                .filter(key -> !key.toLowerCase(Locale.ROOT).startsWith("max")
                        && tenant.meantBy(key).isEmpty())
                .toList()
                .forEach(key -> limits.key(key, Resource.named(key)));
        return limits.limits;
    }

    private Limits compute() {
        return key("max-servers", PODS).key("max-cores", CORES).key("max-ram", RAM);
    }

    private Limits volumes() {
        return key("max-volumes", VOLUMES).key("max-volume-gb", VOLUME_GB);
    }

    private Limits named() {
        Resource.amounts(section.get("max-resources"), Resource::limit)
                .forEach((name, limit) -> limits.merge(name, limit, Math::min));
        return this;
    }

    private Limits key(String key, Resource resource) {
        resource.limit(section.get(key)).ifPresent(limit -> limits.merge(resource.name(), limit, Math::min));
        return this;
    }
}
