package dev.podpool.launcher.kubernetes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Node;
import dev.podpool.formats.PoolNames;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.IsolationManifests;
import dev.podpool.launcher.rules.CallRefusal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the NetworkPolicies of one cluster in place. A pool's namespace has one for each tenant that has used it. */
public final class TenantPolicies {
    private static final Logger LOG = LoggerFactory.getLogger(TenantPolicies.class);

    private final ApiServer api;

    /** The policies that were applied lately, by namespace, so that few nodes pay for a call. */
    private final Map<List<?>, CompletableFuture<?>> applied = new ConcurrentHashMap<>();

    private final Set<String> warnedPools = ConcurrentHashMap.newKeySet();

    public TenantPolicies(ApiServer api) {
        this.api = api;
    }

    /** Makes the next node of each tenant apply its policy again, in case it was changed or rights were granted. */
    public void forget() {
        applied.clear();
    }

    /** Ends well also if RBAC or admission refuses the policy, which the log then tells. */
    public CompletableFuture<?> ensure(Node node) {
        ObjectNode policy = IsolationManifests.policy(node).orElse(null);
        if (policy == null) {
            return completedFuture(null);
        }
        return applied.compute(
                List.of(SiteDriver.namespaceOf(node), policy),
                (key, last) -> last == null || last.isCompletedExceptionally() ? apply(node, policy) : last);
    }

    private CompletableFuture<?> apply(Node node, ObjectNode policy) {
        String policies = ApiServer.path("/apis/networking.k8s.io/v1", SiteDriver.namespaceOf(node), "networkpolicies");
        return api.callIfAllowed("POST", policies, policy)
                .exceptionallyCompose(failure -> {
                    ApiServer.unlessExists(failure);
                    return api.callIfAllowed(
                            "PATCH",
                            policies + "/" + policy.at("/metadata/name").asText(),
                            policy);
                })
                .exceptionally(failure -> {
                    CallRefusedException.unless(
                            failure,
                            refusal -> !refusal.is(CallRefusal.Kind.BUSY)
                                    && Set.of(400, 403, 422).contains(refusal.code()));
                    String pool = PoolNames.of(
                            node.getSite().getProvider(), node.getSite().getPool());
                    if (warnedPools.add(pool)) {
                        LOG.warn(
                                "The pods of different tenants can reach each other in pool {}: {}. Apply the roles in deploy/rbac again, or set isolate-tenants to false",
                                pool,
                                CallRefusedException.refusal(failure).message());
                    }
                    return policy;
                });
    }
}
