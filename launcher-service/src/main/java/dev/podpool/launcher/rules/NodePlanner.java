package dev.podpool.launcher.rules;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.Verdict.Health;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares a node's record with what is known of it, and says what to do next. It looks at the present alone, so a
 * repeated or late event is harmless. Only the state DELETING, or a later attempt, makes it delete anything.
 *
 * @param stuckAfter how long a deletion may take, beyond the pod's grace period
 */
public record NodePlanner(Duration stuckAfter) {
    /** How long a request waits for a warm node's credential, before the node is given up for a new one. */
    private static final Duration GRANT_PATIENCE = Duration.ofMinutes(1);

    /** A deletion that shows no progress for this long is checked with a read, in case a watch missed its end. */
    private static final Duration LINGERING = Duration.ofSeconds(15);

    /** @param watching whether the watches on the node's site have caught up */
    public NodeStep next(NodeKnowledge known, boolean watching, Instant now) {
        Node node = known.node;
        if (node == null) {
            return known.parts.isEmpty() || !watching
                    ? NodeStep.WAIT
                    : NodeStep.report(NodePhase.STRAY, "found " + known.parts.get(0) + " with no live record");
        }
        NodeStep step =
                switch (node.getState()) {
                    case LAUNCHING -> new LaunchPlanner(node, known, now).next(watching);
                    case READY, IN_USE, HELD -> keep(node, known, watching, now);
                    case STRAY -> watching ? keepStray(known) : NodeStep.WAIT;
                    case DELETING -> delete(node, known, watching, now);
                    case DELETED -> NodeStep.WAIT;
                };
        if (watching && node.getState() != NodeState.DELETING && node.getState() != NodeState.STRAY) {
            step = removing(step, Action.CLEAR, leftovers(node, known), known, now);
        }
        boolean paused = step.action() != Action.NONE && now.isBefore(known.retryAt);
        return paused ? step.doing(Action.NONE).wakingBy(known.retryAt) : step;
    }

    /** What earlier attempts made, which includes a create that landed late. */
    static List<NodePart> leftovers(Node node, NodeKnowledge known) {
        return known.parts.stream()
                .filter(part -> !part.is(Kind.NAMESPACE) && part.attempt() < node.getAttempt())
                .toList();
    }

    /** Ends in HOPELESS if the last refusal is final, and otherwise goes on with the given step. */
    static NodeStep unlessDenied(NodeKnowledge known, NodeStep step) {
        CallRefusal refusal = known.finalRefusal();
        return refusal == null ? step : NodeStep.report(NodePhase.HOPELESS, refusal.message());
    }

    private static NodeStep keep(Node node, NodeKnowledge known, boolean watching, Instant now) {
        String death = watching ? death(node, known) : null;
        if (death != null) {
            return lost(known, death);
        }
        if (known.isWarm() && known.cordonedHost != null) {
            return NodeStep.report(NodePhase.DISRUPTED, "its host " + known.cordonedHost + " is cordoned");
        }
        if (node.getCredentialOrder() == null) {
            boolean unprepared = known.isWarm() && node.getCredentialOrdered() && !known.preparationTried;
            return watching && unprepared ? NodeStep.WAIT.doing(Action.PREPARE) : NodeStep.WAIT;
        }
        if (known.credential != null) {
            return NodeStep.report(NodePhase.READY, "");
        }
        NodeStep grant = watching ? NodeStep.WAIT.doing(Action.GRANT) : NodeStep.WAIT;
        if (known.refusal != null
                && node.getState() == NodeState.READY
                && now.isAfter(known.refusedSince.plus(GRANT_PATIENCE))) {
            grant = NodeStep.report(NodePhase.LOST, known.refusal.message());
        }
        return unlessDenied(known, grant);
    }

