package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** What a pod counts against limits: what Kubernetes reserves for it, and the claims that are made for it. */
public final class PodUsage {
    private PodUsage() {}

    /** Throws {@code IllegalArgumentException} for an amount that is not a quantity. */
    public static Map<String, Double> of(JsonNode pod) {
        Map<String, Double> running = new TreeMap<>();
        Map<String, Double> starting = new HashMap<>();
        for (JsonNode init : pod.path("initContainers")) {
            Map<String, Double> own = reserved(init);
            own.forEach(
                    (name, amount) -> starting.merge(name, sum(amount, running.getOrDefault(name, 0.0)), Math::max));
            if (init.path("restartPolicy").asText().equals("Always")) {
                add(own, running);
            }
        }
        pod.path("containers").forEach(container -> add(reserved(container), running));
        starting.forEach((name, amount) -> running.merge(name, amount, Math::max));
        amounts(pod.at("/resources/limits")).forEach(running::putIfAbsent);
        running.putAll(amounts(pod.at("/resources/requests")));
        add(amounts(pod.path("overhead")), running);
        for (JsonNode volume : pod.path("volumes")) {
            JsonNode size = volume.at("/ephemeral/volumeClaimTemplate/spec/resources/requests/storage");
            if (!size.isMissingNode()) {
                add(
                        Map.of(
                                ResourceType.VOLUMES.name(),
                                1.0,
                                ResourceType.VOLUME_GB.name(),
                                amount(ResourceType.VOLUME_GB, size)),
                        running);
            }
        }
        return running;
    }

    /** A Kubernetes quantity in the unit in which podpool counts this resource. */
    public static double amount(String resource, String quantity) {
        return amount(ResourceType.named(resource), TextNode.valueOf(quantity));
    }

    /** Kubernetes takes a limit without a request as the request too. */
    private static Map<String, Double> reserved(JsonNode container) {
        Map<String, Double> reserved = amounts(container.at("/resources/limits"));
        reserved.putAll(amounts(container.at("/resources/requests")));
        return reserved;
    }

    /** Kubernetes' quantities by resource, in podpool's names and units. */
    public static Map<String, Double> amounts(JsonNode quantities) {
        Map<String, Double> amounts = new HashMap<>();
        for (var entry : quantities.properties()) {
            ResourceType resource = ResourceType.named(entry.getKey());
            amounts.put(resource.name(), amount(resource, entry.getValue()));
        }
        return amounts;
    }

    private static double amount(ResourceType resource, JsonNode quantity) {
        return Quantity.parse(quantity.asText())
                .filter(parsed -> parsed.number().signum() >= 0)
                .orElseThrow(() -> new IllegalArgumentException(quote(quantity.asText()) + " is not a quantity"))
                .in(resource.unit());
    }

    private static void add(Map<String, Double> more, Map<String, Double> total) {
        more.forEach((name, amount) -> total.merge(name, amount, PodUsage::sum));
    }

    /** The sum is decimal, so that 0.1 and 0.2 cores fit a limit of 0.3. */
    private static double sum(double one, double other) {
        return BigDecimal.valueOf(one).add(BigDecimal.valueOf(other)).doubleValue();
    }
}
