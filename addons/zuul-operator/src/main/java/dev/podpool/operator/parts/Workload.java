package dev.podpool.operator.parts;

import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.PodTroubles;
import dev.podpool.operator.plan.ZuulObjects;
import dev.podpool.operator.resource.PodPlacement;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSource;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PodSecurityContextBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentStrategy;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Builds a StatefulSet or Deployment around one container, and the Services that lead to it. */
final class Workload {
    static final String ORDERED = "OrderedReady";
    static final String PARALLEL = "Parallel";
    static final DeploymentStrategy ROLLING = new DeploymentStrategy(null, "RollingUpdate");
    static final DeploymentStrategy RECREATE = new DeploymentStrategy(null, "Recreate");

    final PodSpec pod = new PodSpec();
    final Container container = new Container();

    private final PartPlan part;
    private final String name;
    private final Map<String, String> labels;
    private final List<PersistentVolumeClaim> claims = new ArrayList<>();
    private final List<String> readAtStart = new ArrayList<>();

    Workload(PartPlan part, String name, Map<String, String> labels, String containerName, String image) {
        this.part = part;
        this.name = name;
        this.labels = labels;
        container.setName(containerName);
        container.setImage(image);
        pod.getContainers().add(container);
        pod.setImagePullSecrets(OpenFields.pullSecrets(part.spec()));
        pod.setAutomountServiceAccountToken(false);
        // Kubernetes would set ZUUL_WEB_PORT and the like, and Zuul reads every ZUUL_ variable into its config.
        pod.setEnableServiceLinks(false);
    }

    /** One of Zuul's own programs, such as {@code scheduler}. */
    static Workload zuul(PartPlan part, String program, String version) {
        String name = "zuul-" + program;
        return new Workload(part, name, part.labels("zuul", name), program, image(part, name, version));
    }

    static String image(PartPlan part, String name, String version) {
        return part.spec().imagePrefix().replaceFirst("/$", "") + "/" + name + ":" + version;
    }

    static ObjectMeta metadata(String name, Map<String, String> labels) {
        return new ObjectMetaBuilder().withName(name).withLabels(labels).build();
    }

    static Probe httpProbe(String path, int port) {
        return new ProbeBuilder()
                .withNewHttpGet()
                .withPath(path)
                .withNewPort(port)
                .endHttpGet()
                .withPeriodSeconds(5)
                .withTimeoutSeconds(5)
                .build();
    }

    static Probe execProbe(String... command) {
        return new ProbeBuilder()
                .withNewExec()
                .withCommand(command)
                .endExec()
                .withPeriodSeconds(10)
                .withTimeoutSeconds(30)
                .build();
    }

    Workload args(String... arguments) {
        container.setArgs(List.of(arguments));
        return this;
    }

    Workload port(String portName, int number) {
        container.getPorts().add(new ContainerPort(number, null, null, portName, "TCP"));
        return this;
    }

    Workload env(String variable, String value) {
        return env(List.of(new EnvVar(variable, value, null)));
    }

    /** A later value replaces an earlier one. */
    Workload env(List<EnvVar> variables) {
        for (EnvVar variable : variables) {
            container.getEnv().removeIf(earlier -> earlier.getName().equals(variable.getName()));
            container.getEnv().add(variable);
        }
        return this;
    }

    Workload runAs(long user) {
        pod.setSecurityContext(new PodSecurityContextBuilder()
                .withRunAsUser(user)
                .withRunAsGroup(user)
                .withFsGroup(user)
                .withFsGroupChangePolicy("OnRootMismatch")
                .build());
        return this;
    }

    Workload placed(PodPlacement wanted) {
        pod.setNodeSelector(wanted.nodeSelector());
        pod.setTolerations(wanted.tolerations());
        container.setResources(OpenFields.resources(wanted));
        return this;
    }

    Workload readyWhen(Probe probe) {
        container.setReadinessProbe(probe);
        return this;
    }

    /** The pods restart when this changes. What a program reads afresh for each use does not belong here. */
    Workload restartOn(String content) {
        readAtStart.add(content);
        return this;
    }

