package dev.podpool.kubernetes;

import dev.podpool.kubernetes.Contexts.Unusable;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a plugin or an identity provider has issued, until it expires or is refused. All clients of a process
 * share it, and calls that come together wait for one run.
 */
final class LoginCache {
    /** An issuer that fails, or whose credentials are refused or already expired, is not asked more often. */
    private static final Duration REST = Duration.ofSeconds(2);

    private static final Map<Supplier<ClusterLogin>, LoginCache> BY_ISSUER = new ConcurrentHashMap<>();

    private final Supplier<ClusterLogin> issuer;
    private @Nullable ClusterLogin login;
    private String failure = "";
    private Instant keptUntil = Instant.MIN;
    private Instant lastRefusal = Instant.MIN;

    private LoginCache(Supplier<ClusterLogin> issuer) {
        this.issuer = issuer;
    }

    /** Equal issuers get the same cache. */
    static LoginCache of(Supplier<ClusterLogin> issuer) {
        return BY_ISSUER.computeIfAbsent(issuer, LoginCache::new);
    }

    synchronized ClusterLogin get() {
        if (Instant.now().isAfter(keptUntil)) {
            try {
                login = issuer.get();
            } catch (Unusable e) {
                login = null;
                failure = String.valueOf(e.getMessage());
            }
            Instant rested = Instant.now().plus(REST);
            keptUntil = login != null && login.expiry().isAfter(Instant.now()) ? login.expiry() : rested;
        }
        if (login == null) {
            throw new Unusable(failure);
        }
        return login;
    }

    /** Of the calls that were refused with the same credentials, only the first has an effect. */
    synchronized void refused(ClusterLogin used) {
        Instant now = Instant.now();
        if (login != null
                && login.token().equals(used.token())
                && login.expiry().equals(used.expiry())
                && now.isAfter(lastRefusal.plus(REST))) {
            lastRefusal = now;
            keptUntil = Instant.MIN;
        }
    }
}
