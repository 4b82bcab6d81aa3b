package dev.podpool.operator.plan;

import static dev.podpool.operator.plan.ConditionType.STORAGE;
import static dev.podpool.operator.plan.ConditionType.STORAGE_CHANGE;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Brings claims as near to their templates as is possible without ever deleting one. */
public final class ClaimUpdates {
    private static final String IS_DEFAULT = "storageclass.kubernetes.io/is-default-class";

    private ClaimUpdates() {}

    /** Whether the set can be written now. */
    static boolean admit(PartPlan part, StatefulSet wanted) {
        String name = wanted.getMetadata().getName();
        List<ClaimTemplate> templates = templates(wanted);
        if (!templates.stream()
                .allMatch(template ->
                        follow(part, template, name, wanted.getSpec().getReplicas()))) {
            return false;
        }
        Optional<StatefulSet> existing = part.observed().get(StatefulSet.class, name);
        if (existing.isEmpty()
                || (templates(existing.get()).equals(templates)
                        && !existing.get().isMarkedForDeletion())) {
            return true;
        }
        // Templates cannot change, so the set is made again and finds its pods still running. Only pods that gain or
        // lose a claim must go with it: the new set would fail for ever to change their volumes.
        boolean sameVolumes = templates(existing.get()).size() == templates.size();
        var propagation = sameVolumes ? DeletionPropagation.ORPHAN : DeletionPropagation.BACKGROUND;
        part.remove(existing.get(), propagation, "to make it again with the new storage settings; its claims stay");
        part.waitFor(ZuulObjects.of(wanted) + " is getting its new storage settings");
        return false;
    }

    /**
     * Checks the class, and updates the claims that a StatefulSet has made from this template.
     *
     * @return false if the class is missing: a claim with a misspelt class could never be mended, only deleted
     */
    public static boolean follow(PartPlan part, ClaimTemplate template, String set, int replicas) {
        List<PersistentVolumeClaim> claims = new ArrayList<>();
        for (int ordinal = 0; ordinal < replicas; ordinal++) {
            part.observed()
                    .get(PersistentVolumeClaim.class, template.name() + "-" + set + "-" + ordinal)
                    .ifPresent(claims::add);
        }
        String wanted = template.storageClass();
        boolean served = claims.size() == replicas
                && claims.stream().allMatch(claim -> isBound(claim) && hasClass(claim, wanted));
        if (!served && !wanted.isEmpty() && storageClass(part, wanted).isEmpty()) {
            part.report(new Obstacle(
                    STORAGE, "MissingStorageClass", "Storage class %s, for %s, does not exist".formatted(wanted, set)));
            part.waitFor("%s waits for storage class %s".formatted(set, wanted));
            return false;
        }
        if (!served
                && wanted.isEmpty()
                && part.observed().storageClasses().stream().noneMatch(ClaimUpdates::isDefault)) {
            part.report(new Obstacle(
                    STORAGE,
                    "NoDefaultStorageClass",
                    "The cluster has no default storage class: set a storageClassName for " + set));
        }
        claims.forEach(claim -> update(part, claim, template));
        return true;
    }

    private static void update(PartPlan part, PersistentVolumeClaim existing, ClaimTemplate wanted) {
        ClaimTemplate actual = ClaimTemplate.of(existing);
        var changed = new PersistentVolumeClaimBuilder(existing).editSpec();
        if (!hasClass(existing, wanted.storageClass())) {
            // The one change of class that Kubernetes allows: a claim that found no default gets its first.
            if (existing.getSpec().getStorageClassName() == null && !isBound(existing)) {
                write(
                        part,
                        changed.withStorageClassName(wanted.storageClass())
                                .endSpec()
                                .build(),
                        existing);
                return;
            }
            part.report(new Obstacle(
                    STORAGE_CHANGE,
                    "OldStorageClass",
                    "Claim %s remains on class '%s', not '%s'"
                            .formatted(actual.name(), actual.storageClass(), wanted.storageClass())));
        }
        if (actual.size().compareTo(wanted.size()) >= 0) {
            return;
        }
        boolean expands = storageClass(part, actual.storageClass())
                .map(StorageClass::getAllowVolumeExpansion)
                .orElse(false);
        if (expands && isBound(existing)) {
            write(
                    part,
                    changed.editResources()
                            .addToRequests(ClaimTemplate.STORAGE, wanted.size())
                            .endResources()
                            .endSpec()
                            .build(),
                    existing);
        } else {
            String why = expands
                    ? "it is not bound yet"
                    : "class '%s' does not allow expansion".formatted(actual.storageClass());
            part.report(new Obstacle(
                    STORAGE_CHANGE,
                    "CannotGrow",
                    "Claim %s remains at %s, not %s: %s".formatted(actual.name(), actual.size(), wanted.size(), why)));
        }
    }

    private static void write(PartPlan part, PersistentVolumeClaim claim, PersistentVolumeClaim existing) {
        part.steps.add(new PlanStep.Write(STORAGE_CHANGE, claim, Optional.of(existing)));
    }

    private static List<ClaimTemplate> templates(StatefulSet set) {
        return set.getSpec().getVolumeClaimTemplates().stream()
                .map(ClaimTemplate::of)
                .toList();
    }

    private static Optional<StorageClass> storageClass(PartPlan part, String name) {
        return part.observed().storageClasses().stream()
                .filter(known -> known.getMetadata().getName().equals(name))
                .findAny();
    }

    private static boolean isDefault(StorageClass storageClass) {
        return "true".equals(storageClass.getMetadata().getAnnotations().get(IS_DEFAULT));
    }

    private static boolean hasClass(PersistentVolumeClaim claim, String wanted) {
        return wanted.isEmpty() || wanted.equals(claim.getSpec().getStorageClassName());
    }

    private static boolean isBound(PersistentVolumeClaim claim) {
        return claim.getStatus() != null && "Bound".equals(claim.getStatus().getPhase());
    }
}
