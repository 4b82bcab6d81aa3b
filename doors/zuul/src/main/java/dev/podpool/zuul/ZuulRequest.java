package dev.podpool.zuul;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.allocator.InputRules;
import dev.podpool.events.NodesRequested;
import dev.podpool.zuul.ZuulIds.Round;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A request's document in ZooKeeper, at the version that any change of it must replace. */
record ZuulRequest(ObjectNode json, int version) {
    static final String REQUESTED = "requested";
    static final String PENDING = "pending";
    static final String FULFILLED = "fulfilled";
    static final String FAILED = "failed";

    boolean is(String state) {
        return Json.text(json, "state").equals(state);
    }

    List<String> labels() {
        return Json.texts(json, "node_types");
    }

    Set<String> declinedBy() {
        return new LinkedHashSet<>(Json.texts(json, "declined_by"));
    }

    String preferredProvider() {
        return Json.text(json, "provider");
    }

    int relativePriority() {
        return json.path("relative_priority").asInt();
    }

    /** Nodepool stocks its own pools through requests, and would take a node of ours for one of its idle ones. */
    boolean isNodepoolsOwn() {
        return Json.text(json, "requestor").equals("NodePool:min-ready");
    }

    NodesRequested toCommand(Round round, @Nullable String provider, String publicKey) {
        String tenant = Json.text(json, "tenant_name");
        return NodesRequested.newBuilder()
                .setId(round.requestId())
                .setLabels(labels())
                .setTenant(tenant.isBlank() ? "default" : tenant)
                .setPriority(round.key().precedence())
                .setRelativePriority(relativePriority())
                .setProvider(provider)
                .setLeaseSeconds(0)
                .setCredentialKey(publicKey)
                .setRequestor(Json.text(json, "requestor"))
                .setMetadata(metadata())
                .build();
    }

    private Map<String, String> metadata() {
        Map<String, String> metadata = new LinkedHashMap<>();
        note(metadata, "event_id", json.path("event_id"));
        json.path("requestor_data").properties().forEach(fact -> note(metadata, fact.getKey(), fact.getValue()));
        return metadata;
    }

    private static void note(Map<String, String> metadata, String key, JsonNode value) {
        if (value.isValueNode()
                && !value.isNull()
                && key.length() <= InputRules.MAX_METADATA_KEY
                && metadata.size() < InputRules.MAX_METADATA) {
            metadata.putIfAbsent(key, Json.atMost(InputRules.MAX_TEXT, value.asText()));
        }
    }

    ZuulRequest in(String state, Instant now) {
        return new ZuulRequest(json.deepCopy().put("state", state).put("state_time", Json.seconds(now)), version);
    }

    ZuulRequest with(String key, Collection<String> values) {
        return new ZuulRequest(json.deepCopy().set(key, Json.of(values)), version);
    }
}