    /** A job keeps its node through all but death. A node that is yet to be handed out must be in full health. */
    private static @Nullable String death(Node node, NodeKnowledge known) {
        NodePart main = known.main();
        if (main == null) {
            return known.lastWords.isEmpty() ? "it no longer exists in the cluster" : known.lastWords;
        }
        Verdict verdict = main.verdict();
        boolean unfit = node.getState() == NodeState.READY && !verdict.is(Health.READY);
        return verdict.ended() || unfit ? verdict.reason() : null;
    }

    private static NodeStep keepStray(NodeKnowledge known) {
        boolean alive = known.parts.stream()
                .anyMatch(part -> !part.is(Kind.CLAIM) && !part.verdict().ended());
        return alive ? NodeStep.WAIT : lost(known, "nothing of it runs any more");
    }

    /** LOST leads to deletion, so a cache's word is not enough. */
    private static NodeStep lost(NodeKnowledge known, String cause) {
        return known.fresh ? NodeStep.report(NodePhase.LOST, cause) : NodeStep.WAIT.doing(Action.READ);
    }

    private NodeStep delete(Node node, NodeKnowledge known, boolean watching, Instant now) {
        boolean revoke = known.mustRevoke();
        if (known.untouched || (watching && known.parts.isEmpty() && known.certain && !revoke)) {
            return NodeStep.report(NodePhase.GONE, "");
        }
        Instant due = known.parts.stream()
                .map(part -> part.is(Kind.POD) && part.deletedAt() != null ? part.deletedAt() : Instant.EPOCH)
                .reduce(node.getStateSince(), NodePlanner::later);
        Instant overdue = due.plus(stuckAfter);
        NodeStep step = now.isBefore(overdue) ? NodeStep.WAIT.wakingBy(overdue) : NodeStep.report(NodePhase.STUCK, remains(known));
        if (!watching) {
            return step;
        }
        Instant readAt = known.parts.isEmpty() ? now : later(due, known.actedAt).plus(LINGERING);
        step = now.isBefore(readAt) ? step.wakingBy(readAt) : step.doing(Action.READ);
        // A project drops out of its owner's sight before it is empty, so its pod has to go first.
        boolean podFirst = node.getSite().getDriver() == Driver.OPENSHIFT
                && known.parts.stream().anyMatch(part -> part.is(Kind.POD));
        List<NodePart> parts = known.parts.stream()
                .filter(part -> !podFirst || part.is(Kind.POD))
                .toList();
        return removing(revoke ? step.doing(Action.DELETE) : step, Action.DELETE, parts, known, now);
    }

    /** Deletes what is not yet going: claims after their pod, and by force a pod that is overdue. */
    private NodeStep removing(NodeStep step, Action action, List<NodePart> parts, NodeKnowledge known, Instant now) {
        boolean podLeft = parts.stream().anyMatch(part -> part.is(Kind.POD));
        List<NodePart> standing = parts.stream()
                .filter(part -> part.deletedAt() == null && !known.deleted.contains(part.uid()))
                .filter(part -> !podLeft || !part.is(Kind.CLAIM))
                .toList();
        if (!standing.isEmpty()) {
            return step.doing(action, standing);
        }
        List<NodePart> overdue = parts.stream()
                .filter(part -> part.is(Kind.POD) && !known.forced.contains(part.uid()))
                .filter(pod ->
                        pod.deletedAt() != null && !now.isBefore(pod.deletedAt().plus(stuckAfter)))
                .toList();
        return overdue.isEmpty() ? step : step.doing(Action.FORCE, overdue);
    }

    private static String remains(NodeKnowledge known) {
        if (known.refusal != null) {
            return known.refusal.message();
        }
        return known.parts.isEmpty()
                ? "the cluster has not confirmed the deletion"
                : known.parts.stream()
                        .map(part -> part + " is still there"
                                + (part.deletedAt() == null
                                        ? ""
                                        : ": " + part.verdict().reason()))
                        .sorted()
                        .collect(Collectors.joining("; "));
    }

    static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }
}
