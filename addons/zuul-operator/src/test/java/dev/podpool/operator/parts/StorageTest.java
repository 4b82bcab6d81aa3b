package dev.podpool.operator.parts;

import static io.fabric8.kubernetes.api.model.DeletionPropagation.BACKGROUND;
import static io.fabric8.kubernetes.api.model.DeletionPropagation.ORPHAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.operator.plan.PlanStep;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageTest {
    private static final String SCHEDULER = "zuul-scheduler-zuul-scheduler-0";
    private static final String PODPOOL = "data-podpool-0";

    private final Scene scene = new Scene();

    @ParameterizedTest
    @CsvSource({
        "zookeeper, zookeeper",
        "scheduler, zuul-scheduler",
        "scheduler, podpool",
        "launcher, podpool",
        "database, zuul-db",
        "registry, zuul-registry",
        "executor, zuul-executor",
        "merger, zuul-merger"
    })
    void eachClassReachesItsClaims(String section, String set) {
        scene.spec("registry: {count: 1, config: {secretName: registry}}")
                .secret("registry", "registry.yaml", "registry: {}");

        scene.spec(section + ": {storageClassName: fast}").reconcile();

        assertThat(template(set).getStorageClassName()).isEqualTo("fast");
    }

    @Test
    void anEmptyOrAbsentClassOmitsTheField() {
        scene.spec("zookeeper: {storageClassName: ''}").reconcile();

        assertThat(template("zookeeper").getStorageClassName()).isNull();
        assertThat(template("zuul-scheduler").getStorageClassName()).isNull();
    }

    @Test
    void aMissingClassHoldsBackOnlyItsOwnWorkload() {
        scene.spec("zookeeper: {storageClassName: fats}").reconcile();

        assertThat(scene.problems())
                .containsExactly("MissingStorageClass: Storage class fats, for zookeeper, does not exist");
        assertThat(scene.templates()).doesNotContainKey("zookeeper").containsKey("zuul-scheduler");
    }

    @Test
    void claimsThatAreBoundNeedNoClassObject() {
        claim(SCHEDULER, "manual", "80Gi", "Bound");

        assertThat(scene.spec("{scheduler: {storageClassName: manual}, launcher: {storageClassName: fast}}")
                        .reconcile()
                        .problems())
                .isEmpty();
    }

    @Test
    void aClaimThatFoundNoDefaultClassGetsTheOneChosenLater() {
        scene.delete(StorageClass.class, "standard").reconcile();
        assertThat(scene.problems())
                .contains(
                        "NoDefaultStorageClass: The cluster has no default storage class: set a storageClassName for zuul-scheduler");
        claim(SCHEDULER, null, "80Gi", "Pending");

        scene.spec("scheduler: {storageClassName: fast}").reconcile();

        assertThat(claim(SCHEDULER).getStorageClassName()).isEqualTo("fast");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            fast     | 60Gi | 60Gi |
            fast     | 10Gi | 50Gi |
            standard | 60Gi | 50Gi | CannotGrow: Claim data-podpool-0 remains at 50Gi, not 60Gi: class 'standard' does not allow expansion
            """)
    void aClaimGrowsWhereItCanAndNeverShrinks(String storageClass, String wanted, String size, String problem) {
        claim(PODPOOL, storageClass, "50Gi", "Bound");

        scene.spec("launcher: {storageSize: %s}".formatted(wanted)).reconcile();

        assertThat(claim(PODPOOL).getResources().getRequests().get("storage")).hasToString(size);
        assertThat(scene.problems()).isEqualTo(problem == null ? List.of() : List.of(problem));
    }

    @Test
    void podsOutliveANewTemplateUnlessTheyGainAVolume() {
        scene.reconcile().spec("launcher: {storageClassName: fast}").reconcile();
        assertThat(deletions()).containsExactly(ORPHAN);

        scene.spec("executor: {storageClassName: fast}").reconcile();
        assertThat(deletions()).containsExactly(BACKGROUND);
        assertThat(template("podpool").getStorageClassName()).isEqualTo("fast");
    }

    private List<DeletionPropagation> deletions() {
        return scene.steps().stream()
                .filter(PlanStep.Delete.class::isInstance)
                .map(step -> ((PlanStep.Delete) step).propagation())
                .toList();
    }

    private void claim(String name, String storageClass, String size, String phase) {
        scene.yaml("""
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
                 spec: {storageClassName: %s, resources: {requests: {storage: %s}}}, status: {phase: %s}}
                """.formatted(name, storageClass, size, phase));
    }

    private PersistentVolumeClaimSpec claim(String name) {
        return scene.get(PersistentVolumeClaim.class, name).orElseThrow().getSpec();
    }

    private PersistentVolumeClaimSpec template(String set) {
        return scene.set(set).getSpec().getVolumeClaimTemplates().get(0).getSpec();
    }
}
