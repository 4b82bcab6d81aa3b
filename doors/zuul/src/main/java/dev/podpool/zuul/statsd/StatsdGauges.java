package dev.podpool.zuul.statsd;

import dev.podpool.api.EnumNames;
import dev.podpool.api.nodepool.NodepoolTerms;
import dev.podpool.client.RequestStates;
import dev.podpool.events.Config;
import dev.podpool.events.Node;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Template;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The gauges that Nodepool's dashboards read, by their names after {@code nodepool.}. */
final class StatsdGauges {
    private static final List<String> STATES = List.of(
            "init",
            "building",
            "testing",
            "ready",
            "in-use",
            "used",
            "hold",
            "deleting",
            "deleted",
            "failed",
            "aborted");

    private final Map<String, Double> values = new HashMap<>();

    private StatsdGauges() {}

    static Map<String, Double> of(Config config, Collection<Node> nodes, Collection<RequestStatus> requests) {
        var gauges = new StatsdGauges();
        Map<List<String>, Long> wanted = requests.stream()
                .filter(status -> RequestStates.isPending(status.getState()))
                .collect(Collectors.groupingBy(RequestStatus::getLabels, Collectors.counting()));
        gauges.zero("");
        config.getProviders().forEach(provider -> gauges.add(provider, wanted));
        config.getTenants().forEach(tenant -> tenant.getLimits()
                .forEach((resource, limit) -> gauges.values.put(
                        "tenant_limits." + segment(tenant.getName()) + "." + segment(NodepoolTerms.resource(resource)),
                        limit)));
        nodes.forEach(gauges::count);
        return gauges.values;
    }

    /** A name that stays one level of the hierarchy. */
    static String segment(String name) {
        return path(name).replace('.', '_');
    }

    /** Nodepool leaves the dots in a label or provider, and dashboards are built on that. */
    static String path(String name) {
        return name.replaceAll("[^A-Za-z0-9._-]", "_");
    }

    private void add(Provider provider, Map<List<String>, Long> wanted) {
        String prefix = "provider." + path(provider.getName()) + ".";
        zero(prefix);
        double poolsTotal = 0;
        for (Pool pool : provider.getPools()) {
            poolsTotal += pool.getLimits().getOrDefault("pods", Double.POSITIVE_INFINITY);
            Set<String> labels =
                    pool.getTemplates().stream().map(Template::getLabel).collect(Collectors.toSet());
            labels.forEach(label -> zero("label." + path(label) + "."));
            values.put(
                    prefix + "pool." + path(pool.getName()) + ".addressable_requests",
                    wanted.entrySet().stream()
                            .filter(kind -> labels.containsAll(kind.getKey()))
                            .mapToDouble(Map.Entry::getValue)
                            .sum());
        }
        double limit = Math.min(poolsTotal, provider.getLimits().getOrDefault("pods", Double.POSITIVE_INFINITY));
        if (Double.isFinite(limit)) {
            values.put(prefix + "max_servers", limit);
        }
    }

    private void zero(String prefix) {
        STATES.forEach(state -> values.put(prefix + "nodes." + state, 0.0));
    }

    private void count(Node node) {
        String name = "nodes." + NodepoolTerms.nodeState(EnumNames.of(node.getState()));
        values.merge(name, 1.0, Double::sum);
        values.merge("provider." + path(node.getSite().getProvider()) + "." + name, 1.0, Double::sum);
        if (!node.getLabel().isEmpty()) {
            values.merge("label." + path(node.getLabel()) + "." + name, 1.0, Double::sum);
        }
    }
}
