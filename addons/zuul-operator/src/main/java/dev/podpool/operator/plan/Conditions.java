package dev.podpool.operator.plan;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.podpool.operator.resource.Zuul;
import dev.podpool.operator.resource.ZuulStatus;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns findings into a status. The same findings give the same status, so a settled Zuul is not written. */
public final class Conditions {
    public static final String READY = "Ready";

    private static final int MAX_MESSAGE = 4000;

    private Conditions() {}

    public static ZuulStatus status(Zuul zuul, List<Obstacle> findings, Instant now) {
        List<Condition> conditions = new ArrayList<>();
        conditions.add(condition(
                zuul,
                READY,
                findings.stream()
                        .filter(finding -> finding.aspect() != ConditionType.STORAGE_CHANGE)
                        .toList(),
                now));
        // A refused spec was not planned, so the other conditions are unknown.
        boolean refused = findings.stream().anyMatch(finding -> finding.aspect() == ConditionType.SPEC);
        for (ConditionType aspect : refused ? List.of(ConditionType.SPEC) : List.of(ConditionType.values())) {
            conditions.add(condition(
                    zuul,
                    aspect.condition,
                    findings.stream()
                            .filter(finding -> finding.aspect() == aspect)
                            .toList(),
                    now));
        }
        return new ZuulStatus(zuul.getMetadata().getGeneration(), conditions);
    }

    public static Optional<Condition> find(Zuul zuul, String type) {
        return Optional.ofNullable(zuul.getStatus()).stream()
                .flatMap(status -> status.conditions().stream())
                .filter(condition -> type.equals(condition.getType()))
                .findAny();
    }

    private static Condition condition(Zuul zuul, String type, List<Obstacle> findings, Instant now) {
        // Obstacles that need a person are shown in place of those that only take time.
        boolean needsAction = findings.stream().anyMatch(Obstacle::needsAction);
        List<Obstacle> shown = findings.stream()
                .filter(finding -> finding.needsAction() == needsAction)
                .sorted(comparing(Obstacle::aspect))
                .toList();
        String status = shown.isEmpty() ? "True" : "False";
        String message = shown.stream().map(Obstacle::message).distinct().collect(joining("; "));
        String since = find(zuul, type)
                .filter(before -> status.equals(before.getStatus()))
                .map(Condition::getLastTransitionTime)
                .orElse(now.truncatedTo(SECONDS).toString());
        return new Condition(
                since,
                message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) + "..." : message,
                zuul.getMetadata().getGeneration(),
                shown.isEmpty() ? "AsRequested" : shown.get(0).reason(),
                status,
                type);
    }
}
