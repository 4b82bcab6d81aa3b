package dev.podpool.api;

import java.util.List;
import java.util.Map;

/**
 * How full a provider, a pool or a configured tenant is.
 *
 * @param scope provider, pool or tenant.
 * @param name A pool's is provider/pool.
 * @param limits By resource. One that is missing is unlimited.
 * @param used By resource, from reservation until the node is gone.
 * @param waiting The waiting requests that it could serve, or that the tenant has.
 * @param labels What a pool offers.
 * @param resting The labels that rest in a pool because their launches keep failing, each with the last cause.
 * @param drained Whether this is a provider that has been drained, or one of its pools.
 */
public record CapacityInfo(
        String scope,
        String name,
        Map<String, Double> limits,
        Map<String, Double> used,
        int waiting,
        List<String> labels,
        Map<String, String> resting,
        boolean drained) {}
