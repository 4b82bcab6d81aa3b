package dev.podpool.operator.parts;

import static java.util.Comparator.comparing;

import dev.podpool.operator.plan.Aspect;
import dev.podpool.operator.plan.Draft;
import dev.podpool.operator.plan.Observed;
import dev.podpool.operator.plan.Plan;
import dev.podpool.operator.resource.Zuul;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.Service;
import java.time.Instant;
import java.util.List;

/** The whole installation, part by part. No part waits for another to run: pods retry by themselves. */
public final class Planner {
    public static final String NAMESPACE_TAKEN = "NamespaceTaken";

    private static final int MAX_NAME = 63;

    private Planner() {}

    public static Plan plan(Zuul zuul, Observed observed, Images images, Instant now) {
        String name = zuul.getMetadata().getName();
        if (name.length() > MAX_NAME) {
            return Plan.refusal("InvalidName", "The name becomes a label, so it can have at most 63 characters");
        }
        String holder = holder(zuul, observed).getMetadata().getName();
        if (!holder.equals(name)) {
            return Plan.refusal(NAMESPACE_TAKEN, "A namespace holds one Zuul, and this one holds " + holder);
        }
        ZuulSpec spec;
        try {
            spec = ZuulSpec.read(zuul.getSpec());
        } catch (IllegalArgumentException e) {
            return Plan.refusal("InvalidConfig", String.valueOf(e.getMessage()));
        }
        var draft = new Draft(zuul, spec, observed);
        draft.add(Aspect.CERTIFICATES, part -> Certificates.plan(part, now));
        draft.add(Aspect.ZOOKEEPER, part -> ZooKeeper.plan(part, images));
        draft.add(Aspect.DATABASE, part -> Database.plan(part, images));
        draft.add(Aspect.ZUUL, ZuulServices::plan);
        draft.add(Aspect.LAUNCHERS, part -> Launchers.plan(part, images));
        draft.add(Aspect.REGISTRY, Registry::plan);
        return draft.finish();
    }

    /** Objects have fixed names, so they belong to the Zuul that has them already, or else to the oldest. */
    private static Zuul holder(Zuul zuul, Observed observed) {
        List<Service> services = observed.list(Service.class);
        return observed.list(Zuul.class).stream()
                .min(comparing((Zuul rival) ->
                                services.stream().noneMatch(service -> service.hasOwnerReferenceFor(rival)))
                        .thenComparing(rival -> rival.getMetadata().getCreationTimestamp())
                        .thenComparing(rival -> rival.getMetadata().getName()))
                .orElse(zuul);
    }
}
