package dev.podpool.allocator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.Configs;
import dev.podpool.events.Config;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;

/** Checks that a request is never served while one that should go first waits for exactly the same thing. */
final class ServiceOrder {
    /** A request as its sender last described it. The allocator's own idea of it is what is being checked. */
    private record Wish(NodesRequested request, int priority, int relativePriority, int arrival) {
        static final Comparator<Wish> WITHIN_TENANT = Comparator.comparingInt(Wish::priority)
                .thenComparingInt(Wish::relativePriority)
                .thenComparingInt(Wish::arrival);

        List<Object> thing() {
            return Arrays.asList(request.getLabels().stream().sorted().toList(), request.getProvider());
        }

        String tenant() {
            return request.getTenant();
        }
    }

    private final Rig rig;
    private final Map<String, Wish> wishes = new HashMap<>();
    private List<Node> before = List.of();

    ServiceOrder(Rig rig) {
        this.rig = rig;
    }

    void check(Config config, SpecificRecord cause) {
        note(cause);
        Set<String> known = before.stream()
                .filter(node -> node.getRequestId() != null)
                .map(Node::getId)
                .collect(Collectors.toSet());
        for (SpecificRecord record : rig.published) {
            if (record instanceof Node node && node.getTenant() != null && !known.contains(node.getId())) {
                rig.requestsIn(RequestState.WAITING).forEach(id -> compare(config, node, wishes.get(id)));
            }
        }
        before = rig.liveNodes();
    }

    private void note(SpecificRecord cause) {
        if (cause instanceof NodesRequested request) {
            wishes.putIfAbsent(
                    request.getId(),
                    new Wish(request, request.getPriority(), request.getRelativePriority(), wishes.size()));
        } else if (cause instanceof PriorityRevised revision
                && rig.published.stream().anyMatch(RequestStatus.class::isInstance)) {
            wishes.compute(
                    revision.getId(),
                    (id, old) ->
                            new Wish(old.request, revision.getPriority(), revision.getRelativePriority(), old.arrival));
        }
    }

    private void compare(Config config, Node node, Wish waiting) {
        Wish served = wishes.get(node.getRequestId());
        // A request that went back in line in this decision may have done so after the other was served.
        boolean justLostNodes = rig.published.stream()
                .anyMatch(record ->
                        record instanceof Node other && waiting.request.getId().equals(other.getRequestId()));
        if (justLostNodes || !served.thing().equals(waiting.thing()) || hasFailed(served) || hasFailed(waiting)) {
            return;
        }
        String pair = served.request.getId() + " passed " + waiting.request.getId();
        if (served.tenant().equals(waiting.tenant())) {
            assertThat(Wish.WITHIN_TENANT.compare(served, waiting))
                    .as("out of order: %s", pair)
                    .isNegative();
        } else if (Configs.tenant(config, waiting.tenant()).getLimits().isEmpty()) {
            assertThat(served.priority).as("out of order: %s", pair).isLessThanOrEqualTo(waiting.priority);
            assertThat(served.priority == waiting.priority && hasMoreOfEverything(config, node, served, waiting))
                    .as("unfair: %s", pair)
                    .isFalse();
        }
    }

    /** Whether the served tenant already had a larger share of all that could be contended. */
    private boolean hasMoreOfEverything(Config config, Node node, Wish served, Wish waiting) {
        List<Predicate<Node>> scopes = List.of(
                other -> other.getSite().equals(node.getSite()),
                other -> other.getSite().getProvider().equals(node.getSite().getProvider()),
                other -> true);
        List<Node> now = rig.liveNodes();
        List<Node> throughout = before.stream()
                .filter(old -> rig.nodes.get(old.getId()).getState() != NodeState.DELETED)
                .toList();
        Set<String> resources = now.stream()
                .filter(other -> served.request.getId().equals(other.getRequestId()))
                .flatMap(other -> other.getResources().keySet().stream())
                .collect(Collectors.toSet());
        return config.getProviders().stream().allMatch(provider -> provider.getMaxConcurrency() == null)
                && scopes.stream().allMatch(scope -> resources.stream()
                        .allMatch(resource -> share(config, served, throughout, scope, resource)
                                > share(config, waiting, now, scope, resource)));
    }

    private static double share(Config config, Wish wish, List<Node> nodes, Predicate<Node> scope, String resource) {
        return nodes.stream()
                        .filter(scope)
                        .filter(node -> wish.tenant().equals(node.getTenant()))
                        .mapToDouble(node -> node.getResources().getOrDefault(resource, 0.0))
                        .sum()
                / Configs.tenant(config, wish.tenant()).getWeight();
    }

    private boolean hasFailed(Wish wish) {
        return !rig.stored.get(wish.request.getId()).getFailedPools().isEmpty();
    }
}
