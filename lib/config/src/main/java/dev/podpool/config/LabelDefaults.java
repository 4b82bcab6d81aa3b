package dev.podpool.config;

import dev.podpool.config.yaml.Section;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** What a pool gives to the labels that do not say otherwise. */
record LabelDefaults(
        Map<Size, Quantity> requests,
        Map<Size, Quantity> limits,
        Map<String, Double> extraResources,
        Optional<String> storageClass) {

    static LabelDefaults read(Section pool, Optional<String> providerStorageClass) {
        Map<Size, Quantity> requests = new EnumMap<>(Size.class);
        Map<Size, Quantity> limits = new EnumMap<>(Size.class);
        for (Size size : Size.values()) {
            Resource resource = size.resource();
            resource.quantity(pool.get("default-label-" + size.key)).ifPresent(request -> requests.put(size, request));
            resource.quantity(pool.get("default-label-" + size.limitKey())).ifPresent(limit -> limits.put(size, limit));
        }
        return new LabelDefaults(
                requests,
                limits,
                Resource.amounts(pool.get("default-label-extra-resources"), Resource::amount),
                VolumeClaims.storageClass(pool).or(() -> providerStorageClass));
    }
}
