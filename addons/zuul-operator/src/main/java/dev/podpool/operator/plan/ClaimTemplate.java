package dev.podpool.operator.plan;

import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Objects;

/** A claim, or a template for one. An empty class stands for the cluster's default. */
public record ClaimTemplate(String name, String storageClass, Quantity size) {
    static final String STORAGE = "storage";

    public ClaimTemplate(String name, String storageClass, String size) {
        this(name, storageClass, quantity(size));
    }

    static ClaimTemplate of(PersistentVolumeClaim claim) {
        return new ClaimTemplate(
                claim.getMetadata().getName(),
                Objects.requireNonNullElse(claim.getSpec().getStorageClassName(), ""),
                Objects.requireNonNull(
                        claim.getSpec().getResources().getRequests().get(STORAGE)));
    }

    private static Quantity quantity(String size) {
        try {
            Quantity quantity = Quantity.parse(size);
            if (quantity.getNumericalAmount().signum() > 0) {
                return quantity;
            }
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw notASize(size);
        }
        throw notASize(size);
    }

    private static InvalidSpecException notASize(String size) {
        return new InvalidSpecException("'%s' is not a volume size such as 50Gi".formatted(size));
    }

    public PersistentVolumeClaim toTemplate() {
        return new PersistentVolumeClaimBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withNewSpec()
                .withAccessModes("ReadWriteOnce")
                // To Kubernetes, an empty name would mean "no class" and not "the default class".
                .withStorageClassName(storageClass.isEmpty() ? null : storageClass)
                .withNewResources()
                .addToRequests(STORAGE, size)
                .endResources()
                .endSpec()
                .build();
    }
}
