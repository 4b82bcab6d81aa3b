package dev.podpool.allocator.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.LearnedSize;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Template;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** One label in one pool, with the ids of its warm nodes. */
public final class Offer {
    private final ServingPool pool;
    private final Template template;
    private final Map<String, Double> resources;
    private final Map<String, Double> declared;
    private final long digest;
    private final Set<String> ready = new TreeSet<>();
    private final Set<String> starting = new TreeSet<>();
    private final Set<String> outgoing = new TreeSet<>();
    private int nodes;

    Offer(ServingPool pool, Template template, @Nullable LearnedSize learned) {
        this.pool = pool;
        this.template = template;
        var withPod = new TreeMap<>(template.getResources());
        withPod.put(Amounts.PODS, 1.0);
        declared = Map.copyOf(withPod);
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
        resources = learned != null && learned.getDigest() == digest ? Map.copyOf(learned.getResources()) : declared;
    }

    public ServingPool pool() {
        return pool;
    }

    public Template template() {
        return template;
    }

    public String label() {
        return template.getLabel();
    }

    /** What one node takes according to the config. */
    public Map<String, Double> declared() {
        return declared;
    }

    public boolean hasNodes() {
        return nodes > 0;
    }

    public boolean isOpenTo(String tenant) {
        List<String> tenants = template.getTenants();
        return tenants == null || tenants.contains(tenant);
    }

    /** What one new node counts against limits, with what the cluster is known to add. */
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

    /** The ids of its warm nodes that only wait for their replacements, and so do not count towards min-ready. */
    public Set<String> outgoing() {
        return Collections.unmodifiableSet(outgoing);
    }

    public boolean hasReady() {
        return !ready.isEmpty();
    }

    /** The ids of its warm nodes, in the order in which requests take them. */
    public Stream<String> warmNodes() {
        return Stream.concat(ready.stream(), starting.stream());
    }

    void count(Node node, int sign) {
        nodes += sign;
        if (!Ledger.isWarm(node)) {
            return;
        }
        Set<String> ids = node.getState() == NodeState.READY ? ready : starting;
        if (sign > 0) {
            ids.add(node.getId());
            if (node.getOutgoing()) {
                outgoing.add(node.getId());
            }
        } else {
            ids.remove(node.getId());
            outgoing.remove(node.getId());
        }
    }
}
