package dev.podpool.api;

/**
 * What a tenant used in a period. A node counts from when it is promised to the tenant until it is gone.
 *
 * @param nodes How many nodes it had in the period.
 */
public record TenantUsage(String tenant, int nodes, double nodeHours, double coreHours) {}
