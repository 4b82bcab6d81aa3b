package dev.podpool.operator.plan;

import dev.podpool.operator.resource.Zuul;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** Whose an object is, and what of an existing object survives when the operator replaces it. */
public final class Ownership {
    private static final String MANAGED_BY = "app.kubernetes.io/managed-by";
    private static final String PODPOOL = "podpool";
    private static final String RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";

    private Ownership() {}

    /** Whether this operator has written it, as opposed to the existing operator or anyone else. */
    public static boolean isManaged(HasMetadata object) {
        return PODPOOL.equals(object.getMetadata().getLabels().get(MANAGED_BY));
    }

    /** Whether a secret of this name is rendered from others, so that nothing of the owner's may be kept in it. */
    static boolean isOverwritten(String secret) {
        return List.of("zuul-config", "zuul-registry-generated-config", "podpool-generated-config")
                .contains(secret);
    }

    static void own(HasMetadata object, Zuul zuul) {
        ObjectMeta owner = zuul.getMetadata();
        var reference =
                new OwnerReference(zuul.getApiVersion(), null, true, zuul.getKind(), owner.getName(), owner.getUid());
        object.getMetadata().setOwnerReferences(List.of(reference));
    }

    /** The existing operator leaves its secrets bare, and sometimes makes a secret the owner of its launchers. */
    static boolean mayAdopt(HasMetadata existing, HasMetadata wanted) {
        ObjectMeta metadata = existing.getMetadata();
        var labels = wanted.getMetadata().getLabels().entrySet();
        return existing instanceof Secret
                || metadata.getOwnerReferences().stream()
                        .anyMatch(owner -> owner.getKind().equals("Zuul"))
                || (!labels.isEmpty() && metadata.getLabels().entrySet().containsAll(labels));
    }

    /** Marks the object as managed. Other people's labels, annotations and finalizers stay on it. */
    static void takeOver(HasMetadata wanted, Optional<? extends HasMetadata> existing) {
        ObjectMeta metadata = wanted.getMetadata();
        var labels = new TreeMap<>(metadata.getLabels());
        labels.put(MANAGED_BY, PODPOOL);
        metadata.setLabels(labels);
        existing.ifPresent(before -> {
            before.getMetadata().getLabels().forEach(labels::putIfAbsent);
            metadata.setAnnotations(before.getMetadata().getAnnotations());
            metadata.setFinalizers(before.getMetadata().getFinalizers());
            metadata.setResourceVersion(before.getMetadata().getResourceVersion());
            if (before instanceof Secret secret) {
                ((Secret) wanted).setType(secret.getType());
                // A password may be provided by a secrets operator, which then owns it.
                if (metadata.getOwnerReferences().isEmpty()) {
                    metadata.setOwnerReferences(secret.getMetadata().getOwnerReferences());
                }
            }
            // Undoing "kubectl rollout restart" would stop the restart that it asks for.
            template(before)
                    .map(pods -> pods.getMetadata().getAnnotations().get(RESTARTED_AT))
                    .ifPresent(time -> template(wanted)
                            .orElseThrow()
                            .getMetadata()
                            .getAnnotations()
                            .put(RESTARTED_AT, time));
        });
    }

    private static Optional<PodTemplateSpec> template(HasMetadata object) {
        if (object instanceof StatefulSet set) {
            return Optional.of(set.getSpec().getTemplate());
        }
        return object instanceof Deployment deployment
                ? Optional.of(deployment.getSpec().getTemplate())
                : Optional.empty();
    }
}
