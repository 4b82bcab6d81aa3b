package dev.podpool.zuul;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Config;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Template;
import dev.podpool.formats.PoolNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pool as launchers announce it to each other and to Zuul's labels page. */
record PoolRegistration(
        String id, String provider, @Nullable String pool, Set<String> labels, int priority, boolean paused) {
    /**
     * Nodepool fails a request once every registered pool has declined it, and a pool's registration ends with its
     * session. This one offers nothing and outlives the bridge, so that requests wait while podpool restarts.
     */
    static final PoolRegistration PLACEHOLDER = new PoolRegistration("podpool", "podpool", null, Set.of(), 100, true);

    static List<PoolRegistration> of(Config config, String launcher) {
        List<PoolRegistration> pools = new ArrayList<>();
        for (Provider provider : config.getProviders()) {
            for (Pool pool : provider.getPools()) {
                String id = launcher + ":" + PoolNames.of(provider.getName(), pool.getName());
                Set<String> labels =
                        pool.getTemplates().stream().map(Template::getLabel).collect(Collectors.toSet());
                boolean paused = Integer.valueOf(0).equals(provider.getMaxConcurrency());
                pools.add(new PoolRegistration(
                        id, provider.getName(), pool.getName(), labels, pool.getPriority(), paused));
            }
        }
        return pools;
    }

    static PoolRegistration read(JsonNode json) {
        return new PoolRegistration(
                ZnodeJson.text(json, "id"),
                ZnodeJson.text(json, "provider_name"),
                json.path("name").textValue(),
                Set.copyOf(ZnodeJson.texts(json, "supported_labels")),
                json.path("priority").asInt(100),
                json.path("paused").asBoolean());
    }

    ObjectNode toJson() {
        return ZnodeJson.object()
                .put("kind", "pool")
                .put("state", "running")
                .put("hostname", "podpool")
                .put("model_api", 0)
                .putNull("version")
                .put("id", id)
                .put("provider_name", provider)
                .put("name", pool)
                .put("priority", priority)
                .put("paused", paused)
                .set("supported_labels", ZnodeJson.of(new TreeSet<>(labels)));
    }
}
