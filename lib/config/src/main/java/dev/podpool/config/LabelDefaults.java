package dev.podpool.config;

import dev.podpool.config.yaml.YamlSection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** What a pool gives to the labels that do not say otherwise. */
record LabelDefaults(
        Map<SizeKey, Quantity> requests,
        Map<SizeKey, Quantity> limits,
        Map<String, Double> extraResources,
        Optional<String> storageClass) {

    static LabelDefaults read(YamlSection pool, Optional<String> providerStorageClass) {
        Map<SizeKey, Quantity> requests = new EnumMap<>(SizeKey.class);
        Map<SizeKey, Quantity> limits = new EnumMap<>(SizeKey.class);
        for (SizeKey size : SizeKey.values()) {
            ResourceType resource = size.resource();
            resource.quantity(pool.get("default-label-" + size.key)).ifPresent(request -> requests.put(size, request));
            resource.quantity(pool.get("default-label-" + size.limitKey())).ifPresent(limit -> limits.put(size, limit));
        }
        // Nodepool documents the first spelling, and reads the second.
        String extraResources = pool.has("default-label-extra_resources")
                ? "default-label-extra_resources"
                : "default-label-extra-resources";
        return new LabelDefaults(
                requests,
                limits,
                ResourceType.amounts(pool.get(extraResources), ResourceType::amount),
                VolumeClaims.storageClass(pool).or(() -> providerStorageClass));
    }
}
