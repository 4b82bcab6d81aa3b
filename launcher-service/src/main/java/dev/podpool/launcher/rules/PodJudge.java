package dev.podpool.launcher.rules;

import static java.util.Objects.requireNonNullElse;

import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.rules.Verdict.Health;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a pod's status, and the events about it and its claims, as a verdict. */
public final class PodJudge {
    /** What a kubelet gives as the reason when it ends or turns away a pod for its machine's sake. */
    private static final Pattern DISRUPTION = Pattern.compile(
            "Evicted|Preempting|Shutdown|NodeShutdown|Terminated|NodeLost|OutOf.*|UnexpectedAdmissionError");

    /** What a kubelet says until it has read the objects that a container needs, or while it cannot reach them. */
    private static final Pattern KUBELET_STARTING = Pattern.compile(
            "failed to sync|have not yet been read|connection refused|timeout|timed out|deadline exceeded|no relationship found");

    private static final Pattern NO_SUCH_IMAGE = Pattern.compile("code = NotFound|manifest unknown|name unknown");
    private static final Pattern NO_SUCH_COMMAND = Pattern.compile("exec: .*(not found|no such file|permission)");
    private static final Pattern NO_SUCH_CLAIM = Pattern.compile("persistentvolumeclaim \"([^\"]+)\" not found");
    private static final Pattern NO_SUCH_CLASS =
            Pattern.compile("storageclass\\S* \"[^\"]*\" not found|no storage class is set");

    /** The cluster's own CA bundles reach a new namespace by themselves. */
    private static final Pattern NO_SUCH_SOURCE = Pattern.compile(
            "(secret|configmap) \"(?!kube-root-ca|openshift-service-ca)[^\"]+\" not found|references non-existent");

    /** A kubelet's fourth try at a mount comes after 3.5 s, which leaves time to copy a secret to a new namespace. */
    private static final int MOUNT_TRIES = 4;

    /** Kubernetes records who asked for an eviction, but not who sent a plain delete. */
    static final String DELETED = "the pod was deleted, and not by podpool; the cluster's audit log tells by whom";

    private PodJudge() {}

