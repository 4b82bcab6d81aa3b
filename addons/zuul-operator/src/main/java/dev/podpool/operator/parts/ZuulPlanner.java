package dev.podpool.operator.parts;

import static java.util.Comparator.comparing;

import dev.podpool.formats.KubernetesNames;
import dev.podpool.operator.plan.ConditionType;
import dev.podpool.operator.plan.ObservedNamespace;
import dev.podpool.operator.plan.PlanDraft;
import dev.podpool.operator.plan.ZuulPlan;
import dev.podpool.operator.resource.Zuul;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.Service;
import java.time.Instant;
import java.util.List;

/** The whole installation, part by part. No part waits for another to run: pods retry by themselves. */
public final class ZuulPlanner {
    public static final String NAMESPACE_TAKEN = "NamespaceTaken";

    private ZuulPlanner() {}

    public static ZuulPlan plan(Zuul zuul, ObservedNamespace observed, OperatorImages images, Instant now) {
        String name = zuul.getMetadata().getName();
        if (!KubernetesNames.isLabelValue(name)) {
            return ZuulPlan.refusal("InvalidName", "The name becomes a label, so it can have at most 63 characters");
        }
        String holder = holder(zuul, observed).getMetadata().getName();
        if (!holder.equals(name)) {
            return ZuulPlan.refusal(NAMESPACE_TAKEN, "A namespace holds one Zuul, and this one holds " + holder);
        }
        ZuulSpec spec;
        try {
            spec = ZuulSpec.read(zuul.getSpec());
        } catch (IllegalArgumentException e) {
            return ZuulPlan.refusal("InvalidConfig", String.valueOf(e.getMessage()));
        }
        var draft = new PlanDraft(zuul, spec, observed);
        draft.add(ConditionType.CERTIFICATES, part -> CertificatesPart.plan(part, now));
        draft.add(ConditionType.ZOOKEEPER, part -> ZooKeeperPart.plan(part, images));
        draft.add(ConditionType.DATABASE, part -> DatabasePart.plan(part, images));
        draft.add(ConditionType.ZUUL, ZuulServices::plan);
        draft.add(ConditionType.LAUNCHERS, part -> PodpoolPart.plan(part, images));
        draft.add(ConditionType.LAUNCHERS, LaunchersPart::plan);
        draft.add(ConditionType.REGISTRY, RegistryPart::plan);
        return draft.finish();
    }

    /** Objects have fixed names, so they belong to the Zuul that has them already, or else to the oldest. */
    private static Zuul holder(Zuul zuul, ObservedNamespace observed) {
        List<Service> services = observed.list(Service.class);
        return observed.list(Zuul.class).stream()
                .min(comparing((Zuul rival) ->
                                services.stream().noneMatch(service -> service.hasOwnerReferenceFor(rival)))
                        .thenComparing(rival -> rival.getMetadata().getCreationTimestamp())
                        .thenComparing(rival -> rival.getMetadata().getName()))
                .orElse(zuul);
    }
}
