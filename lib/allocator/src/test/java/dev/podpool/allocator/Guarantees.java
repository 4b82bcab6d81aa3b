package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.provider;
import static dev.podpool.events.RequestState.FAILED;
import static dev.podpool.events.RequestState.FULFILLED;
import static dev.podpool.events.RequestState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Capacity;
import dev.podpool.events.Config;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Site;
import dev.podpool.events.Tick;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;

/** Checks what the allocator publishes against the guarantees, with arithmetic of its own. */
final class Guarantees {
    private final Rig rig;
    private final Map<String, RequestStatus> statuses = new HashMap<>();
    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<String, String> handedTo = new HashMap<>();

    Guarantees(Rig rig) {
        this.rig = rig;
    }

    void check(Config config, SpecificRecord cause) {
        for (SpecificRecord record : rig.published) {
            if (record instanceof Node node) {
                Node before = nodes.put(node.getId(), node);
                noLimitIsExceeded(config, before, node, cause);
                aNodeInUseGoesOnlyOnAnOrder(before, node, cause);
            } else if (record instanceof RequestStatus status) {
                anEndIsFinal(statuses.put(status.getId(), status), status);
            }
        }
    }

    /** A lowered limit may be below what is in use, so it is checked at each new claim. */
    private void noLimitIsExceeded(Config config, Node before, Node node, SpecificRecord cause) {
        boolean stray = cause instanceof NodeStatus seen
                && seen.getPhase() == NodePhase.STRAY
                && seen.getNodeId().equals(node.getId());
        if (before == null && !stray) {
            Site site = node.getSite();
            Provider provider = config.getProviders().stream()
                    .filter(it -> it.getName().equals(site.getProvider()))
                    .findAny()
                    .orElseThrow();
            Pool pool = provider.getPools().stream()
                    .filter(it -> it.getName().equals(site.getPool()))
                    .findAny()
                    .orElseThrow();
            within(provider.getLimits(), node, it -> it.getSite().getProvider().equals(site.getProvider()));
            within(pool.getLimits(), node, it -> it.getSite().equals(site));
        }
        if (node.getTenant() != null && (before == null || before.getTenant() == null)) {
            config.getTenants().stream()
                    .filter(tenant -> tenant.getName().equals(node.getTenant()))
                    .forEach(tenant -> within(
                            tenant.getLimits(), node, it -> tenant.getName().equals(it.getTenant())));
        }
    }

    private void within(Map<String, Double> limits, Node claim, Predicate<Node> counted) {
        limits.forEach((resource, max) -> {
            double used = rig.liveNodes().stream()
                    .filter(counted)
                    .mapToDouble(it -> it.getResources().getOrDefault(resource, 0.0))
                    .sum();
            if (claim.getResources().containsKey(resource)) {
                assertThat(used)
                        .as("a limit is exceeded: %s, by node %s", resource, claim.getId())
                        .isLessThanOrEqualTo(max);
            }
        });
    }

    private void aNodeInUseGoesOnlyOnAnOrder(Node before, Node node, SpecificRecord cause) {
        if (before == null || before.getState() != NodeState.IN_USE || node.getState() != NodeState.DELETING) {
            return;
        }
        Instant leaseEnd = statuses.get(node.getRequestId()).getLeaseExpiresAt();
        boolean ordered =
                (cause instanceof RequestReleased release && release.getId().equals(node.getRequestId()))
                        || (cause instanceof NodeDeletionRequested deletion
                                && deletion.getNodeId().equals(node.getId()))
                        || (cause instanceof NodeStatus seen
                                && seen.getPhase() == NodePhase.LOST
                                && seen.getNodeId().equals(node.getId()))
                        || (cause instanceof Tick && leaseEnd != null && !leaseEnd.isAfter(rig.now));
        assertThat(ordered)
                .as("node %s was taken from its job by %s", node.getId(), cause)
                .isTrue();
    }

    private void anEndIsFinal(RequestStatus before, RequestStatus status) {
        if (before != null) {
            assertThat(RequestStates.isFinished(before.getState()))
                    .as("%s changed after its end", status)
                    .isFalse();
            assertThat(status.getRevision()).isEqualTo(before.getRevision() + 1);
        }
        if (status.getState() == FAILED || status.getState() == WAITING) {
            assertThat(status.getReason()).as("%s", status).isNotBlank().isNotEqualTo("waiting for ");
        }
        if (status.getState() == FULFILLED && (before == null || before.getState() != FULFILLED)) {
            allNodesGoToOneRequestOnce(status);
        }
    }

    private void allNodesGoToOneRequestOnce(RequestStatus status) {
        assertThat(status.getNodes().stream().map(GrantedNode::getLabel)).isEqualTo(status.getLabels());
        assertThat(status.getNodes().stream().map(GrantedNode::getSite).distinct())
                .hasSize(1);
        for (GrantedNode granted : status.getNodes()) {
            assertThat(handedTo.put(granted.getId(), status.getId()))
                    .as("earlier holder of %s", granted.getId())
                    .isNull();
            assertThat(nodes.get(granted.getId()).getState()).isEqualTo(NodeState.IN_USE);
            if (granted.getCredential() != null) {
                assertThat(granted.getCredential().getJwe()).isEqualTo("sealed-" + granted.getId());
            }
        }
    }

    /** Once all is released, only warm nodes are left, and the books say the same. */
    void nothingLeaks() {
        assertThat(statuses.values()).allMatch(status -> RequestStates.isFinished(status.getState()));
        assertThat(rig.liveNodes()).allMatch(node -> node.getState() == NodeState.READY && node.getRequestId() == null);
        double counted = 0;
        for (Capacity capacity : rig.allocator.allCapacities()) {
            assertThat(capacity.getWaiting()).as("%s", capacity).isZero();
            counted += capacity.getUsed().get("pods");
        }
        // Each counts in its pool and in its provider.
        assertThat(counted).isEqualTo(2.0 * rig.liveNodes().size());
    }
}