    public static JobContainer jobContainer(Pod pod) {
        String name = jobName(pod);
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getContainerStatuses().stream())
                .filter(container -> container.getName().equals(name))
                .findFirst()
                .map(container -> new JobContainer(
                        name,
                        container.getState() != null && container.getState().getRunning() != null,
                        requireNonNullElse(container.getRestartCount(), 0),
                        terminated(container)
                                .or(() -> Optional.ofNullable(container.getLastState())
                                        .map(state -> state.getTerminated()))
                                .map(end -> exit(pod, name, end))
                                .orElse(null)))
                .orElse(new JobContainer(name, false, 0, null));
    }

    private static String jobName(Pod pod) {
        Map<String, String> annotations = pod.getMetadata().getAnnotations();
        return annotations.getOrDefault(
                Manifests.CONTAINER,
                annotations.getOrDefault(
                        Manifests.DEFAULT_CONTAINER,
                        pod.getSpec().getContainers().get(0).getName()));
    }

    public static Verdict judge(Pod pod) {
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Optional<String> eviction =
                condition(status, "DisruptionTarget", "True").map(PodJudge::quote);
        if (pod.getMetadata().getDeletionTimestamp() != null) {
            return new Verdict(Health.REMOVED, eviction.orElse(DELETED) + heldBy(pod.getMetadata()));
        }
        Optional<String> end = end(pod, status);
        if (end.isPresent()) {
            if (eviction.isPresent()
                    || DISRUPTION.matcher(text(status.getReason())).matches()) {
                return new Verdict(Health.REMOVED, eviction.orElse(end.get()));
            }
            return new Verdict(NO_SUCH_COMMAND.matcher(end.get()).find() ? Health.HOPELESS : Health.DEAD, end.get());
        }
        if (eviction.isPresent()) {
            return new Verdict(Health.DOOMED, eviction.get());
        }
        return condition(status, "Ready", "True").isPresent() ? Verdict.READY : notReady(pod, status);
    }

    /** Judges a claim or a namespace, of which it only matters whether it is going. */
    public static Verdict judge(ObjectMeta other) {
        return other.getDeletionTimestamp() == null
                ? Verdict.READY
                : new Verdict(Health.REMOVED, other.getName() + " was deleted" + heldBy(other));
    }

    /** Volume trouble shows in events alone. Empty for an event that tells of no trouble. */
    public static Optional<Verdict> judge(Event event) {
        String message = text(event.getMessage());
        String reason = quote(event.getReason(), message);
        boolean persists = requireNonNullElse(event.getCount(), 1) >= MOUNT_TRIES;
        if (NO_SUCH_CLASS.matcher(message).find()
                || (persists
                        && "FailedMount".equals(event.getReason())
                        && NO_SUCH_SOURCE.matcher(message).find())) {
            return Optional.of(new Verdict(Health.HOPELESS, reason));
        }
        boolean hinders =
                "Warning".equals(event.getType()) && text(event.getReason()).contains("Failed");
        return hinders ? Optional.of(new Verdict(Health.STARTING, reason)) : Optional.empty();
    }

    /** Why the pod is of no more use. A live sidecar keeps its phase Running, so the main container decides. */
    private static Optional<String> end(Pod pod, PodStatus status) {
        String main = jobName(pod);
        Optional<String> mainEnd = status.getContainerStatuses().stream()
                .filter(container -> container.getName().equals(main) && endedForGood(pod, container))
                .map(ended -> exit(pod, ended))
                .findFirst();
        if (!"Failed".equals(status.getPhase()) && !"Succeeded".equals(status.getPhase())) {
            return mainEnd;
        }
        if (status.getReason() != null) {
            return Optional.of(quote(status.getReason(), status.getMessage()));
        }
        return mainEnd.or(() -> status.getInitContainerStatuses().stream()
                        .filter(init -> terminated(init)
                                        .filter(end -> end.getExitCode() != 0)
                                        .isPresent()
                                && !isSidecar(pod, init))
                        .map(ended -> exit(pod, ended))
                        .findFirst())
                .or(() -> Optional.of("the pod's phase is " + status.getPhase()));
    }

    private static Verdict notReady(Pod pod, PodStatus status) {
        Stream<Verdict> waiting = Stream.concat(
                        status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
                .filter(container -> container.getState() != null)
                .flatMap(container -> Stream.ofNullable(container.getState().getWaiting()))
                .map(PodJudge::waiting);
        Stream<Verdict> ended = status.getContainerStatuses().stream()
                .filter(container -> endedForGood(pod, container))
                .map(container -> new Verdict(Health.BROKEN, exit(pod, container)));
        return Stream.concat(waiting, ended)
                .max(Comparator.comparing(Verdict::health))
                .or(() -> condition(status, "PodScheduled", "False").map(cause -> unscheduled(pod, quote(cause))))
                .or(() -> condition(status, "Ready", "False").map(cause -> new Verdict(Health.STARTING, quote(cause))))
                .orElse(Verdict.PENDING);
    }

    private static Verdict waiting(ContainerStateWaiting state) {
        String message = text(state.getMessage());
        Health health =
                switch (text(state.getReason())) {
                    case "ErrImageNeverPull", "InvalidImageName" -> Health.HOPELESS;
                    case "CreateContainerConfigError" ->
                        KUBELET_STARTING.matcher(message).find() ? Health.SUSPECT : Health.HOPELESS;
                    case "ErrImagePull", "ImagePullBackOff" ->
                        NO_SUCH_IMAGE.matcher(message).find() ? Health.HOPELESS : Health.SUSPECT;
                    case "RegistryUnavailable",
                            "ImageInspectError",
                            "SignatureValidationFailed",
                            "CreateContainerError",
                            "RunContainerError",
                            "CrashLoopBackOff" -> Health.SUSPECT;
                    default -> Health.STARTING;
                };
        return new Verdict(health, quote(state.getReason(), message));
    }

    /** A cluster may yet scale up, and the claims that are named after the pod are yet to be made. */
    private static Verdict unscheduled(Pod pod, String cause) {
        var claim = NO_SUCH_CLAIM.matcher(cause);
        boolean missing =
                claim.find() && !claim.group(1).startsWith(pod.getMetadata().getName());
        return new Verdict(missing ? Health.HOPELESS : Health.STARTING, cause);
    }

    private static boolean endedForGood(Pod pod, ContainerStatus container) {
        String policy = pod.getSpec().getRestartPolicy();
        return terminated(container)
                .filter(end -> "Never".equals(policy) || ("OnFailure".equals(policy) && end.getExitCode() == 0))
                .isPresent();
    }

    private static boolean isSidecar(Pod pod, ContainerStatus init) {
        return pod.getSpec().getInitContainers().stream()
                .anyMatch(spec -> spec.getName().equals(init.getName()) && "Always".equals(spec.getRestartPolicy()));
    }

    private static Optional<ContainerStateTerminated> terminated(ContainerStatus container) {
        return Optional.ofNullable(container.getState()).map(state -> state.getTerminated());
    }

    private static String exit(Pod pod, ContainerStatus container) {
        return exit(pod, container.getName(), container.getState().getTerminated());
    }

    private static String exit(Pod pod, String name, ContainerStateTerminated end) {
        String how = "ended";
        if ("OOMKilled".equals(end.getReason())) {
            how = Stream.concat(pod.getSpec().getContainers().stream(), pod.getSpec().getInitContainers().stream())
                    .filter(container -> container.getName().equals(name) && container.getResources() != null)
                    .flatMap(container -> Stream.ofNullable(
                            container.getResources().getLimits().get("memory")))
                    .map(limit -> "ran out of memory at its limit of " + limit + ", and ended")
                    .findFirst()
                    .orElse("has no memory limit, ran out of its host's memory, and ended");
        }
        return "container %s %s with exit code %d (%s)"
                .formatted(name, how, end.getExitCode(), quote(end.getReason(), end.getMessage()));
    }

    private static Optional<PodCondition> condition(PodStatus status, String type, String value) {
        return status.getConditions().stream()
                .filter(condition -> type.equals(condition.getType()) && value.equals(condition.getStatus()))
                .findFirst();
    }

    private static String heldBy(ObjectMeta metadata) {
        return metadata.getFinalizers().isEmpty() ? "" : ", and waits for the finalizers " + metadata.getFinalizers();
    }

    private static String quote(PodCondition condition) {
        return quote(requireNonNullElse(condition.getReason(), "not " + condition.getType()), condition.getMessage());
    }

    private static String quote(@Nullable String reason, @Nullable String message) {
        return text(message).isEmpty() ? text(reason) : text(reason) + ": " + message;
    }

    private static String text(@Nullable String text) {
        return requireNonNullElse(text, "");
    }
}
