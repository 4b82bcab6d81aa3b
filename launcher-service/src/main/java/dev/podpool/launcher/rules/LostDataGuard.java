package dev.podpool.launcher.rules;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.launcher.rules.NodeStep.Action;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps the launcher off what the cluster shows to be another job's. The allocator's records can be older than the
 * cluster, after a restore or lost writes: a node that was handed out is then warm again, and ids are used again.
 */
final class LostDataGuard {
    private LostDataGuard() {}

    /** The step to take in place of any other, or nothing if the record and the cluster agree. */
    static Optional<NodeStep> intervene(Node node, NodeKnowledge known) {
        List<NodePart> own = known.observed.parts();
        List<NodePart> foreign = known.observed.foreign();
        if (own.isEmpty() && !foreign.isEmpty()) {
            return Optional.of(
                    known.observed.isConfirmed()
                            ? taken(foreign, "it was made for an earlier node of this id")
                            : NodeStep.WAIT.doing(Action.READ));
        }
        // The allocator dismisses this if the launcher is merely behind with its orders.
        List<NodePart> later =
                own.stream().filter(part -> part.attempt() > node.getAttempt()).toList();
        if (!later.isEmpty()
                && node.getState() != NodeState.STRAY
                && (node.getState() != NodeState.DELETING || node.getDoubtedIn() != null)) {
            return Optional.of(taken(later, "it was made by a later attempt than the records know"));
        }
        if (node.getDoubtedIn() == null) {
            return Optional.empty();
        }
        NodeUse use = known.progress.use();
        Optional<NodeUse> other = Stream.concat(
                        own.stream().map(part -> NodeUse.by(part.marks().holder())), Stream.ofNullable(use))
                .filter(found -> !found.allows(node))
                .findFirst();
        if (other.isPresent() && !own.isEmpty()) {
            return Optional.of(taken(own, other.get().evidence()));
        }
        return use == null ? Optional.of(NodeStep.WAIT.doing(Action.CHECK_USE)) : Optional.empty();
    }

    private static NodeStep taken(List<NodePart> parts, String evidence) {
        return NodeStep.report(NodePhase.TAKEN, evidence).doing(Action.NONE, parts);
    }
}
