package dev.podpool.launcher.rules;

import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodeState;
import dev.podpool.events.SealedCredential;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.Verdict.Health;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the launcher knows of one node: the allocator's record, the parts seen, and how its own calls went. None of it
 * is stored. A launcher that takes a node over starts from the record and the cluster, and doubts the rest.
 */
public final class NodeKnowledge {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);

    /** How long RBAC or admission must keep refusing, as new rights take a moment to spread. */
    private static final Duration DENIAL_GRACE = Duration.ofSeconds(4);

    /** A server that has just restarted denies everything until it has read all roles. */
    private static final Duration GRACE_AFTER_OUTAGE = Duration.ofSeconds(60);

    @Nullable
    Node node;

    final List<NodePart> parts = new ArrayList<>(1);

    /** By uid, the parts that are gone, and those that this launcher deleted or forced. */
    private final Set<String> gone = new HashSet<>();

    final Set<String> deleted = new HashSet<>();
    final Set<String> forced = new HashSet<>();

    /** Nothing was ever made, so nothing need be asked of the cluster. */
    boolean untouched;
    /** No create can have landed that the parts do not show. */
    boolean certain;
    /** The parts are as the API server itself just gave them. */
    boolean fresh;

    boolean namespaceMade;
    boolean podMade;
    boolean preparationTried;
    private boolean prepared;
    private boolean revoked;
    String lastWords = "";
    Instant orderedAt = Instant.EPOCH;
    Instant actedAt = Instant.EPOCH;
    Instant suspectSince = NodeStep.NEVER;

    @Nullable
    Verdict warning;

    @Nullable
    String cordonedHost;

    @Nullable
    SealedCredential credential;

    @Nullable
    CallRefusal refusal;

    Instant refusedSince = Instant.EPOCH;
    Instant retryAt = Instant.EPOCH;
    private Instant graceEnd = Instant.EPOCH;
    private Instant lastRefusedAt = Instant.EPOCH;
    private int refusals;
    private int orders;
    private int sightings;

    /** The moment at which a call began, to tell whether its result is still about the present. */
    public record Mark(int orders, int sightings) {}

    public @Nullable Node node() {
        return node;
    }

    public List<NodePart> parts() {
        return List.copyOf(parts);
    }

    public @Nullable SealedCredential credential() {
        return credential;
    }

    /** Whether an account may exist for the node. */
    public boolean mustRevoke() {
        return node != null && node.getCredentialOrdered() && !revoked;
    }

    /** Whether it is ready, and no request's. */
    public boolean isWarm() {
        return node != null && node.getState() == NodeState.READY && node.getRequestId() == null;
    }

    public void noteCordons(Predicate<String> isCordoned) {
        NodePart pod = find(Kind.POD);
        cordonedHost = pod != null && pod.host() != null && isCordoned.test(pod.host()) ? pod.host() : null;
    }

    public Mark mark() {
        return new Mark(orders, sightings);
    }

    /** What the requester gets: this attempt's pod, or the namespace. */
    public @Nullable NodePart main() {
        return find(node != null && node.getKind() == NodeKind.POD ? Kind.POD : Kind.NAMESPACE);
    }

    public @Nullable NodePart find(Kind kind) {
        for (NodePart part : parts) {
            if (part.is(kind) && (kind == Kind.NAMESPACE || (node != null && part.attempt() == node.getAttempt()))) {
                return part;
            }
        }
        return null;
    }

    /**
     * Takes the node's record, and returns whether it asks for something new.
     *
     * @param next null if there is no live record, or the node is another launcher's
     * @param takenOver whether another launcher may have worked on it
     */
    public boolean ordered(@Nullable Node next, boolean takenOver, Instant now) {
        Node before = node;
        node = next;
        if (before == null) {
            untouched = !takenOver && next != null && isNew(next) && parts.isEmpty();
            certain = untouched;
        }
        if (before == null || next == null || before.getAttempt() != next.getAttempt()) {
            podMade = false;
            warning = null;
            lastWords = "";
            suspectSince = NodeStep.NEVER;
            orderedAt = now;
            notePod(now);
        } else if (before.getState() == next.getState()
                && Objects.equals(before.getRequestId(), next.getRequestId())
                && Objects.equals(before.getCredentialOrder(), next.getCredentialOrder())) {
            return false;
        }
        orders++;
        credential = null;
        revoked = false;
        forgetRefusal();
        return true;
    }

    private static boolean isNew(Node node) {
        return node.getState() == NodeState.LAUNCHING && node.getAttempt() == 1;
    }

    /** A watch shows a part. */
    public void saw(NodePart part, Instant now) {
        sightings++;
        fresh = false;
        put(part, now);
    }

    /** A cache holds a part, which is news only if a read or a delete was wrong to find it gone. */
    public void recall(NodePart part, Instant now) {
        if (!has(part)) {
            saw(part, now);
        }
    }

    /** A watch, or the answer to a delete, shows that a part is gone. */
    public void sawGone(NodePart part) {
        sightings++;
        fresh = false;
        remove(part);
    }

    /** An event tells of trouble with an attempt's pod or claims. */
    public void warned(int attempt, Verdict verdict) {
        boolean current = node == null || node.getAttempt() == attempt;
        if (current && (warning == null || !warning.is(Health.HOPELESS))) {
            warning = verdict;
        }
    }

    /** A create has answered. A watch may have been quicker, and then knows better. */
    public void made(NodePart part, Instant now) {
        if (gone.contains(part.uid())) {
            return;
        }
        namespaceMade |= part.is(Kind.NAMESPACE);
        if (!has(part)) {
            put(part, now);
        }
    }

    /** The API server has said which pods and namespace there are. */
    public void read(Mark began, List<NodePart> found, Instant now) {
        if (!began.equals(mark())) {
            return;
        }
        for (NodePart known : parts()) {
            if (!known.is(Kind.CLAIM)
                    && found.stream().noneMatch(part -> part.uid().equals(known.uid()))) {
                remove(known);
            }
        }
        found.forEach(part -> put(part, now));
        fresh = true;
        certain = true;
    }

    /** It is tried once. If it fails, a grant does all the work, and reports what is wrong. */
    public void prepared(boolean done) {
        preparationTried = true;
        prepared = done;
    }

    /** Whether its account and rights exist, so that a credential takes only a token. */
    public boolean isPrepared() {
        return prepared;
    }

    public void granted(Mark began, SealedCredential sealed) {
        if (began.orders() == orders) {
            credential = sealed;
        }
    }

    public void succeeded(NodeStep step, Instant now) {
        step.parts().forEach(part -> (step.action() == Action.FORCE ? forced : deleted).add(part.uid()));
        revoked |= step.action() == Action.DELETE;
        actedAt = now;
        forgetRefusal();
    }

    /**
     * A call, or a watch that cannot start, was refused.
     *
     * @param jitter from 0 to 1, so that nodes refused together do not all return together
     */
    public void refused(Mark began, Action action, CallRefusal cause, Instant now, double jitter) {
        if (action.makes() && (cause.inDoubt() || action == Action.MAKE_NAMESPACE)) {
            // A project is made in two calls, so even a plain refusal may leave one behind.
            untouched = false;
            certain = false;
        }
        prepared = false;
        if (began.orders() != orders) {
            return;
        }
        if (refusal == null || !refusal.is(cause.kind())) {
            refusedSince = now;
            graceEnd = now;
            if (cause.is(CallRefusal.Kind.DENIED)) {
                graceEnd = now.plus(refusal != null && refusal.inDoubt() ? GRACE_AFTER_OUTAGE : DENIAL_GRACE);
                refusals = 0;
            }
        }
        refusal = cause;
        lastRefusedAt = now;
        long pause = Math.min(FIRST_PAUSE.toMillis() << Math.min(refusals++, 10), LONGEST_PAUSE.toMillis());
        retryAt = now.plus(cause.retryAfter()).plusMillis((long) (pause * (1 + jitter) / 2));
        if (now.isBefore(graceEnd) && retryAt.isAfter(graceEnd)) {
            retryAt = graceEnd;
        }
    }

    /** The refusal, if no further try can help. Time alone makes none final: the cluster has to say it again. */
    @Nullable
    CallRefusal finalRefusal() {
        boolean lasting = refusal != null && (refusal.is(CallRefusal.Kind.DENIED) || refusal.is(CallRefusal.Kind.INVALID));
        return lasting && !lastRefusedAt.isBefore(graceEnd) ? refusal : null;
    }

    /** Ends the pause of a node that waits for quota, and returns whether it did. */
    public boolean quotaFreed() {
        if (refusal == null || !refusal.is(CallRefusal.Kind.QUOTA)) {
            return false;
        }
        refusals = 0;
        retryAt = Instant.EPOCH;
        return true;
    }

    public void forgetRefusal() {
        refusal = null;
        refusals = 0;
        retryAt = Instant.EPOCH;
    }

    private boolean has(NodePart part) {
        return parts.stream().anyMatch(known -> known.uid().equals(part.uid()));
    }

    private void put(NodePart part, Instant now) {
        NodePart pod = find(Kind.POD);
        boolean movedOn =
                pod != null && pod.uid().equals(part.uid()) && !pod.verdict().equals(part.verdict());
        if (movedOn && warning != null && !warning.is(Health.HOPELESS)) {
            // No event says that trouble is over.
            warning = null;
        }
        parts.removeIf(known -> known.uid().equals(part.uid()));
        parts.add(part);
        untouched = false;
        notePod(now);
    }

    private void remove(NodePart part) {
        NodePart main = main();
        if (main != null && main.uid().equals(part.uid()) && main.verdict().ended()) {
            lastWords = main.verdict().reason();
        }
        gone.add(part.uid());
        boolean known = parts.removeIf(other -> other.uid().equals(part.uid()));
        if (known && part.is(Kind.NAMESPACE)) {
            namespaceMade = false;
            parts.removeIf(inside -> !inside.is(Kind.NAMESPACE));
        }
    }

    private void notePod(Instant now) {
        NodePart pod = find(Kind.POD);
        if (pod == null) {
            return;
        }
        if (!podMade) {
            podMade = true;
            certain = true;
            forgetRefusal();
        }
        if (!pod.verdict().is(Health.SUSPECT)) {
            suspectSince = NodeStep.NEVER;
        } else if (suspectSince.equals(NodeStep.NEVER)) {
            suspectSince = now;
        }
    }
}
