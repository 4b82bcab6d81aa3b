package dev.podpool.operator.parts;

import dev.podpool.operator.plan.PodTroubles;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.util.Map;

/**
 * A second container that has the real program check a mounted file, at start and whenever the file changes. Only a
 * process in the pod can tell when the kubelet has brought in a new file, and it has the pod's identity, so the operator
 * needs no right to enter pods. The container is ready while the check passes.
 *
 * @param check a shell command that prints why it fails
 * @param repeatSeconds how often a check that passed is repeated, or 0 for never
 */
record FileCheck(String container, String file, String check, int repeatSeconds) {

    /**
     * The operator learns of a new failure because the container ends once, with the reason as its last words. After
     * its restart it goes on checking, so that a cure does not wait for the kubelet's growing pause between restarts.
     */
    private static final String LOOP = """
            trap exit TERM
            file=$1 check=$2 repeat=$3 checked= wait=0
            cd /check
            while :; do
              current=$(sha256sum <"$file")
              wait=$((wait - 2))
              if [ "$current" != "$checked" ] || { [ $wait -le 0 ] && { [ ! -e passed ] || [ $repeat != 0 ]; }; }; then
                checked=$current
                sh -c "$check" >said 2>&1 &
                if wait $!; then
                  wait=$repeat
                  rm -f told
                  touch passed
                  echo "Passed: $current"
                else
                  wait=20
                  rm -f passed
                  if [ ! -e told ] || [ "$(cat said)" != "$(cat told)" ]; then
                    cp said told
                    tail -c 2000 said | tee /dev/termination-log
                    exit %d
                  fi
                fi
              fi
              sleep 2 & wait $!
            done
            """.formatted(PodTroubles.CHECK_FAILED);

    /** Call when the workload's own container is complete, since this one gets its image, variables and mounts. */
    void addTo(Workload workload) {
        Container own = workload.container;
        Probe passed = Workload.execProbe("test", "-e", "/check/passed");
        passed.setPeriodSeconds(2);
        workload.pod.getVolumes().add(Workload.emptyDir("check"));
        workload.pod
                .getContainers()
                .add(new ContainerBuilder(own)
                        .withName(container)
                        .withCommand("/bin/sh", "-c", LOOP)
                        .withArgs(container, file, check, String.valueOf(repeatSeconds))
                        .withPorts()
                        .withReadinessProbe(passed)
                        .withResources(modest(own.getResources()))
                        .addNewVolumeMount()
                        .withName("check")
                        .withMountPath("/check")
                        .endVolumeMount()
                        .build());
    }

    /** A namespace's quota may demand of every container the amounts that the owner has set for the first. */
    private static ResourceRequirements modest(ResourceRequirements own) {
        var resources = new ResourceRequirementsBuilder();
        if (!own.getRequests().isEmpty() || !own.getLimits().isEmpty()) {
            resources.withRequests(Map.of("cpu", new Quantity("10m"), "memory", new Quantity("128Mi")));
        }
        if (!own.getLimits().isEmpty()) {
            resources.withLimits(Map.of("cpu", new Quantity("1"), "memory", new Quantity("512Mi")));
        }
        return resources.build();
    }
}
