package dev.podpool.launcher.rules;

import static java.util.Objects.requireNonNull;

import dev.podpool.events.Node;
import dev.podpool.launcher.rules.NodePart.Kind;
import dev.podpool.launcher.rules.Verdict.Health;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What watches and reads have shown of one node. Its times are those at which the launcher saw something, since the
 * clocks of the launcher, the broker and the cluster need not agree.
 */
public final class ObservedParts {
    private record Sighting(NodePart part, Instant first, Instant healthSince, Instant terminatingSince) {}

    private record Warning(int attempt, Verdict verdict) {}

    private final Map<String, Sighting> present = new LinkedHashMap<>(2);

    /** The last that was seen of each part that is gone, by uid. */
    private final Map<String, NodePart> departed = new LinkedHashMap<>(2);

    private @Nullable Warning warning;
    private Predicate<NodePart> isOwn = part -> true;
    private @Nullable String changedInput;
    private boolean confirmed;
    private int version;

    /** The node's own parts. */
    public List<NodePart> parts() {
        return all().filter(isOwn).toList();
    }

    /** The parts of another node that had the same id, before data was lost. Nothing is ever done to them. */
    List<NodePart> foreign() {
        return all().filter(isOwn.negate()).toList();
    }

    private Stream<NodePart> all() {
        return present.values().stream().map(Sighting::part);
    }

    public boolean isEmpty() {
        return all().noneMatch(isOwn);
    }

    public boolean isOwn(NodePart part) {
        return isOwn.test(part);
    }

    /** Without a record, every part counts as the node's own. */
    void compareWith(@Nullable Node record) {
        isOwn = part ->
                record == null || Objects.equals(record.getRun(), part.marks().run());
    }

    /** The pod of this attempt, or the namespace, which serves all attempts. */
    public @Nullable NodePart find(Kind kind, int attempt) {
        return parts().stream()
                .filter(part -> part.serves(kind, attempt))
                .findFirst()
                .orElse(null);
    }

    public boolean has(NodePart part) {
        return present.containsKey(part.uid());
    }

    boolean hasDeparted(NodePart part) {
        return departed.containsKey(part.uid());
    }

    /** Why a part that is gone had ended, if that was seen. */
    Optional<String> causeOfEnd(Kind kind, int attempt) {
        return departed.values().stream()
                .filter(part -> isOwn(part)
                        && part.serves(kind, attempt)
                        && part.verdict().ended())
                .map(part -> part.verdict().reason())
                .findFirst();
    }

    /** The verdict on a pod. While it starts, an event may know more than its status does. */
    Verdict verdictOn(NodePart pod) {
        return pod.verdict().is(Health.STARTING) && warning != null && warning.attempt() == pod.attempt()
                ? warning.verdict()
                : pod.verdict();
    }

    Instant firstSeen(NodePart part) {
        return sighting(part).first();
    }

    Instant healthSince(NodePart part) {
        return sighting(part).healthSince();
    }

    /** When the grace period of a terminating part ends. */
    Instant graceEnd(NodePart part) {
        return sighting(part).terminatingSince().plus(requireNonNull(part.grace()));
    }

    /** Whether the API server itself has given the parts, and no watch has spoken since. */
    boolean isConfirmed() {
        return confirmed;
    }

    /** Counts the events of watches, which tells whether one has overtaken a read. */
    int version() {
        return version;
    }

    /** Takes an event that tells of trouble with an attempt's pod or claims. A hopeless verdict stays. */
    public void warned(int attempt, Verdict verdict) {
        if (warning == null
                || warning.attempt() < attempt
                || (warning.attempt() == attempt && !warning.verdict().is(Health.HOPELESS))) {
            warning = new Warning(attempt, verdict);
        }
    }

    /** An input of the pod that has changed since the pod was made. */
    @Nullable
    String changedInput() {
        return changedInput;
    }

    public void inputChanged(String input) {
        changedInput = input;
    }

    void watchSpoke() {
        version++;
        confirmed = false;
    }

    void confirm() {
        confirmed = true;
    }

    void put(NodePart part, Instant now) {
        Sighting last = present.getOrDefault(part.uid(), new Sighting(part, now, now, now));
        Verdict before = last.part().verdict();
        // No event says that trouble is over, so a warning ends when its pod makes progress.
        if (warning != null
                && part.serves(Kind.POD, warning.attempt())
                && !before.equals(part.verdict())
                && !warning.verdict().is(Health.HOPELESS)) {
            warning = null;
        }
        present.put(
                part.uid(),
                new Sighting(
                        part,
                        last.first(),
                        before.is(part.verdict().health()) ? last.healthSince() : now,
                        last.part().isTerminating() ? last.terminatingSince() : now));
    }

    /** A namespace takes all that was in it along. */
    void remove(NodePart part) {
        Sighting last = present.remove(part.uid());
        departed.putIfAbsent(part.uid(), last == null || part.verdict().ended() ? part : last.part());
        if (last != null && part.is(Kind.NAMESPACE)) {
            all().filter(inside ->
                            !inside.is(Kind.NAMESPACE) && inside.namespace().equals(part.name()))
                    .toList()
                    .forEach(this::remove);
        }
    }

    private Sighting sighting(NodePart part) {
        return requireNonNull(present.get(part.uid()));
    }
}
