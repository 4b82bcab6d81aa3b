package dev.podpool.system.zuul;

import static dev.podpool.system.zuul.Kazoo.JSON;
import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Does what Zuul's scheduler and executor do in ZooKeeper, in their order. */
public record Zuul(Kazoo session) {
    /** Returns the request's id. */
    String ask(String... labels) {
        return ask(200, request -> {}, labels);
    }

    String ask(int precedence, Consumer<ObjectNode> change, String... labels) {
        ObjectNode request = JSON.createObjectNode()
                .put("state", "requested")
                .put("state_time", now())
                .put("requestor", "zuul-system")
                .put("tenant_name", "blue")
                .put("event_id", "event-1")
                .put("relative_priority", 0)
                .putNull("provider");
        request.putObject("requestor_data").put("job_name", "lint");
        request.set("node_types", JSON.valueToTree(labels));
        change.accept(request);
        return session.createSequential("requests/" + precedence + "-", request);
    }

    ObjectNode request(String id) {
        return session.get("requests/" + id);
    }

    String stateOf(String id) {
        return request(id).path("state").asText();
    }

    void await(String id, String state) {
        String reached = eventually()
                .alias("request " + id + " " + state)
                .until(() -> stateOf(id), now -> now.equals(state) || now.equals("failed"));
        assertThat(reached).as("request " + id).isEqualTo(state);
    }

    /** Returns whether the request could be locked to do so. */
    boolean rewrite(String id, Consumer<ObjectNode> change) {
        if (!session.tryLock("requests-lock/" + id)) {
            return false;
        }
        ObjectNode request = request(id);
        change.accept(request);
        session.put("requests/" + id, request);
        session.unlock("requests-lock/" + id);
        return true;
    }

    void delete(String id) {
        session.delete("requests/" + id);
    }

    /** Waits for a request's nodes and returns their ids. */
    List<String> nodesOf(String id) {
        await(id, "fulfilled");
        List<String> nodes = new ArrayList<>();
        request(id).get("nodes").forEach(node -> nodes.add(node.asText()));
        return nodes;
    }

    /** Locks a request's nodes, deletes the request, and marks them in use. */
    List<String> accept(String id) {
        List<String> nodes = nodesOf(id);
        for (String node : nodes) {
            assertThat(node(node).path("allocated_to").asText()).isEqualTo(id);
            assertThat(session.tryLock("nodes/" + node + "/lock")).isTrue();
        }
        delete(id);
        nodes.forEach(node -> mark(node, "in-use", record -> {}));
        return nodes;
    }

    public String startJob(String label) {
        return accept(ask(label)).get(0);
    }

    JsonNode node(String id) {
        return session.get("nodes/" + id);
    }

    public void giveBack(String... nodes) {
        List.of(nodes).forEach(node -> mark(node, "used", record -> record.putNull("connection_port")));
        List.of(nodes).forEach(node -> session.unlock("nodes/" + node + "/lock"));
    }

    void autohold(String node, Integer expiry) {
        mark(node, "hold", record -> record.put("hold_job", "blue org/project lint .*")
                .put("comment", "flaky")
                .put("hold_expiration", expiry));
        session.unlock("nodes/" + node + "/lock");
    }

    private void mark(String id, String state, Consumer<ObjectNode> change) {
        ObjectNode record = session.get("nodes/" + id).put("state", state).put("state_time", now());
        change.accept(record);
        session.put("nodes/" + id, record);
    }

    /** The registrations that Zuul's labels page reads. */
    List<ObjectNode> pools() {
        return session.children("components/pool").stream()
                .map(name -> session.get("components/pool/" + name))
                .toList();
    }

    private static double now() {
        return System.currentTimeMillis() / 1000.0;
    }
}
