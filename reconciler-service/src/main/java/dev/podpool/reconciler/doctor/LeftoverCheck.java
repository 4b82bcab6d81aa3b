package dev.podpool.reconciler.doctor;

import dev.podpool.kubernetes.Finding;
import dev.podpool.kubernetes.OtherInstallations;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether another installation, such as the one of an earlier data folder, has nodes in a pool.
 *
 * @param installation the id of this installation, or null if it is not known
 */
record LeftoverCheck(@Nullable String installation) implements ClusterCheck {
    @Override
    public void examine(ExaminedCluster target, Consumer<Finding> findings) {
        target.forEachPool((provider, pool) -> {
            try {
                String listing = target.client().raw(OtherInstallations.listing(provider, pool, installation));
                if (listing != null) {
                    OtherInstallations.in(DryRun.parse(listing), provider, pool, installation)
                            .forEach(findings);
                }
            } catch (KubernetesClientException e) {
                findings.accept(Finding.unchecked(
                        ExaminedCluster.subject(provider, pool), "for other installations' nodes", "list them", e));
            }
        });
    }
}
