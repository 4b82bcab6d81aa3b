package dev.podpool.reconciler.doctor;

import dev.podpool.kubernetes.Finding;
import java.util.function.Consumer;

/** One kind of examination of a cluster. It changes nothing there. {@link Doctor} lists them. */
@FunctionalInterface
public interface ClusterCheck {
    void examine(ExaminedCluster target, Consumer<Finding> findings);
}
