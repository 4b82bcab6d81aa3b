package dev.podpool.testbed;

import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;

/** k3s in a container, set up like {@code dev/cluster}, for machines that cannot run that. */
final class K3s implements AutoCloseable {
    private final K3sContainer container = new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.3-k3s1"));

    static boolean canRun() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    /** Returns the text of the administrator's kubeconfig. */
    String start() {
        container.setCommand(
                "server",
                "--disable=traefik,servicelb,metrics-server",
                "--tls-san=" + container.getHost(),
                "--kube-apiserver-arg=enable-admission-plugins=PodNodeSelector");
        container.start();
        exec("ctr", "--namespace", "k8s.io", "images", "pull", Cluster.PUBLIC_IMAGE);
        exec("ctr", "--namespace", "k8s.io", "images", "tag", Cluster.PUBLIC_IMAGE, Cluster.LOCAL_IMAGE);
        return container.getKubeConfigYaml();
    }

    /** Offers the classes of {@code dev/cluster} through k3s's provisioner, which must know the pod's node. */
    static void addStorageClasses(KubernetesClient admin) {
        try (var yaml = Files.newInputStream(Programs.home().resolve("dev/cluster.d/storage-classes.yaml"))) {
            List<StorageClass> classes = admin.load(yaml).items().stream()
                    .map(StorageClass.class::cast)
                    .toList();
            for (StorageClass storageClass : classes) {
                storageClass.setProvisioner("rancher.io/local-path");
                storageClass.setVolumeBindingMode("WaitForFirstConsumer");
                admin.resource(storageClass).create();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void exec(String... command) {
        try {
            var result = container.execInContainer(command);
            if (result.getExitCode() != 0) {
                throw new Programs.Failed("k3s: " + result.getStderr());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while setting up k3s", e);
        }
    }

    @Override
    public void close() {
        container.stop();
    }
}
