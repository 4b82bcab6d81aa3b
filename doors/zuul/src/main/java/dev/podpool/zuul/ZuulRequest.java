package dev.podpool.zuul;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.client.InputLimits;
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

    /** The metadata key that marks a request as held back. */
    static final String WITHHELD_PROVIDER = "withheld_provider";

    boolean is(String state) {
        return ZnodeJson.text(json, "state").equals(state);
    }

    List<String> labels() {
        return ZnodeJson.texts(json, "node_types");
    }

    Set<String> declinedBy() {
        return new LinkedHashSet<>(ZnodeJson.texts(json, "declined_by"));
    }

    String preferredProvider() {
        return ZnodeJson.text(json, "provider");
    }

    int relativePriority() {
        return json.path("relative_priority").asInt();
    }

    /** Nodepool stocks its own pools through requests, and would take a node of ours for one of its idle ones. */
    boolean isNodepoolsOwn() {
        return ZnodeJson.text(json, "requestor").equals("NodePool:min-ready");
    }

    NodesRequested toCommand(Round round, @Nullable String provider, String publicKey) {
        String tenant = ZnodeJson.text(json, "tenant_name");
        return NodesRequested.newBuilder()
                .setId(round.requestId())
                .setLabels(labels())
                .setTenant(tenant.isBlank() ? "default" : tenant)
                .setPriority(round.key().precedence())
                .setRelativePriority(relativePriority())
                .setProvider(provider)
                .setLeaseSeconds(0)
                .setCredentialKey(publicKey)
                .setRequestor(ZnodeJson.text(json, "requestor"))
                .setMetadata(metadata())
                .build();
    }

    /** A command that only shows the request as waiting. */
    NodesRequested toHeldBack(Round round, String provider, String publicKey) {
        NodesRequested command = toCommand(round, null, publicKey);
        command.setHeldBack("provider " + provider + ", which is withheld from Zuul while another launcher has it");
        command.setMetadata(Map.of(
                WITHHELD_PROVIDER, provider, "event_id", command.getMetadata().getOrDefault("event_id", "")));
        return command;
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
                && key.length() <= InputLimits.MAX_METADATA_KEY
                && metadata.size() < InputLimits.MAX_METADATA) {
            metadata.putIfAbsent(key, InputLimits.cut(value.asText(), InputLimits.MAX_TEXT));
        }
    }

    ZuulRequest in(String state, Instant now) {
        return new ZuulRequest(json.deepCopy().put("state", state).put("state_time", ZnodeJson.seconds(now)), version);
    }

    ZuulRequest with(String key, Collection<String> values) {
        return new ZuulRequest(json.deepCopy().set(key, ZnodeJson.of(values)), version);
    }
}
