package dev.podpool.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds a context in the kubeconfig files as kubectl does, or takes the pod's own account where there are none.
 * fabric8's own reader is not used, because it passes over fields such as {@code as}, and goes on without credentials
 * when a plugin fails.
 */
public record Contexts(ServiceSettings settings) {
    private static final String MOUNTED = "/var/run/secrets/kubernetes.io/serviceaccount/";

    /** There is no such context, or its credentials cannot be had. The message quotes no secret. */
    public static final class Unusable extends KubernetesClientException {
        private static final long serialVersionUID = 1;

        Unusable(String message) {
            super(message);
        }
    }

    /** Whether this process has been given any way into a cluster. */
    public boolean any() {
        return !files().isEmpty() || settings.get("KUBERNETES_SERVICE_HOST").isPresent();
    }

    /** Reads the files afresh. Null stands for the current context. */
    public KubeContext load(@Nullable String context) {
        List<Path> files = files();
        return files.isEmpty() ? inCluster() : fromFiles(context, files);
    }

    /** Like {@link #load}, but it never takes the pod's own account in place of the context. */
    public KubeContext loadNamed(String context) {
        if (files().isEmpty()) {
            throw new Unusable("there is no kubeconfig to hold the context '" + context + "'");
        }
        return load(context);
    }

    private String paths() {
        return settings.get("KUBECONFIG")
                .orElse(settings.get("HOME").orElse(System.getProperty("user.home")) + "/.kube/config");
    }

    private List<Path> files() {
        return Arrays.stream(paths().split(File.pathSeparator))
                .map(File::new)
                .filter(file -> file.isFile() && file.length() > 0)
                .map(file -> file.toPath().toAbsolutePath())
                .toList();
    }

    private KubeContext fromFiles(@Nullable String wanted, List<Path> paths) {
        List<KubeconfigPart> files = paths.stream().map(KubeconfigPart::read).toList();
        String name = wanted != null
                ? wanted
                : files.stream()
                        .flatMap(file -> file.text("current-context").stream())
                        .findFirst()
                        .orElse("");
        Map<String, KubeconfigPart> contexts = merged(files, "context");
        KubeconfigPart context = contexts.get(name);
        if (context == null) {
            throw new Unusable("%s has no %s; it has %s"
                    .formatted(
                            paths, name.isEmpty() ? "current context" : "context '" + name + "'", contexts.keySet()));
        }
        KubeconfigPart cluster =
                merged(files, "cluster").get(context.text("cluster").orElse(""));
        if (cluster == null || cluster.text("server").isEmpty()) {
            throw new Unusable("context '%s' names no cluster of %s that has a server".formatted(name, paths));
        }
        String userName = context.text("user").orElse("");
        KubeconfigPart user = merged(files, "user").get(userName);
        var found = new KubeContext(
                name,
                cluster,
                user != null ? user : new KubeconfigPart(context.file(), "", JsonNodeFactory.instance.objectNode()),
                context.text("namespace"),
                this);
        if (user == null && !userName.isEmpty() && found.server().startsWith("https:")) {
            throw new Unusable("context '%s' names no user of %s".formatted(name, paths));
        }
        return found;
    }

    /** The first file that defines a name wins. */
    private static SortedMap<String, KubeconfigPart> merged(List<KubeconfigPart> files, String kind) {
        SortedMap<String, KubeconfigPart> parts = new TreeMap<>();
        for (KubeconfigPart file : files) {
            for (JsonNode entry : file.fields().path(kind + "s")) {
                String name = entry.path("name").asText();
                parts.putIfAbsent(name, new KubeconfigPart(file.file(), name, entry.path(kind)));
            }
        }
        return parts;
    }

    private KubeContext inCluster() {
        String host = settings.get("KUBERNETES_SERVICE_HOST")
                .orElseThrow(
                        () -> new Unusable("there is no kubeconfig at " + paths() + ", and podpool is not in a pod"));
        String server = "https://%s:%s"
                .formatted(
                        host.contains(":") ? "[" + host + "]" : host,
                        settings.get("KUBERNETES_SERVICE_PORT").orElse("443"));
        var both = new KubeconfigPart(
                Path.of("kubeconfig").toAbsolutePath(),
                "this pod",
                JsonNodeFactory.instance
                        .objectNode()
                        .put("server", server)
                        .put(
                                "certificate-authority",
                                settings.get("KUBERNETES_CERTS_CA_FILE").orElse(MOUNTED + "ca.crt"))
                        .put(
                                "tokenFile",
                                settings.get("KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN")
                                        .orElse(MOUNTED + "token")));
        return new KubeContext("", both, both, Optional.empty(), this);
    }
}
