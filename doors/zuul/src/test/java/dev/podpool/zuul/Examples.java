package dev.podpool.zuul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.Driver;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.NodeKind;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.Site;
import dev.podpool.zuul.ZuulIds.RequestKey;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Documents and statuses for one request, {@code 200-0000000007}, for a label that one pool offers. */
final class Examples {
    static final Instant NOW = Instant.ofEpochSecond(1_800_000_000);
    static final SealingKey SEALING_KEY = SealingKey.generate();
    static final Credential CREDENTIAL = new Credential("https://api.example:6443", "Q0E=", false, "s3cret");
    static final RequestKey KEY = new RequestKey("200-0000000007", "e1");
    static final String ID = "zuul:200-0000000007:e1:1";
    static final PoolRegistration OURS = pool("ours", 100, "fedora");

    private Examples() {}

    /** With single quotes, for legibility. */
    static ObjectNode json(String text) {
        return ZnodeJson.read(text.replace('\'', '"').getBytes(UTF_8));
    }

    /** A new request as Zuul writes it, with these keys changed. */
    static ZuulRequest request(String changes) {
        ObjectNode json = json("""
                {'state': 'requested', 'state_time': 1.5, 'created_time': 1.5, 'node_types': ['fedora'],
                 'requestor': 'zuul-1', 'provider': null, 'relative_priority': 0, 'event_id': 'ev', 'tenant_name': 'blue',
                 'requestor_data': {'job_name': 'lint', 'pipeline_name': null, 'span_info': {'trace_id': 1}}}""");
        return new ZuulRequest(json.setAll(json("{" + changes + "}")), 3);
    }

    static PoolRegistration pool(String provider, int priority, String... labels) {
        return new PoolRegistration(provider + "-id", provider, "main", Set.of(labels), priority, false);
    }

    static LauncherRoster beside(PoolRegistration... theirs) {
        return new LauncherRoster(List.of(OURS), List.of(), List.of(theirs), Set.of());
    }

    static GrantedNode node(int number) {
        String id = "000000000" + number;
        return GrantedNode.newBuilder()
                .setId(id)
                .setLabel("fedora")
                .setKind(NodeKind.POD)
                .setSite(new Site("ours", "ci", Driver.OPENSHIFTPODS, "prod"))
                .setNamespace("ci")
                .setPod("fedora-" + id)
                .setHost("worker-3")
                .setShellType("sh")
                .setPythonPath("auto")
                .setAttributes(Map.of("executor-zone", "east"))
                .setResources(Map.of("pods", 1.0, "cores", 0.5, "ram", 1000.0))
                .setCredential(new SealedCredential(CREDENTIAL.sealTo(SEALING_KEY.publicKey()), null))
                .build();
    }

    static RequestStatus status(RequestState state, GrantedNode... nodes) {
        return RequestStatus.newBuilder()
                .setId(ID)
                .setRevision(1)
                .setState(state)
                .setLabels(List.of("fedora"))
                .setTenant("blue")
                .setRequestor("zuul-1")
                .setPriority(200)
                .setRelativePriority(0)
                .setCreatedAt(NOW)
                .setUpdatedAt(NOW)
                .setFulfilledAt(nodes.length > 0 ? NOW : null)
                .setNodes(List.of(nodes))
                .build();
    }
}
