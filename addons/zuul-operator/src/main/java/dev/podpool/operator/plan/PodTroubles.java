package dev.podpool.operator.plan;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Tells what keeps a workload's pods from running that will not pass by itself, and frees a rollout that is stuck. */
public final class PodTroubles {
    /** The operator watches the pods with this Kubernetes label. */
    public static final String PART_OF = "app.kubernetes.io/part-of";

    public static final String ZUUL = "zuul";

    /** The exit code with which a checking container says that its last words are for the status. */
    public static final int CHECK_FAILED = 78;

    /** The reason for each checking container. */
    private static final Map<String, String> CHECKS =
            Map.of("reconfigure", "InvalidTenantConfig", "doctor", "CannotLaunch");

    private static final Set<String> NO_IMAGE =
            Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");
    private static final String NO_HOST = "(?s).*(didn't match Pod's node affinity|untolerated taint|Insufficient).*";

    /** A program may end once while what it needs is still starting. */
    private static final int RESTARTS = 2;

    private PodTroubles() {}

    static void examine(PartPlan part, HasMetadata workload) {
        if (workload instanceof StatefulSet set) {
            List<Pod> pods = podsOf(part, set.getSpec().getSelector());
            pods.forEach(pod -> examine(part, pod));
            replaceOutdated(part, set, pods);
            if (set.getSpec().getReplicas() > 0
                    && set.getStatus() != null
                    && Objects.equals(set.getStatus().getReplicas(), 0)) {
                part.observed().list(Event.class).stream()
                        .filter(event -> Objects.equals(
                                event.getInvolvedObject().getUid(),
                                set.getMetadata().getUid()))
                        .max(comparing(event -> requireNonNullElse(event.getLastTimestamp(), "")))
                        .ifPresent(event -> part.complain("FailedCreate", event.getMessage()));
            }
        } else if (workload instanceof Deployment deployment) {
            podsOf(part, deployment.getSpec().getSelector()).forEach(pod -> examine(part, pod));
            if (deployment.getStatus() != null) {
                deployment.getStatus().getConditions().stream()
                        .filter(condition -> condition.getType().equals("ReplicaFailure"))
                        .forEach(condition -> part.complain("FailedCreate", condition.getMessage()));
            }
        }
    }

    private static List<Pod> podsOf(PartPlan part, LabelSelector selector) {
        return part.observed().list(Pod.class).stream()
                .filter(pod -> !pod.isMarkedForDeletion() && pod.getStatus() != null)
                .filter(pod -> pod.getMetadata()
                        .getLabels()
                        .entrySet()
                        .containsAll(selector.getMatchLabels().entrySet()))
                .sorted(comparing(pod -> pod.getMetadata().getName()))
                .toList();
    }

    /** The messages hold nothing that changes from one try of the kubelet's to the next, or each would cost a write. */
    private static void examine(PartPlan part, Pod pod) {
        String name = ZuulObjects.of(pod);
        pod.getStatus().getConditions().stream()
                .filter(condition -> "Unschedulable".equals(condition.getReason()))
                .map(condition -> requireNonNullElse(condition.getMessage(), ""))
                .filter(message -> message.matches(NO_HOST))
                .forEach(message -> part.complain("Unschedulable", name + " fits no host: " + message));
        for (ContainerStatus container : pod.getStatus().getContainerStatuses()) {
            if (Boolean.TRUE.equals(container.getReady())) {
                continue;
            }
            var waiting = requireNonNullElse(container.getState().getWaiting(), new ContainerStateWaiting());
            String reason = requireNonNullElse(waiting.getReason(), "");
            ContainerStateTerminated end =
                    container.getState().getTerminated() != null || container.getLastState() == null
                            ? container.getState().getTerminated()
                            : container.getLastState().getTerminated();
            String check = CHECKS.get(container.getName());
            if (NO_IMAGE.contains(reason)) {
                part.complain("ImagePullBackOff", name + " cannot pull the image " + container.getImage());
            } else if (reason.matches("CreateContainer(Config)?Error")) {
                part.complain(reason, name + " cannot start: " + waiting.getMessage());
            } else if (end != null && check != null && end.getExitCode() == CHECK_FAILED) {
                part.complain(
                        check,
                        requireNonNullElse(end.getMessage(), name).strip().replaceAll("\\s+", " "));
            } else if (end != null && container.getRestartCount() >= RESTARTS) {
                part.complain(
                        "CrashLoopBackOff",
                        "%s keeps ending with exit code %d; see kubectl logs --previous -n %s %s -c %s"
                                .formatted(
                                        name,
                                        end.getExitCode(),
                                        part.namespace(),
                                        pod.getMetadata().getName(),
                                        container.getName()));
            }
        }
    }

    /**
     * An ordered StatefulSet replaces no pod while one is not ready, so it would never apply the change that cures that
     * pod. Only a pod whose own program does not serve is deleted.
     */
    private static void replaceOutdated(PartPlan part, StatefulSet set, List<Pod> pods) {
        if (set.getStatus() == null
                || !Objects.equals(
                        set.getStatus().getObservedGeneration(),
                        set.getMetadata().getGeneration())
                || "Parallel".equals(set.getSpec().getPodManagementPolicy())) {
            return;
        }
        String newest = set.getStatus().getUpdateRevision();
        for (Pod pod : pods) {
            String program = pod.getSpec().getContainers().get(0).getName();
            boolean serves = pod.getStatus().getContainerStatuses().stream()
                    .anyMatch(container ->
                            container.getName().equals(program) && Boolean.TRUE.equals(container.getReady()));
            if (!serves
                    && newest != null
                    && !newest.equals(pod.getMetadata().getLabels().get("controller-revision-hash"))) {
                part.remove(pod, "because it is not ready, and its StatefulSet has newer settings");
            }
        }
    }
}
