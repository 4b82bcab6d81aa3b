package dev.podpool.reconciler.doctor;

import dev.podpool.events.Config;
import dev.podpool.events.Provider;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Finding;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs checks on every cluster of a config, side by side. */
public record Doctor(Clusters clusters, List<ClusterCheck> checks) {
    private static final int CLUSTERS_AT_ONCE = 16;

    /** What the reconciler checks when a config arrives. Its account is not the launcher's, so rights are left out. */
    public static Doctor forReconciler(Clusters clusters) {
        return new Doctor(
                clusters,
                List.of(NamespaceCheck::examine, StorageCheck::examine, PodCheck::examine, ReferenceCheck::examine));
    }

    /** What {@code podpool doctor} checks. */
    public static Doctor forCommand(Clusters clusters) {
        List<ClusterCheck> checks = new ArrayList<>();
        checks.add(new RightsCheck(clusters));
        checks.addAll(forReconciler(clusters).checks());
        return new Doctor(clusters, checks);
    }

    /** Also looks for the nodes of other installations than this one, which is null if it is not known. */
    public Doctor withLeftoversOfOthersThan(@Nullable String installation) {
        return new Doctor(
                clusters,
                Stream.concat(checks.stream(), Stream.of(new LeftoverCheck(installation)))
                        .toList());
    }

    public List<Finding> examine(Config config) throws InterruptedException {
        List<Callable<Set<Finding>>> visits = new ArrayList<>();
        Clusters.usedBy(config).forEach((context, providers) -> visits.add(() -> visit(config, context, providers)));
        ExecutorService threads = Executors.newFixedThreadPool(CLUSTERS_AT_ONCE);
        try {
            List<Finding> findings = new ArrayList<>();
            for (Future<Set<Finding>> visit : threads.invokeAll(visits)) {
                findings.addAll(visit.get());
            }
            return findings;
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } finally {
            threads.shutdownNow();
        }
    }

    private Set<Finding> visit(Config config, String context, List<Provider> providers) {
        Set<Finding> findings = new LinkedHashSet<>();
        String subject = Clusters.describe(context);
        try (KubernetesClient client = clusters.connect(context)) {
            String version = client.getKubernetesVersion().getGitVersion();
            Optional<String> user = Clusters.userOf(client);
            if (user.equals(Optional.of(Clusters.ANONYMOUS))) {
                return Set.of(Finding.problem(
                        subject,
                        "the cluster takes podpool for " + Clusters.ANONYMOUS,
                        "give the context a user whose credentials this cluster knows"));
            }
            findings.add(Finding.ok(
                    subject,
                    "Kubernetes " + version + " at " + client.getMasterUrl()
                            + user.map(name -> ", as " + name).orElse("")));
            var target = new ExaminedCluster(config, context, providers, client);
            checks.forEach(check -> check.examine(target, findings::add));
        } catch (RuntimeException e) {
            findings.add(Finding.problem(
                    subject,
                    "cannot use the cluster: " + Clusters.reason(e),
                    "correct the provider's context or KUBECONFIG, and try it with kubectl"));
        }
        return findings;
    }
}
