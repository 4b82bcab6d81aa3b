package dev.podpool.allocator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Template;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.avro.SchemaNormalization;

/** One label in one pool, with its warm nodes. */
final class Offer {
    final ServingPool pool;
    final Template template;
    final Map<String, Double> resources;
    final long digest;
    final BackOff backOff = new BackOff();

    private final Map<String, Node> ready = new LinkedHashMap<>();
    private final Map<String, Node> starting = new LinkedHashMap<>();

    Offer(ServingPool pool, Template template) {
        this.pool = pool;
        this.template = template;
        var withPod = new TreeMap<>(template.getResources());
        withPod.put(Amounts.PODS, 1.0);
        resources = Map.copyOf(withPod);
        // Stored with nodes, so it must not vary between runs: no hash codes, and maps sorted.
        var madeFrom = Arrays.asList(
                pool.site.getDriver(),
                pool.site.getContext(),
                pool.config.getNamespaceNodeSelector(),
                template.getKind(),
                template.getPodSpec(),
                new TreeMap<>(template.getKubernetesLabels()),
                new TreeMap<>(template.getDynamicLabels()),
                new TreeMap<>(template.getAnnotations()),
                withPod);
        digest = SchemaNormalization.fingerprint64(madeFrom.toString().getBytes(UTF_8));
    }

    /** How much of a resource one new node takes. */
    long need(String resource) {
        return resource.equals(Amounts.STARTING) ? Amounts.ONE : Amounts.of(resources.getOrDefault(resource, 0.0));
    }

    Map<String, Node> idleLike(Node node) {
        return node.getState() == NodeState.READY ? ready : starting;
    }

    int idleCount() {
        return ready.size() + starting.size();
    }

    boolean hasReady() {
        return !ready.isEmpty();
    }

    /** Its warm nodes, those that a request should take first. */
    Stream<Node> idle() {
        return Stream.concat(ready.values().stream(), starting.values().stream());
    }
}
