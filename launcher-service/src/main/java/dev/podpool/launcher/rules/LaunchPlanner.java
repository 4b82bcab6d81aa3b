package dev.podpool.launcher.rules;

import static dev.podpool.launcher.rules.NodePlanner.later;
import static java.util.Objects.requireNonNull;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodePhase;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.Verdict.Health;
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
        if (known.parts.stream().anyMatch(part -> part.attempt() > node.getAttempt())) {
            // Our record is out of date, and the newer one is on its way.
            return NodeStep.WAIT;
        }
        return NodePlanner.unlessDenied(known, watching ? advance() : blocked("connecting to the cluster"));
    }

    private NodeStep advance() {
        NodePart pod = known.find(Kind.POD);
        if (pod != null) {
            return await(pod);
        }
        if (known.podMade) {
            return NodeStep.report(
                    NodePhase.DISRUPTED, known.lastWords.isEmpty() ? "the pod was deleted" : known.lastWords);
        }
        List<NodePart> leftovers = NodePlanner.leftovers(node, known);
        if (!leftovers.isEmpty()) {
            return blocked("waiting for " + leftovers.get(0) + " of the last attempt to go");
        }
        if (now.isBefore(start())) {
            return NodeStep.WAIT.wakingBy(start());
        }
        if (node.getAttempt() > 1 && !known.certain) {
            return trying(Action.READ);
        }
        if (node.getSite().getDriver() != Driver.OPENSHIFTPODS) {
            NodePart namespace = known.find(Kind.NAMESPACE);
            if (namespace != null && namespace.deletedAt() != null) {
                return blocked("waiting for the deleted " + namespace + " to go");
            }
            if (!known.namespaceMade) {
                return trying(Action.MAKE_NAMESPACE);
            }
        }
        return node.getKind() == NodeKind.POD ? trying(Action.MAKE_POD) : handOver();
    }

    private NodeStep await(NodePart pod) {
        Verdict verdict = pod.verdict();
        Verdict warning = known.warning;
        if (verdict.is(Health.STARTING) && warning != null) {
            verdict = warning;
        }
        String reason = verdict.reason();
        return switch (verdict.health()) {
            case READY -> handOver();
            case HOPELESS -> NodeStep.report(NodePhase.HOPELESS, reason);
            case BROKEN, DEAD -> NodeStep.report(NodePhase.FAILED, reason);
            case DOOMED, REMOVED -> NodeStep.report(NodePhase.DISRUPTED, reason);
            case STARTING -> starting(pod, reason);
            case SUSPECT -> {
                Instant end = known.suspectSince.plus(SUSPECT_GRACE);
                yield now.isBefore(end) ? starting(pod, reason).wakingBy(end) : NodeStep.report(NodePhase.FAILED, reason);
            }
        };
    }

    /** The time that it waited for quota is not held against the pod. Its credential is made while it starts. */
    private NodeStep starting(NodePart pod, String reason) {
        // Kubernetes rounds the time of creation down to the second.
        NodeStep step = waiting(later(node.getStateSince(), pod.createdAt().plusSeconds(1)), reason);
        return lacksCredential() && step.phase() != NodePhase.FAILED ? step.doing(Action.GRANT) : step;
    }

    private NodeStep handOver() {
        return lacksCredential() ? trying(Action.GRANT) : NodeStep.report(NodePhase.READY, "");
    }

    private boolean lacksCredential() {
        return node.getCredentialOrder() != null && known.credential == null;
    }

    private NodeStep trying(Action action) {
        NodeStep step = known.refusal == null ? NodeStep.WAIT : blocked("");
        return step.phase() == NodePhase.FAILED ? step : step.doing(action);
    }

    private NodeStep blocked(String otherwise) {
        CallRefusal refusal = known.refusal;
        if (refusal == null) {
            return waiting(later(start(), known.orderedAt), otherwise);
        }
        return refusal.is(CallRefusal.Kind.QUOTA)
                ? NodeStep.report(NodePhase.STARTING, refusal.message())
                : waiting(known.refusedSince, refusal.message());
    }

    private NodeStep waiting(Instant since, String reason) {
        int seconds = requireNonNull(node.getLaunch()).getTimeoutSeconds();
        Instant deadline = since.plusSeconds(seconds);
        if (!now.isBefore(deadline)) {
            return NodeStep.report(NodePhase.FAILED, "not ready within the launch-timeout of " + seconds + " s: " + reason);
        }
        Instant speakAt = later(known.orderedAt, known.actedAt).plus(QUIET);
        NodeStep step = now.isBefore(speakAt) ? NodeStep.WAIT.wakingBy(speakAt) : NodeStep.report(NodePhase.STARTING, reason);
        return step.wakingBy(deadline);
    }

    /** When the pause or back-off ends. For a first attempt, the broker's clock plays no part. */
    private Instant start() {
        if (node.getAttempt() == 1) {
            return node.getRequestId() == null ? known.orderedAt.plus(WARMING_PAUSE) : Instant.EPOCH;
        }
        long millis = FIRST_BACK_OFF.toMillis() << Math.min(node.getAttempt() - 2, 10);
        return node.getStateSince().plusMillis(Math.min(millis, LONGEST_BACK_OFF.toMillis()));
    }
}
