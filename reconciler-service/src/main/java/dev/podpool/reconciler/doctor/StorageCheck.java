package dev.podpool.reconciler.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.kubernetes.Finding;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Whether the storage classes that claims name exist, and whether there is a default for those that name none. */
final class StorageCheck {
    private static final List<String> DEFAULT_MARKS =
            List.of("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class");

    private record ClassNeed(String subject, Optional<String> storageClass) {}

    private StorageCheck() {}

    static void examine(ExaminedCluster target, Consumer<Finding> findings) {
        Set<ClassNeed> needs = new LinkedHashSet<>();
        target.forEachPool((provider, pool) -> pool.getTemplates().forEach(template -> {
            for (JsonNode claim : PodCheck.spec(template).findValues("volumeClaimTemplate")) {
                var name =
                        Optional.ofNullable(claim.at("/spec/storageClassName").textValue());
                // An empty name asks for a volume that has no class.
                if (!name.equals(Optional.of(""))) {
                    needs.add(new ClassNeed(ExaminedCluster.subject(provider, pool, template), name));
                }
            }
        }));
        if (needs.isEmpty()) {
            return;
        }
        try {
            List<StorageClass> classes =
                    target.client().storage().v1().storageClasses().list().getItems();
            needs.forEach(need -> findings.accept(judge(need, classes)));
        } catch (KubernetesClientException e) {
            findings.accept(Finding.unchecked(target.subject(), "storage classes", "list storageclasses", e));
        }
    }

    private static Finding judge(ClassNeed need, List<StorageClass> classes) {
        List<String> names = classes.stream().map(StorageCheck::name).toList();
        String cure = names.isEmpty()
                ? "give the cluster a storage class"
                : "set storage-class-name to one of " + String.join(", ", names);
        if (need.storageClass().isPresent()) {
            String name = need.storageClass().get();
            return names.contains(name)
                    ? Finding.ok(need.subject(), "storage class " + name)
                    : Finding.problem(need.subject(), "storage class " + name + " does not exist", cure);
        }
        return classes.stream()
                .filter(StorageCheck::isDefault)
                .findFirst()
                .map(found -> Finding.ok(need.subject(), "storage class " + name(found) + ", the cluster's default"))
                .orElse(Finding.problem(
                        need.subject(), "names no storage class, and the cluster has no default", cure));
    }

    private static String name(StorageClass storageClass) {
        return storageClass.getMetadata().getName();
    }

    private static boolean isDefault(StorageClass storageClass) {
        return DEFAULT_MARKS.stream().anyMatch(mark -> "true"
                .equals(storageClass.getMetadata().getAnnotations().get(mark)));
    }
}
