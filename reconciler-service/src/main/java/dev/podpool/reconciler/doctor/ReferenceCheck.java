package dev.podpool.reconciler.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Driver;
import dev.podpool.events.Pool;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.kubernetes.Finding;
import dev.podpool.kubernetes.PodReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Whether the secrets, config maps and claims that labels name exist. Admission does not look, and pods would hang. */
final class ReferenceCheck {
    private ReferenceCheck() {}

    static void examine(ExaminedCluster target, Consumer<Finding> findings) {
        Map<List<String>, Boolean> existing = new HashMap<>();
        target.forEachPool((provider, pool) -> pool.getTemplates().forEach(template -> {
            String subject = ExaminedCluster.subject(provider, pool, template);
            JsonNode spec = PodCheck.spec(template);
            List<PodReference> references = new ArrayList<>(PodReference.in(spec));
            references.removeIf(PodReference::optional);
            // A pod starts without its pull secret if the host has the image.
            spec.path("imagePullSecrets")
                    .forEach(secret -> references.add(
                            new PodReference("secrets", secret.path("name").asText(), true)));
            for (PodReference reference : references) {
                if (provider.getDriver() != Driver.OPENSHIFTPODS) {
                    findings.accept(Finding.warning(
                            subject,
                            "needs " + reference + ", which a node's new namespace does not have",
                            "have the cluster copy it to each new namespace, or use driver openshiftpods"));
                    continue;
                }
                try {
                    if (!existing.computeIfAbsent(
                            List.of(pool.getName(), reference.toString()),
                            key -> exists(target.client(), pool, reference))) {
                        findings.accept(new Finding(
                                reference.optional() ? Finding.Level.WARNING : Finding.Level.PROBLEM,
                                subject,
                                reference + " does not exist in namespace " + pool.getName(),
                                "create it, or correct its name in the label"));
                    }
                } catch (KubernetesClientException e) {
                    findings.accept(Finding.unchecked(
                            ExaminedCluster.subject(provider, pool),
                            "that its labels' " + reference.resource() + " exist",
                            "get " + reference.resource(),
                            e));
                }
            }
        }));
    }

    /** Asks for the metadata alone, so that no secret's content is read. */
    private static boolean exists(KubernetesClient client, Pool pool, PodReference reference) {
        var resources =
                switch (reference.resource()) {
                    case "secrets" -> client.secrets();
                    case "configmaps" -> client.configMaps();
                    default -> client.persistentVolumeClaims();
                };
        return KubernetesNames.isDnsSubdomain(reference.name())
                && resources
                                .inNamespace(pool.getName())
                                .withName(reference.name())
                                .getAsPartialObjectMetadata()
                        != null;
    }
}
