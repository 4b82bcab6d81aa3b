package dev.podpool.launcher.rules;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The little that is remembered of one of a node's objects in a cluster.
 *
 * @param attempt the attempt that made it; a namespace serves all attempts
 * @param namespace where it is; a namespace's own name
 * @param deletedAt set once it is terminating; for a pod, the end of its grace period
 * @param quickStop whether its spec leaves the grace period to podpool
 */
public record NodePart(
        Kind kind,
        String nodeId,
        int attempt,
        String namespace,
        String name,
        String uid,
        Instant createdAt,
        @Nullable Instant deletedAt,
        Verdict verdict,
        @Nullable String host,
        boolean quickStop) {

    /** An OpenShift project counts as a namespace. */
    public enum Kind {
        POD,
        CLAIM,
        NAMESPACE
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + " " + name;
    }
}
