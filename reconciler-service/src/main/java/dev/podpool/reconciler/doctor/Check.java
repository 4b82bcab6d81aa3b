package dev.podpool.reconciler.doctor;

import dev.podpool.kubernetes.Finding;
import java.util.function.Consumer;

/** One kind of examination of a cluster. It changes nothing there. {@link Doctor} lists them. */
@FunctionalInterface
public interface Check {
    void examine(Target target, Consumer<Finding> findings);
}
