package dev.podpool.launcher.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Node;
import dev.podpool.kubernetes.AdmissionFix;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.manifests.PodVariables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Creates the pods of one cluster, and remembers what its admission demands of those that podpool has generated. */
public final class PodCreator {
    private static final int SECRET_LOOKS = 25;
    private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS);

    private final ApiServer api;
    private final PodInputs inputs;

    /** By pool and label. It is forgotten now and then, since a namespace's rules can change. */
    private final Map<List<String>, Set<AdmissionFix>> fixes = new ConcurrentHashMap<>();

    /** False on an OpenShift without an image registry, whose projects never get a pull secret. */
    private volatile boolean pullSecretsCome = true;

    public PodCreator(ApiServer api, PodInputs inputs) {
        this.api = api;
        this.inputs = inputs;
    }

    public void forgetAdmission() {
        fixes.clear();
    }

    CompletableFuture<JsonNode> create(Node node, boolean dryRun) {
        ObjectNode pod = Manifests.pod(node);
        String namespace = SiteDriver.namespaceOf(node);
        SiteDriver driver = SiteDriver.of(node.getSite());
        Set<String> read = node.getRequestId() == null
                ? PodInputs.of(pod.path("spec"), driver.sharesNamespace() ? namespace : null)
                : Set.of();
        PodVariables.fillIn(pod, inputs.environment());
        List<String> key = List.of(node.getSite().getPool(), node.getLabel());
        CompletableFuture<?> furnished = driver.rightsComeWithNamespace()
                ? awaitPullSecret(namespace, pullSecretsCome ? SECRET_LOOKS : 1)
                : completedFuture(null);
        return furnished
                .thenCompose(ready -> inputs.versions(namespace, read))
                .thenAccept(versions -> PartMarks.addInputs(pod, versions))
                .thenCompose(ready -> create(
                        node, dryRun, pod, key, isGenerated(node) ? fixes.getOrDefault(key, Set.of()) : Set.of()));
    }

    private CompletableFuture<JsonNode> create(
            Node node, boolean dryRun, ObjectNode pod, List<String> key, Set<AdmissionFix> made) {
        made.forEach(fix -> fix.apply(pod.withObjectProperty("spec")));
        String pods = ApiServer.core(SiteDriver.namespaceOf(node), "pods");
        return api.create(
                        dryRun ? pods + "?dryRun=All" : pods,
                        pod,
                        pods + "/" + ObjectNames.pod(node, node.getAttempt()))
                .exceptionallyCompose(failure -> {
                    Optional<AdmissionFix> fix = AdmissionFix.answering(
                            CallRefusedException.refusal(failure).message(), made);
                    if (fix.isEmpty() || !isGenerated(node)) {
                        return CompletableFuture.failedFuture(failure);
                    }
                    Set<AdmissionFix> more =
                            Stream.concat(made.stream(), fix.stream()).collect(Collectors.toSet());
                    fixes.put(key, more);
                    return create(node, dryRun, pod, key, more);
                });
    }

    /** A pod gets its account's pull secrets only when it is made, and a new project's account gets them a moment late. */
    private CompletableFuture<Void> awaitPullSecret(String project, int looks) {
        return api.call("GET", ApiServer.core(project, "serviceaccounts/default"), null)
                .handle((account, failure) ->
                        failure == null && !account.path("imagePullSecrets").isEmpty())
                .thenCompose(has -> {
                    if (has || looks == 1) {
                        pullSecretsCome = has;
                        return completedFuture(null);
                    }
                    return completedFuture(project)
                            .thenComposeAsync(same -> awaitPullSecret(same, looks - 1), AFTER_A_PAUSE);
                });
    }

    private static boolean isGenerated(Node node) {
        return requireNonNull(node.getLaunch()).getTemplate().getGenerated();
    }
}
