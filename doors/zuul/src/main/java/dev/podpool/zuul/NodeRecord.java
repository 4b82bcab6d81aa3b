package dev.podpool.zuul;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.api.nodepool.NodepoolTerms;
import dev.podpool.client.Credential;
import dev.podpool.client.InputLimits;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.RequestStatus;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** A node's document in ZooKeeper, with its lock. The bridge writes it once; from then on Zuul does. */
record NodeRecord(String name, ObjectNode json, int version, KazooLock lock) {
    /** Zuul writes back only the keys that it read, so an autohold's expiry would be lost if its key were left out. */
    private static final List<String> UNSET = List.of(
            "az",
            "comment",
            "hold_expiration",
            "hold_job",
            "hostname",
            "image_id",
            "private_ipv4",
            "public_ipv4",
            "public_ipv6",
            "region",
            "slot",
            "user_data",
            "username");

    static NodeRecord ready(
            GrantedNode node, RequestStatus status, Credential credential, String launcher, Instant now) {
        String name = ZuulIds.zuulNodeId(node.getId());
        ObjectNode json = ZnodeJson.object()
                .put("state", "ready")
                .put("state_time", ZnodeJson.seconds(now))
                .put("created_time", ZnodeJson.seconds(now))
                .put("provider", node.getSite().getProvider())
                .put("pool", node.getSite().getPool())
                .put("cloud", node.getSite().getContext())
                .put("launcher", launcher)
                .put("allocated_to", ZuulIds.zuulRequestId(status.getId()))
                .put("tenant_name", status.getTenant())
                .put("requestor", status.getRequestor())
                .put(
                        "external_id",
                        NodepoolTerms.serverId(node.getSite().getPool(), node.getNamespace(), node.getPod()))
                .put("interface_ip", node.getPod())
                .put("host_id", node.getHost())
                .put(
                        "connection_type",
                        node.getPod() != null
                                ? "kubectl"
                                : node.getKind().name().toLowerCase(Locale.ROOT))
                .put("python_path", node.getPythonPath())
                .put("shell_type", node.getShellType());
        UNSET.forEach(json::putNull);
        json.putArray("type").add(node.getLabel());
        json.putArray("host_keys");
        json.set("attributes", ZnodeJson.of(node.getAttributes()));
        json.putObject("driver_data").put("request", status.getId());
        ObjectNode resources =
                json.putObject("resources").put("instances", 1).put("cores", 0).put("ram", 0);
        node.getResources()
                .forEach((resource, amount) ->
                        resources.put(NodepoolTerms.resource(resource), new BigDecimal(NodepoolTerms.amount(amount))));
        json.putObject("connection_port")
                .put("host", credential.server())
                .put("ca_crt", credential.certificateAuthority())
                .put("skiptls", credential.skipTls())
                .put("token", credential.token())
                .put("namespace", node.getNamespace())
                .put("pod", node.getPod())
                // Zuul names a kubeconfig's users and contexts by namespace and user, and a job's pods share the first.
                .put("user", "zuul-worker-" + name);
        return new NodeRecord(name, json, 0, new KazooLock(true, null, false));
    }

    String nodeId() {
        return ZuulIds.nodeId(name);
    }

    boolean is(String state) {
        return ZnodeJson.text(json, "state").equals(state);
    }

    /** Whether Zuul is done with the node, or has died. While its request exists, an executor may still come for it. */
    boolean isOver(boolean requestExists) {
        return switch (ZnodeJson.text(json, "state")) {
            case "used", "deleting" -> true;
            case "hold" -> false;
            case "in-use" -> !lock.others();
            default -> !lock.others() && !requestExists;
        };
    }

    /** A job's ordinary end leaves alone a hold that an operator gave to podpool while the job ran. */
    boolean endsHold() {
        return is("deleting")
                || (is("used") && !ZnodeJson.text(json, "hold_job").isEmpty());
    }

    /** The expiry counts from when Zuul wrote the hold. One that is not a number means none, as in Nodepool. */
    NodeHeld toHold(Instant now) {
        int expiry = json.path("hold_expiration").asInt();
        double elapsed =
                Math.max(0, ZnodeJson.seconds(now) - json.path("state_time").asDouble(ZnodeJson.seconds(now)));
        String job = ZnodeJson.text(json, "hold_job");
        return new NodeHeld(
                nodeId(),
                job.isBlank() ? "zuul" : InputLimits.cut(job, InputLimits.MAX_NAME),
                InputLimits.cut(ZnodeJson.text(json, "comment"), InputLimits.MAX_TEXT),
                expiry > 0 ? (int) Math.max(1, Math.ceil(expiry - elapsed)) : 0,
                null,
                null);
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "node record " + name;
    }
}
