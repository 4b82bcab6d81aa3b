package dev.podpool.launcher.rules;

import dev.podpool.events.NodePhase;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to do about a node now.
 *
 * @param parts what the action deletes, or what was found to be taken
 * @param phase what to tell the allocator, if anything
 * @param wakeAt when to look again even if nothing happens
 */
public record NodeStep(
        Action action, List<NodePart> parts, @Nullable NodePhase phase, String reason, Instant wakeAt) {
    public static final Instant NEVER = Instant.MAX;
    static final NodeStep WAIT = new NodeStep(Action.NONE, List.of(), null, "", NEVER);

    public enum Action {
        NONE,
        /** Ask the API server itself, not a cache, what there is of the node. */
        READ,
        /** Ask the cluster whether a job has had a node that the allocator doubts. */
        CHECK_USE,
        MAKE_NAMESPACE,
        MAKE_POD,
        /** Make a warm node's account and rights, which are of no use to anyone without a token. */
        PREPARE,
        /** Write on the node who has it. */
        MARK,
        /** Make the credential that was ordered, and mark the node meanwhile. */
        GRANT,
        /** Delete the job's account, since the node is held after its request. */
        REVOKE,
        /** Delete parts of earlier attempts. */
        CLEAR,
        /** Delete parts, and the node's account. */
        DELETE,
        /** Delete pods without waiting for their kubelet. */
        FORCE;

        public boolean makes() {
            return this == MAKE_NAMESPACE || this == MAKE_POD;
        }
    }

    static NodeStep report(NodePhase phase, String reason) {
        return WAIT.reporting(phase, reason);
    }

    NodeStep reporting(NodePhase seen, String cause) {
        return new NodeStep(action, parts, seen, cause, wakeAt);
    }

    NodeStep doing(Action next) {
        return doing(next, List.of());
    }

    NodeStep doing(Action next, List<NodePart> targets) {
        return new NodeStep(next, targets, phase, reason, wakeAt);
    }

    NodeStep wakingBy(Instant time) {
        return time.isBefore(wakeAt) ? new NodeStep(action, parts, phase, reason, time) : this;
    }
}
