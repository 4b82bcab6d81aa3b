package dev.podpool.launcher.rules;

import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.Verdict.Health;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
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

    public NodeStep next(NodeKnowledge known, SiteView site, Instant now) {
        Node node = known.node();
        boolean watching = site.watching();
        if (node == null) {
            return known.observed.isEmpty() || !watching
                    ? NodeStep.WAIT
                    : NodeStep.report(
                                    NodePhase.STRAY,
                                    "found " + known.observed.parts().get(0) + " with no live record")
                            .doing(Action.NONE, known.observed.parts());
        }
        NodeStep step = (watching ? LostDataGuard.intervene(node, known) : Optional.<NodeStep>empty())
                .orElseGet(() -> follow(node, known, site, now));
        boolean paused = step.action() != Action.NONE && now.isBefore(known.retries.nextTry());
        return paused ? step.doing(Action.NONE).wakingBy(known.retries.nextTry()) : step;
    }

    private NodeStep follow(Node node, NodeKnowledge known, SiteView site, Instant now) {
        boolean watching = site.watching();
        NodeStep step =
                switch (node.getState()) {
                    case LAUNCHING -> new LaunchPlanner(node, known, now).next(watching);
                    case READY, IN_USE, HELD -> keep(node, known, site, now);
                    case STRAY -> watching ? keepStray(known) : NodeStep.WAIT;
                    case DELETING -> delete(node, known, watching, now);
                    case DELETED -> NodeStep.WAIT;
                };
        if (watching && node.getState() != NodeState.DELETING && node.getState() != NodeState.STRAY) {
            step = removing(step, Action.CLEAR, leftovers(node, known), known, now);
        }
        return step;
    }

    /** What earlier attempts made, which includes a create that landed late. */
    static List<NodePart> leftovers(Node node, NodeKnowledge known) {
        return known.observed.parts().stream()
                .filter(part -> !part.is(Kind.NAMESPACE) && part.attempt() < node.getAttempt())
                .toList();
    }

    /** Ends in HOPELESS if the last refusal is final, and otherwise goes on with the given step. */
    static NodeStep unlessDenied(NodeKnowledge known, NodeStep step) {
        CallRefusal refusal = known.retries.finalRefusal();
        return refusal == null ? step : NodeStep.report(NodePhase.HOPELESS, refusal.message());
    }

    private static NodeStep keep(Node node, NodeKnowledge known, SiteView site, Instant now) {
        boolean watching = site.watching();
        String death = watching ? death(node, known) : null;
        if (death != null) {
            return lost(known, death);
        }
        NodePart main = known.main();
        if (known.isWarm()
                && main != null
                && main.host() != null
                && site.cordoned().test(main.host())) {
            return NodeStep.report(NodePhase.DISRUPTED, "its host " + main.host() + " is cordoned");
        }
        if (known.isWarm() && known.observed.changedInput() != null) {
            return NodeStep.report(
                    NodePhase.DISRUPTED, known.observed.changedInput() + " has changed since its pod was made");
        }
        if (watching
                && node.getRequestEnded()
                && node.getCredentialOrdered()
                && known.progress.account() != NodeProgress.AccountState.JOBS_REVOKED) {
            return NodeStep.WAIT.doing(Action.REVOKE);
        }
        if (node.getCredentialOrder() == null) {
            if (watching && known.needsMark()) {
                return NodeStep.WAIT.doing(Action.MARK);
            }
            if (watching && node.getDoubtedIn() != null) {
                return NodeStep.report(NodePhase.READY, "");
            }
            boolean unprepared = known.isWarm()
                    && node.getCredentialOrdered()
                    && known.progress.account() == NodeProgress.AccountState.UNKNOWN;
            return watching && unprepared ? NodeStep.WAIT.doing(Action.PREPARE) : NodeStep.WAIT;
        }
        if (known.progress.credential() != null) {
            return NodeStep.report(NodePhase.READY, "");
        }
        NodeStep grant = watching ? NodeStep.WAIT.doing(Action.GRANT) : NodeStep.WAIT;
        CallRefusal refusal = known.retries.last();
        if (refusal != null
                && node.getState() == NodeState.READY
                && now.isAfter(known.retries.since().plus(GRANT_PATIENCE))) {
            grant = NodeStep.report(NodePhase.LOST, refusal.message());
        }
        return unlessDenied(known, grant);
    }

    /** Why the node is lost, if it is. One in use is lost only when it has ended, and a warm one when it is not ready. */
    private static @Nullable String death(Node node, NodeKnowledge known) {
        NodePart main = known.main();
        if (main == null) {
            return known.observed
                    .causeOfEnd(Kind.givenTo(node), node.getAttempt())
                    .orElse("it no longer exists in the cluster, and podpool did not delete it");
        }
        Verdict verdict = main.verdict();
        Optional<String> loss = Optional.ofNullable(main.job()).flatMap(job -> job.lossSince(node.getRestarts()));
        boolean unfit = node.getState() == NodeState.READY && !verdict.is(Health.READY);
        return verdict.ended() ? verdict.reason() : loss.orElse(unfit ? verdict.reason() : null);
    }

    private static NodeStep keepStray(NodeKnowledge known) {
        boolean alive = known.observed.parts().stream()
                .anyMatch(part -> !part.is(Kind.CLAIM) && !part.verdict().ended());
        return alive ? NodeStep.WAIT : lost(known, "nothing of it runs any more");
    }

    /** LOST leads to deletion, so it is reported only after a read has confirmed what the watch showed. */
    private static NodeStep lost(NodeKnowledge known, String cause) {
        return known.observed.isConfirmed() ? NodeStep.report(NodePhase.LOST, cause) : NodeStep.WAIT.doing(Action.READ);
    }

    private NodeStep delete(Node node, NodeKnowledge known, boolean watching, Instant now) {
        boolean revoke = known.mustRevoke();
        NodeProgress.Creates creates = known.progress.creates();
        boolean nothingLeft =
                watching && known.observed.isEmpty() && creates == NodeProgress.Creates.ACCOUNTED_FOR && !revoke;
        if (nothingLeft || creates == NodeProgress.Creates.NONE) {
            return NodeStep.report(NodePhase.GONE, "");
        }
        Instant due = known.observed.parts().stream()
                .filter(part -> part.is(Kind.POD) && part.isTerminating())
                .map(known.observed::graceEnd)
                .reduce(known.progress.stateSince(), NodePlanner::later);
        Instant overdue = due.plus(stuckAfter);
        NodeStep step = now.isBefore(overdue)
                ? NodeStep.WAIT.wakingBy(overdue)
                : NodeStep.report(NodePhase.STUCK, remains(known));
        if (!watching) {
            return step;
        }
        Instant readAt = known.observed.isEmpty()
                ? now
                : later(due, known.progress.lastCall()).plus(LINGERING);
        step = now.isBefore(readAt) ? step.wakingBy(readAt) : step.doing(Action.READ);
        // A project drops out of its owner's sight before it is empty, so its pod has to go first.
        boolean podFirst = SiteDriver.of(node.getSite()).rightsComeWithNamespace()
                && known.observed.parts().stream().anyMatch(part -> part.is(Kind.POD));
        List<NodePart> parts = known.observed.parts().stream()
                .filter(part -> !podFirst || part.is(Kind.POD))
                .toList();
        return removing(revoke ? step.doing(Action.DELETE) : step, Action.DELETE, parts, known, now);
    }

    /** Deletes what is not yet going: claims after their pod, and by force a pod that is overdue. */
    private NodeStep removing(NodeStep step, Action action, List<NodePart> parts, NodeKnowledge known, Instant now) {
        boolean podLeft = parts.stream().anyMatch(part -> part.is(Kind.POD));
        List<NodePart> standing = parts.stream()
                .filter(part -> !part.isTerminating() && !known.progress.hasDeleted(part))
                .filter(part -> !podLeft || !part.is(Kind.CLAIM))
                .toList();
        if (!standing.isEmpty()) {
            return step.doing(action, standing);
        }
        List<NodePart> overdue = parts.stream()
                .filter(part -> part.is(Kind.POD) && !known.progress.hasForced(part))
                .filter(pod -> pod.isTerminating()
                        && !now.isBefore(known.observed.graceEnd(pod).plus(stuckAfter)))
                .toList();
        return overdue.isEmpty() ? step : step.doing(Action.FORCE, overdue);
    }

    private static String remains(NodeKnowledge known) {
        CallRefusal refusal = known.retries.last();
        if (refusal != null) {
            return refusal.message();
        }
        return known.observed.isEmpty()
                ? "the cluster has not confirmed the deletion"
                : known.observed.parts().stream()
                        .map(part -> part + " is still there"
                                + (part.isTerminating() ? ": " + part.verdict().reason() : ""))
                        .sorted()
                        .collect(Collectors.joining("; "));
    }

    static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }
}
