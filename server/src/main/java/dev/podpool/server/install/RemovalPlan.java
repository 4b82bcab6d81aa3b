package dev.podpool.server.install;

import static dev.podpool.server.install.InstallOptions.MADE_BY_INIT;
import static dev.podpool.server.install.InstallOptions.describe;

import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.server.install.InstallOptions.InstallStep;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one installation has in a cluster, as the cluster itself tells. It needs no running podpool.
 *
 * @param nodes the pods and namespaces of its nodes, which take their claims and accounts along
 * @param rest its other objects, and what {@code init} made
 * @param kept what {@code init} made, but others need
 * @param inUse the nodes that a job has or may have
 * @param others the installations that have nodes in the pools that {@code init} prepared
 */
record RemovalPlan(
        List<HasMetadata> nodes,
        List<HasMetadata> rest,
        List<InstallStep> kept,
        List<String> inUse,
        NavigableSet<String> others) {

    private static final List<Class<? extends HasMetadata>> OF_THE_ACCOUNT = List.of(
            ClusterRoleBinding.class,
            RoleBinding.class,
            ClusterRole.class,
            Role.class,
            Secret.class,
            ServiceAccount.class);
    private static final List<Class<? extends HasMetadata>> WORTH_KEEPING = List.of(
            Pod.class,
            PersistentVolumeClaim.class,
            Deployment.class,
            StatefulSet.class,
            Secret.class,
            ConfigMap.class,
            RoleBinding.class);

    /** @param home the namespace of podpool's account */
    static RemovalPlan read(KubernetesClient admin, Optional<String> installation, String home) {
        List<HasMetadata> nodes = new ArrayList<>();
        List<HasMetadata> rest = new ArrayList<>();
        List<Namespace> namespaces = admin.namespaces().list().getItems();
        installation.ifPresent(id -> {
            nodes.addAll(labelled(admin, Pod.class, Manifests.INSTALLATION, id));
            // An OpenShift project has no Kubernetes label of podpool's, so namespaces are known by name.
            var names = new ObjectNames.Reader(id);
            namespaces.stream()
                    .filter(namespace -> names.origin(name(namespace)).isPresent())
                    .forEach(nodes::add);
            rest.addAll(labelled(admin, NetworkPolicy.class, Manifests.INSTALLATION, id));
        });
        nodes.removeIf(HasMetadata::isMarkedForDeletion);

        List<HasMetadata> account = OF_THE_ACCOUNT.stream()
                .flatMap(type -> labelled(admin, type, MADE_BY_INIT, home).stream())
                .toList();
        NavigableSet<String> others = account.stream()
                .filter(RoleBinding.class::isInstance)
                .map(binding -> binding.getMetadata().getNamespace())
                .distinct()
                .flatMap(pool ->
                        admin.pods().inNamespace(pool).withLabel(Manifests.INSTALLATION).list().getItems().stream())
                .filter(pod -> !pod.isMarkedForDeletion())
                .map(pod -> label(pod, Manifests.INSTALLATION))
                .collect(Collectors.toCollection(TreeSet::new));
        installation.ifPresent(others::remove);

        List<InstallStep> kept = new ArrayList<>();
        if (others.isEmpty()) {
            rest.addAll(account);
            for (Namespace namespace : namespaces) {
                if (label(namespace, MADE_BY_INIT).equals(home) && !namespace.isMarkedForDeletion()) {
                    someoneElses(admin, name(namespace), installation, home)
                            .ifPresentOrElse(
                                    object -> kept.add(
                                            new InstallStep("keep", describe(namespace) + ", for " + describe(object))),
                                    () -> rest.add(namespace));
                }
            }
        } else {
            kept.add(
                    new InstallStep("keep", "the account in %s, whose pools have nodes of %s".formatted(home, others)));
        }
        return new RemovalPlan(nodes, rest, kept, inUse(nodes), others);
    }

    List<InstallStep> steps() {
        return Stream.concat(
                        Stream.concat(nodes.stream(), rest.stream())
                                .map(object -> new InstallStep("delete", describe(object))),
                        kept.stream())
                .toList();
    }

    /** A node is free only if the launcher has marked it as such, or its pod has yet to start. */
    private static List<String> inUse(List<HasMetadata> nodes) {
        Set<String> withPod = nodes.stream()
                .map(object -> Objects.toString(object.getMetadata().getNamespace(), ""))
                .collect(Collectors.toSet());
        List<String> inUse = new ArrayList<>();
        for (HasMetadata object : nodes) {
            String holder =
                    PartMarks.read(object.getMetadata().getAnnotations()).holder();
            boolean idle = object instanceof Pod pod
                    ? "Pending".equals(pod.getStatus().getPhase())
                    : withPod.contains(name(object));
            if (holder == null ? !idle : !holder.equals(PartMarks.NOBODY)) {
                inUse.add(describe(object) + (holder == null ? " (not marked as free)" : " (request " + holder + ")"));
            }
        }
        return inUse;
    }

    /** The first object that neither podpool nor the cluster has put into the namespace. */
    private static Optional<HasMetadata> someoneElses(
            KubernetesClient admin, String namespace, Optional<String> installation, String home) {
        return WORTH_KEEPING.stream()
                .<HasMetadata>flatMap(type -> admin.resources(type).inNamespace(namespace).list().getItems().stream())
                .filter(object -> !object.isMarkedForDeletion()
                        && !label(object, MADE_BY_INIT).equals(home)
                        && !installation.equals(Optional.of(label(object, Manifests.INSTALLATION)))
                        && !isTheClustersOwn(object))
                .findFirst();
    }

    private static boolean isTheClustersOwn(HasMetadata object) {
        return name(object)
                .matches("(kube-root|openshift-service)-ca\\.crt|istio-ca-root-cert|system:.*|.*-dockercfg-\\w{5}");
    }

    private static List<HasMetadata> labelled(
            KubernetesClient admin, Class<? extends HasMetadata> type, String key, String value) {
        return List.copyOf(admin.resources(type)
                .inAnyNamespace()
                .withLabels(Map.of(key, value))
                .list()
                .getItems());
    }

    private static String name(HasMetadata object) {
        return object.getMetadata().getName();
    }

    private static String label(HasMetadata object, String key) {
        return object.getMetadata().getLabels().getOrDefault(key, "");
    }
}
