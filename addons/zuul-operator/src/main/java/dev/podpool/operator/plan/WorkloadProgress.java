package dev.podpool.operator.plan;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatus;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatus;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether a workload's pods are those of its latest spec, and ready. */
public final class WorkloadProgress {
    private WorkloadProgress() {}

    /** What the object still lacks; empty if it has rolled out or is no workload. */
    public static Optional<String> pending(HasMetadata object) {
        if (object instanceof StatefulSet set) {
            var status = requireNonNullElse(set.getStatus(), new StatefulSetStatus());
            return pending(
                    set,
                    set.getSpec().getReplicas(),
                    status.getObservedGeneration(),
                    status.getReplicas(),
                    status.getUpdatedReplicas(),
                    status.getReadyReplicas());
        }
        if (object instanceof Deployment deployment) {
            var status = requireNonNullElse(deployment.getStatus(), new DeploymentStatus());
            return pending(
                    deployment,
                    deployment.getSpec().getReplicas(),
                    status.getObservedGeneration(),
                    status.getReplicas(),
                    status.getUpdatedReplicas(),
                    status.getReadyReplicas());
        }
        return Optional.empty();
    }

    /** The message holds no counts, or each pod's progress would cost a write of the status. */
    private static Optional<String> pending(
            HasMetadata workload, int wanted, @Nullable Long generation, @Nullable Integer... counts) {
        boolean done =
                wanted == 0 || Objects.equals(generation, workload.getMetadata().getGeneration());
        for (Integer count : counts) {
            done &= requireNonNullElse(count, 0) == wanted;
        }
        return done ? Optional.empty() : Optional.of(ZuulObjects.of(workload) + " is not ready");
    }
}
