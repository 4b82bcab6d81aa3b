package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.Site;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Installation;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A request service on a real broker, with a launcher that needs no cluster and reports what a test wants. */
final class PageSite implements AutoCloseable {
    final Replicas replicas = new Replicas();
    final Http admin;
    final Http blue;
    final Http red;

    /** The nodes whose deletion does not finish. */
    final Set<String> stuck = ConcurrentHashMap.newKeySet();

    private final Map<String, String> settings;
    private final Producer<String, SpecificRecord> reports;
    private final Follower orders;

    PageSite(Map<String, String> more) {
        settings = new HashMap<>(more);
        settings.put("PODPOOL_HTTP_PORT", String.valueOf(EmbeddedBroker.freePort()));
        admin = replicas.add(settings);
        blue = admin.as(Doors.BLUE);
        red = admin.as(Doors.RED);
        reports = replicas.kafka().producer();
        orders = Follower.fromStart(replicas.kafka(), (topic, key, event) -> obey((Node) event), Topic.NODES);
    }

    /** One pool, east/ci, whose label fedora takes two cores. {@code limits} are keys of the pool. */
    void configure(String limits, String topLevel) {
        replicas.configure(topLevel + """

                providers:
                  - {name: east, driver: openshiftpods, context: none,
                     pools: [{name: ci, %s, labels: [{name: fedora, image: none, cpu: 2}]}]}
                """.formatted(limits));
    }

    /** Asks for one node, and does not wait for it. */
    static void ask(Http http, String id) {
        http.post("/v1/requests", "{'id': '%s', 'labels': ['fedora']}".formatted(id))
                .json();
    }

    /** Returns the id of the node. */
    static String run(Http http, String id) {
        return http.fulfilled("{'id': '%s', 'labels': ['fedora']}".formatted(id))
                .at("/nodes/0/id")
                .asText();
    }

    private void obey(Node node) {
        if (node.getState() == NodeState.LAUNCHING && node.getLabel().equals("broken")) {
            report(node.getId(), NodePhase.HOPELESS, "its image does not exist");
        } else if (node.getState() == NodeState.LAUNCHING) {
            report(node.getId(), NodePhase.READY, "");
        } else if (node.getState() == NodeState.DELETING && !node.getStuck()) {
            report(
                    node.getId(),
                    stuck.contains(node.getId()) ? NodePhase.STUCK : NodePhase.GONE,
                    "a finalizer keeps its pod");
        }
    }

    void report(String node, NodePhase phase, String reason) {
        var seen = NodeStatus.newBuilder()
                .setNodeId(node)
                .setAttempt(1)
                .setPhase(phase)
                .setReason(reason)
                .setNamespace("ci")
                .setPod("pod-" + node)
                .setSite(new Site("east", "ci", Driver.OPENSHIFTPODS, "none"))
                .build();
        var unused = reports.send(new ProducerRecord<>(replicas.kafka().name(Topic.NODE_STATUS), node, seen));
    }

    /** The service comes back at the same address. */
    void withoutService(Runnable meanwhile) {
        replicas.stopAll();
        try {
            meanwhile.run();
        } finally {
            replicas.add(settings);
        }
    }

    /** Ends every request and deletes every node. */
    void clear() {
        configure("max-pods: 0", "");
        admin.get("/v1/requests")
                .json()
                .valueStream()
                .map(request -> Http.send(
                        admin.request("/v1/requests/" + request.path("id").asText())
                                .DELETE()))
                .toList()
                .forEach(Installation::get);
        stuck.forEach(node -> report(node, NodePhase.GONE, ""));
        stuck.clear();
        admin.get("/v1/nodes").json().findValuesAsText("id").forEach(id -> admin.delete("/v1/nodes/" + id));
        eventually().until(() -> admin.get("/v1/nodes").json().isEmpty());
    }

    @Override
    public void close() {
        orders.close();
        reports.close();
        replicas.close();
    }
}
