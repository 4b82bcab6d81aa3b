package dev.podpool.operator.plan;

import java.util.List;

/** The steps for one Zuul, in order, and what keeps it from being ready. What no step names is left as it is. */
public record Plan(List<Step> steps, List<Finding> findings) {
    public static Plan refusal(String reason, String message) {
        return new Plan(List.of(), List.of(new Finding(Aspect.SPEC, reason, message)));
    }
}
