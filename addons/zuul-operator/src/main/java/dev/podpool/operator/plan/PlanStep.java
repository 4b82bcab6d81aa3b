package dev.podpool.operator.plan;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;

/** One thing to do to the cluster. */
public sealed interface PlanStep {
    ConditionType aspect();

    HasMetadata object();

    /** Create the object, or put it in the place of the existing one if they differ. */
    record Write(ConditionType aspect, HasMetadata object, Optional<? extends HasMetadata> existing)
            implements PlanStep {}

    record Delete(ConditionType aspect, HasMetadata object, DeletionPropagation propagation, String why)
            implements PlanStep {}
}
