package dev.podpool.launcher.rules;

import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.launcher.manifests.PartMarks;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The little that is remembered of one of a node's objects in a cluster.
 *
 * @param attempt the attempt that made it; a namespace serves all attempts
 * @param namespace where it is; a namespace's own name
 * @param grace set once it is terminating: the time that it was given to stop
 * @param job null unless it is a pod whose status has been read
 */
public record NodePart(
        Kind kind,
        String nodeId,
        int attempt,
        String namespace,
        String name,
        String uid,
        @Nullable Duration grace,
        Verdict verdict,
        @Nullable String host,
        PartMarks marks,
        @Nullable JobContainer job) {

    /** An OpenShift project counts as a namespace. */
    public enum Kind {
        POD,
        CLAIM,
        NAMESPACE;

        /** The kind of part that a node's requester gets. */
        public static Kind givenTo(Node node) {
            return node.getKind() == NodeKind.POD ? POD : NAMESPACE;
        }
    }

    boolean isTerminating() {
        return grace != null;
    }

    boolean serves(Kind wanted, int ofAttempt) {
        return is(wanted) && (is(Kind.NAMESPACE) || attempt == ofAttempt);
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + " " + name;
    }
}
