package dev.podpool.reconciler.doctor;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.config.PodUsage;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Whether any host could hold a pod if it were empty: by its taints, and by what it can allocate. */
final class HostFit {
    private static final Set<String> CLAIMED = Set.of("volumes", "volume-gb");

    private HostFit() {}

    /** What keeps the pod from the first few hosts, or nothing if one can hold it. */
    static Optional<String> whyNone(List<Node> hosts, JsonNode spec) {
        Map<String, Double> needs = PodUsage.of(spec);
        List<String> obstacles = new ArrayList<>();
        for (Node host : hosts) {
            Optional<String> obstacle = taint(host, spec).or(() -> shortage(host, needs));
            if (obstacle.isEmpty()) {
                return Optional.empty();
            }
            obstacles.add(host.getMetadata().getName() + " " + obstacle.get());
        }
        return Optional.of(obstacles.stream().limit(3).collect(Collectors.joining("; ")));
    }

    /** Kubernetes' own taints tell of passing trouble. */
    private static Optional<String> taint(Node host, JsonNode spec) {
        return host.getSpec().getTaints().stream()
                .filter(taint -> !taint.getEffect().equals("PreferNoSchedule")
                        && !taint.getKey().startsWith("node.kubernetes.io/"))
                .filter(taint ->
                        spec.path("tolerations").valueStream().noneMatch(toleration -> tolerates(toleration, taint)))
                .map(taint -> "has the taint " + taint.getKey())
                .findFirst();
    }

    private static boolean tolerates(JsonNode toleration, Taint taint) {
        String key = toleration.path("key").asText();
        String effect = toleration.path("effect").asText();
        return (key.isEmpty() || key.equals(taint.getKey()))
                && (effect.isEmpty() || effect.equals(taint.getEffect()))
                && (toleration.path("operator").asText().equals("Exists")
                        || toleration.path("value").asText().equals(requireNonNullElse(taint.getValue(), "")));
    }

    private static Optional<String> shortage(Node host, Map<String, Double> needs) {
        Map<String, Double> has =
                PodUsage.amounts(DryRun.JSON.valueToTree(host.getStatus().getAllocatable()));
        return needs.entrySet().stream()
                .filter(need ->
                        !CLAIMED.contains(need.getKey()) && need.getValue() > has.getOrDefault(need.getKey(), 0.0))
                .map(need -> "has %s of %s, and the pod needs %s"
                        .formatted(plain(has.getOrDefault(need.getKey(), 0.0)), need.getKey(), plain(need.getValue())))
                .findFirst();
    }

    private static String plain(double amount) {
        return BigDecimal.valueOf(Math.round(amount * 1000), 3)
                .stripTrailingZeros()
                .toPlainString();
    }
}
