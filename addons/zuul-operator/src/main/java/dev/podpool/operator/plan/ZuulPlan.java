package dev.podpool.operator.plan;

import java.util.List;

/** The steps for one Zuul, in order, and what keeps it from being ready. What no step names is left as it is. */
public record ZuulPlan(List<PlanStep> steps, List<Obstacle> findings) {
    public static ZuulPlan refusal(String reason, String message) {
        return new ZuulPlan(List.of(), List.of(new Obstacle(ConditionType.SPEC, reason, message)));
    }
}