    Workload secret(String volume, String secret, String path) {
        return volume(
                new VolumeBuilder()
                        .withName(ZuulObjects.label(volume))
                        .withNewSecret()
                        .withSecretName(secret)
                        .endSecret()
                        .build(),
                path,
                true);
    }

    Workload scratch(String volume, String path) {
        return volume(emptyDir(volume), path, false);
    }

    static Volume emptyDir(String volume) {
        return new VolumeBuilder()
                .withName(volume)
                .withEmptyDir(new EmptyDirVolumeSource())
                .build();
    }

    Workload volume(Volume volume, String path, boolean readOnly) {
        if (!pod.getVolumes().contains(volume)) {
            pod.getVolumes().add(volume);
        }
        return mount(volume.getName(), path, readOnly);
    }

    Workload claim(ClaimTemplate claim, String path) {
        claims.add(claim.toTemplate());
        return mount(claim.name(), path, false);
    }

    private Workload mount(String volume, String path, boolean readOnly) {
        container
                .getVolumeMounts()
                .add(new VolumeMountBuilder()
                        .withName(volume)
                        .withMountPath(path)
                        .withReadOnly(readOnly)
                        .build());
        return this;
    }

    StatefulSet statefulSet(int replicas, String podManagement) {
        return new StatefulSetBuilder()
                .withMetadata(metadata(name, labels))
                .withNewSpec()
                .withReplicas(replicas)
                .withServiceName(name)
                .withPodManagementPolicy(podManagement)
                .withSelector(selector())
                .withTemplate(template())
                .withVolumeClaimTemplates(claims)
                .endSpec()
                .build();
    }

    Deployment deployment(int replicas, DeploymentStrategy strategy) {
        return new DeploymentBuilder()
                .withMetadata(metadata(name, labels))
                .withNewSpec()
                .withReplicas(replicas)
                .withStrategy(strategy)
                .withSelector(selector())
                .withTemplate(template())
                .endSpec()
                .build();
    }

    LabelSelector selector() {
        return new LabelSelector(List.of(), labels);
    }

    /**
     * A Service of the workload's own name, whose port leads to the container's first.
     *
     * @param wantedType if empty, a new Service exposes nothing, and an existing one stays as reachable as it is
     */
    Service service(String wantedType, int port) {
        String type = !wantedType.isEmpty()
                ? wantedType
                : part.observed()
                        .get(Service.class, name)
                        .map(existing -> existing.getSpec().getType())
                        .orElse("ClusterIP");
        String target = container.getPorts().get(0).getName();
        return service(name, type, List.of(new ServicePort(null, name, null, port, "TCP", new IntOrString(target))));
    }

    /** Gives each pod a name in DNS, also while it is not ready. */
    Service headlessService(String serviceName) {
        Service service = service(
                serviceName,
                "ClusterIP",
                container.getPorts().stream()
                        .map(port -> new ServicePort(
                                null,
                                port.getName(),
                                null,
                                port.getContainerPort(),
                                "TCP",
                                new IntOrString(port.getName())))
                        .toList());
        service.getSpec().setClusterIP("None");
        service.getSpec().setPublishNotReadyAddresses(true);
        return service;
    }

    private Service service(String serviceName, String type, List<ServicePort> ports) {
        return new ServiceBuilder()
                .withMetadata(metadata(serviceName, labels))
                .withNewSpec()
                .withType(type)
                .withSelector(labels)
                .withPorts(ports)
                .endSpec()
                .build();
    }

    private PodTemplateSpec template() {
        var annotations = new TreeMap<>(Map.of(
                "podpool.dev/config-digest",
                ZuulObjects.digest(readAtStart),
                "kubectl.kubernetes.io/default-container",
                container.getName()));
        return new PodTemplateSpec(
                new ObjectMetaBuilder()
                        .withLabels(labels)
                        .addToLabels(PodTroubles.PART_OF, PodTroubles.ZUUL)
                        .withAnnotations(annotations)
                        .build(),
                pod);
    }
}
