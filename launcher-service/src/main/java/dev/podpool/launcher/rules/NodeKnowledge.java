package dev.podpool.launcher.rules;

import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.SealedCredential;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeProgress.AccountState;
import dev.podpool.launcher.rules.NodeProgress.Creates;
import dev.podpool.launcher.rules.NodeProgress.Stage;
import dev.podpool.launcher.rules.NodeStep.Action;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the launcher knows of one node: the allocator's record, what was observed, its own progress, and its retries.
 * None of it is stored. A launcher that takes a node over starts from the record and the cluster, and doubts the rest.
 */
public final class NodeKnowledge {
    /** The moment at which a call began, to tell whether its result is still about the present. */
    public record Moment(int orders, int sightings) {}

    public final ObservedParts observed = new ObservedParts();
    public final NodeProgress progress = new NodeProgress();
    public final CallRetries retries = new CallRetries();
    private @Nullable Node node;
    private int orders;

    public @Nullable Node node() {
        return node;
    }

    public Moment moment() {
        return new Moment(orders, observed.version());
    }

    /** The resources of which the cluster would reserve more than the node counts for, in whole thousandths. */
    public static List<String> undercounted(Node node, @Nullable Map<String, Double> reserved) {
        return Objects.requireNonNullElse(reserved, Map.<String, Double>of()).entrySet().stream()
                .filter(real -> Math.round(1000 * real.getValue())
                        > Math.round(1000 * node.getResources().getOrDefault(real.getKey(), 0.0)))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether an account may exist for the node. */
    public boolean mustRevoke() {
        return node != null && node.getCredentialOrdered() && progress.account() != AccountState.REVOKED;
    }

    /** Whether the node is ready, and promised to no request. */
    public boolean isWarm() {
        return node != null && node.getState() == NodeState.READY && node.getRequestId() == null;
    }

    /** Whether the cluster has yet to be told who has the node or, of a warm pod, that nobody does. */
    public boolean needsMark() {
        NodePart main = main();
        if (node == null || main == null) {
            return false;
        }
        String holder = PartMarks.holderOf(node);
        boolean worthSaying = !holder.equals(PartMarks.NOBODY) || (isWarm() && main.is(Kind.POD));
        // A holder's mark is never replaced.
        String mark = main.marks().holder();
        return worthSaying
                && (mark == null || (mark.equals(PartMarks.NOBODY) && !mark.equals(holder)))
                && !holder.equals(progress.markedFor());
    }

    /** What the requester gets: this attempt's pod, or the namespace. */
    public @Nullable NodePart main() {
        return node == null ? null : find(Kind.givenTo(node));
    }

    public @Nullable NodePart find(Kind kind) {
        return node == null ? null : observed.find(kind, node.getAttempt());
    }

    /**
     * Takes the node's record, and returns whether it asks for something new.
     *
     * @param next null if there is no live record, or the node is another launcher's
     * @param takenOver whether another launcher may have worked on it
     */
    public boolean ordered(@Nullable Node next, boolean takenOver, Instant now) {
        // A record of another run is that of another node with the same id.
        Node before = node != null && next != null && !Objects.equals(node.getRun(), next.getRun()) ? null : node;
        node = next;
        observed.compareWith(next);
        if (before == null) {
            boolean isNew = next != null && next.getState() == NodeState.LAUNCHING && next.getAttempt() == 1;
            progress.note(isNew && !takenOver && observed.isEmpty() ? Creates.NONE : Creates.IN_DOUBT);
            progress.learned(progress.creates() == Creates.NONE ? NodeUse.NONE : null);
        }
        if (next != null
                && next.getDoubtedIn() == null
                && !PartMarks.holderOf(next).equals(PartMarks.NOBODY)) {
            progress.learned(NodeUse.by(PartMarks.holderOf(next)));
        }
        if (before == null || next == null || before.getAttempt() != next.getAttempt()) {
            if (progress.stage() == Stage.POD_MADE) {
                progress.enter(find(Kind.NAMESPACE) == null ? Stage.ORDERED : Stage.NAMESPACE_MADE);
            }
            progress.reordered(true, now);
            progress.marked(null);
            progress.measured(null);
            notePod();
        } else if (before.getState() != next.getState()
                || !Objects.equals(before.getRequestId(), next.getRequestId())
                || !Objects.equals(before.getDoubtedIn(), next.getDoubtedIn())
                || before.getRequestEnded() != next.getRequestEnded()
                || !Objects.equals(before.getCredentialOrder(), next.getCredentialOrder())) {
            progress.reordered(before.getState() != next.getState(), now);
        } else {
            return false;
        }
        orders++;
        retries.reset();
        return true;
    }

    /** A watch shows a part. */
    public void saw(NodePart part, Instant now) {
        observed.watchSpoke();
        put(part, now);
    }

    /** A watch, or the answer to a delete, shows that a part is gone. */
    public void sawGone(NodePart part) {
        observed.watchSpoke();
        remove(part);
    }

    /** A create has answered. If a watch was quicker, what the watch showed stands. */
    public void made(NodePart part, Instant now) {
        if (observed.hasDeparted(part)) {
            return;
        }
        if (part.is(Kind.NAMESPACE) && observed.isOwn(part) && progress.stage() == Stage.ORDERED) {
            progress.enter(Stage.NAMESPACE_MADE);
        }
        if (!observed.has(part)) {
            put(part, now);
        }
    }

    /** The API server has said which pods and namespace there are. */
    public void read(Moment began, List<NodePart> found, Instant now) {
        if (!began.equals(moment())) {
            return;
        }
        Set<String> uids = found.stream().map(NodePart::uid).collect(Collectors.toSet());
        observed.parts().stream()
                .filter(part -> !part.is(Kind.CLAIM) && !uids.contains(part.uid()))
                .forEach(this::remove);
        found.forEach(part -> put(part, now));
        observed.confirm();
        if (progress.creates() == Creates.IN_DOUBT) {
            progress.note(Creates.ACCOUNTED_FOR);
        }
    }

    public void granted(Moment began, SealedCredential sealed) {
        if (began.orders() == orders) {
            progress.granted(sealed);
        }
    }

    public void succeeded(NodeStep step, Instant now) {
        progress.completed(step, now);
        retries.reset();
    }

    /** A refusal of an earlier order's call does not delay the present order. */
    public void refused(Moment began, Action action, CallRefusal cause, Instant now, double jitter) {
        progress.refused(action, cause);
        if (began.orders() == orders) {
            retries.refused(cause, now, jitter);
        }
    }

    private void put(NodePart part, Instant now) {
        observed.put(part, now);
        if (progress.creates() == Creates.NONE) {
            progress.note(Creates.ACCOUNTED_FOR);
        }
        notePod();
    }

    private void remove(NodePart part) {
        if (part.is(Kind.NAMESPACE) && observed.has(part) && progress.stage() == Stage.NAMESPACE_MADE) {
            progress.enter(Stage.ORDERED);
        }
        observed.remove(part);
    }

    /** The attempt's pod settles all doubt about its create, whoever sent that. */
    private void notePod() {
        if (progress.stage() != Stage.POD_MADE && find(Kind.POD) != null) {
            progress.enter(Stage.POD_MADE);
            progress.note(Creates.ACCOUNTED_FOR);
            retries.reset();
        }
    }
}
