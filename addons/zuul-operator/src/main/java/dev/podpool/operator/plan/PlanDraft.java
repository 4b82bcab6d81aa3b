package dev.podpool.operator.plan;

import dev.podpool.operator.resource.Zuul;
import dev.podpool.operator.resource.ZuulSpec;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A plan in the making, to which each part adds its share. */
public final class PlanDraft {
    final Zuul zuul;
    final ZuulSpec spec;
    final ObservedNamespace observed;
    final List<PlanStep> steps = new ArrayList<>();
    final Set<Obstacle> findings = new LinkedHashSet<>();

    public PlanDraft(Zuul zuul, ZuulSpec spec, ObservedNamespace observed) {
        this.zuul = zuul;
        this.spec = spec;
        this.observed = observed;
    }

    /** A part that is blocked takes no step at all, so that what runs keeps running on its last good settings. */
    public void add(ConditionType aspect, Consumer<PartPlan> author) {
        var part = new PartPlan(this, aspect);
        try {
            author.accept(part);
        } catch (InvalidSpecException invalid) {
            part.block("InvalidConfig", String.valueOf(invalid.getMessage()));
        }
        if (!part.isBlocked()) {
            steps.addAll(part.steps);
        }
    }

    public ZuulPlan finish() {
        return new ZuulPlan(List.copyOf(steps), List.copyOf(findings));
    }
}
