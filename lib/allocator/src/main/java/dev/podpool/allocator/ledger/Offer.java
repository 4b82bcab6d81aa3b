package dev.podpool.allocator.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Template;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.avro.SchemaNormalization;

/** One label in one pool, with the ids of its warm nodes. */
public final class Offer {
    private final ServingPool pool;
    private final Template template;
    private final Map<String, Double> resources;
    private final long digest;
    private final Set<String> ready = new LinkedHashSet<>();
    private final Set<String> starting = new LinkedHashSet<>();

    Offer(ServingPool pool, Template template) {
        this.pool = pool;
        this.template = template;
        var withPod = new TreeMap<>(template.getResources());
        withPod.put(Amounts.PODS, 1.0);
        resources = Map.copyOf(withPod);
        // The digest is stored with nodes and must not vary between runs, so it uses no hash codes and sorts its maps.
        var madeFrom = Arrays.asList(
                pool.site().getDriver(),
                pool.site().getContext(),
                pool.config().getNamespaceNodeSelector(),
                template.getKind(),
                template.getPodSpec(),
                new TreeMap<>(template.getKubernetesLabels()),
                new TreeMap<>(template.getDynamicLabels()),
                new TreeMap<>(template.getAnnotations()),
                withPod);
        digest = SchemaNormalization.fingerprint64(madeFrom.toString().getBytes(UTF_8));
    }

    public ServingPool pool() {
        return pool;
    }

    public Template template() {
        return template;
    }

    /** What one node counts against limits. */
    public Map<String, Double> resources() {
        return resources;
    }

    /** The digest changes when the label's pod does. */
    public long digest() {
        return digest;
    }

    /** How much of a limit one new node takes. */
    public long need(Limit limit) {
        return limit.isConcurrency() ? Amounts.ONE : Amounts.of(resources.getOrDefault(limit.resource(), 0.0));
    }

    public int warmCount() {
        return ready.size() + starting.size();
    }

    public boolean hasReady() {
        return !ready.isEmpty();
    }

    /** The ids of its warm nodes, in the order in which requests take them. */
    public Stream<String> warmNodes() {
        return Stream.concat(ready.stream(), starting.stream());
    }

    void countWarm(Node node, int sign) {
        Set<String> ids = node.getState() == NodeState.READY ? ready : starting;
        if (sign > 0) {
            ids.add(node.getId());
        } else {
            ids.remove(node.getId());
        }
    }
}
