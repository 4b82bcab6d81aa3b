package dev.podpool.launcher.rules;

import static dev.podpool.launcher.rules.NodePlanner.later;
import static java.util.Objects.requireNonNull;

import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodePhase;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeStep.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The next step for a node that is LAUNCHING. */
record LaunchPlanner(Node node, NodeKnowledge known, Instant now) {
    /** Long enough for a kubelet to try a pull a second and a third time. */
    private static final Duration SUSPECT_GRACE = Duration.ofSeconds(35);

    /** Most launches end within this time of their last call, and are not worth an event that says why they wait. */
    private static final Duration QUIET = Duration.ofSeconds(2);

    /** Lets a warm node's hand-over finish before the work on its replacement competes with it. */
    private static final Duration WARMING_PAUSE = Duration.ofMillis(60);

    private static final Duration FIRST_BACK_OFF = Duration.ofMillis(500);
    private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(30);

    NodeStep next(boolean watching) {

        return NodePlanner.unlessDenied(known, watching ? advance() : blocked("connecting to the cluster"));
    }

    private NodeStep advance() {
        NodePart pod = known.find(Kind.POD);
        if (pod != null) {
            return await(pod);
        }
        if (known.progress.stage() == NodeProgress.Stage.POD_MADE) {
            return NodeStep.report(
                    NodePhase.DISRUPTED,
                    known.observed.causeOfEnd(Kind.POD, node.getAttempt()).orElse(PodJudge.DELETED));
        }
        List<NodePart> leftovers = NodePlanner.leftovers(node, known);
        if (!leftovers.isEmpty()) {
            return blocked("waiting for " + leftovers.get(0) + " of the last attempt to go");
        }
        if (now.isBefore(start())) {
            return NodeStep.WAIT.wakingBy(start());
        }
        if (node.getAttempt() > 1 && known.progress.creates() == NodeProgress.Creates.IN_DOUBT) {
            return trying(Action.READ);
        }
        if (!SiteDriver.of(node.getSite()).sharesNamespace()) {
            NodePart namespace = known.find(Kind.NAMESPACE);
            if (namespace != null && namespace.isTerminating()) {
                return blocked("waiting for the deleted " + namespace + " to go");
            }
            if (known.progress.stage() == NodeProgress.Stage.ORDERED) {
                return trying(Action.MAKE_NAMESPACE);
            }
        }
        List<String> undercounted = NodeKnowledge.undercounted(node, known.progress.reserved());
        if (!undercounted.isEmpty()) {
            return NodeStep.report(
                    NodePhase.STARTING,
                    "the cluster would reserve more " + String.join(" and ", undercounted)
                            + " than its label asks for");
        }
        return node.getKind() == NodeKind.POD ? trying(Action.MAKE_POD) : handOver();
    }

    private NodeStep await(NodePart pod) {
        Verdict verdict = known.observed.verdictOn(pod);
        String reason = verdict.reason();
        return switch (verdict.health()) {
            case READY -> handOver();
            case HOPELESS -> NodeStep.report(NodePhase.HOPELESS, reason);
            case BROKEN, DEAD -> NodeStep.report(NodePhase.FAILED, reason);
            case DOOMED, REMOVED -> NodeStep.report(NodePhase.DISRUPTED, reason);
            case STARTING -> starting(pod, reason);
            case SUSPECT -> {
                Instant end = known.observed.healthSince(pod).plus(SUSPECT_GRACE);
                yield now.isBefore(end)
                        ? starting(pod, reason).wakingBy(end)
                        : NodeStep.report(NodePhase.FAILED, reason);
            }
        };
    }

    /** The pod's timeout starts when it is made, so a wait for quota does not count. Its credential is made meanwhile. */
    private NodeStep starting(NodePart pod, String reason) {
        NodeStep step = waiting(known.observed.firstSeen(pod), reason);
        return lacksCredential() && step.phase() != NodePhase.FAILED ? step.doing(Action.GRANT) : step;
    }

    private NodeStep handOver() {
        if (lacksCredential()) {
            return trying(Action.GRANT);
        }
        return known.needsMark() ? trying(Action.MARK) : NodeStep.report(NodePhase.READY, "");
    }

    private boolean lacksCredential() {
        return node.getCredentialOrder() != null && known.progress.credential() == null;
    }

    private NodeStep trying(Action action) {
        NodeStep step = known.retries.last() == null ? NodeStep.WAIT : blocked("");
        return step.phase() == NodePhase.FAILED ? step : step.doing(action);
    }

    private NodeStep blocked(String otherwise) {
        CallRefusal refusal = known.retries.last();
        if (refusal == null) {
            return waiting(start(), otherwise);
        }
        return refusal.is(CallRefusal.Kind.QUOTA)
                ? NodeStep.report(NodePhase.STARTING, refusal.message())
                : waiting(known.retries.since(), refusal.message());
    }

    private NodeStep waiting(Instant since, String reason) {
        int seconds = requireNonNull(node.getLaunch()).getTimeoutSeconds();
        Instant deadline = since.plusSeconds(seconds);
        if (!now.isBefore(deadline)) {
            return NodeStep.report(
                    NodePhase.FAILED, "not ready within the launch-timeout of " + seconds + " s: " + reason);
        }
        Instant speakAt =
                later(known.progress.stateSince(), known.progress.lastCall()).plus(QUIET);
        NodeStep step =
                now.isBefore(speakAt) ? NodeStep.WAIT.wakingBy(speakAt) : NodeStep.report(NodePhase.STARTING, reason);
        return step.wakingBy(deadline);
    }

    /** When the pause before a warm node, or the back-off before a later attempt, ends. */
    private Instant start() {
        Instant ordered = known.progress.stateSince();
        if (node.getAttempt() == 1) {
            return node.getRequestId() == null ? ordered.plus(WARMING_PAUSE) : ordered;
        }
        long millis = FIRST_BACK_OFF.toMillis() << Math.min(node.getAttempt() - 2, 10);
        return ordered.plusMillis(Math.min(millis, LONGEST_BACK_OFF.toMillis()));
    }
}
