package dev.podpool.kubernetes;

import dev.podpool.runtime.Settings;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a context in the kubeconfig files, or takes the pod's own account where there are none. */
public record Contexts(Settings settings) {
    private static final Logger LOG = LoggerFactory.getLogger(Contexts.class);
    private static final String MOUNTED = "/var/run/secrets/kubernetes.io/serviceaccount/";

    /** A connection that misses an answer to a ping is given up, so no watch stays deaf for more than twice this. */
    private static final long PING_MILLIS = 10_000;

    /** There is no such context, or its credentials cannot be read. */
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

    private String paths() {
        return settings.get("KUBECONFIG").orElse(System.getProperty("user.home") + "/.kube/config");
    }

    private List<File> files() {
        return Arrays.stream(paths().split(File.pathSeparator))
                .map(File::new)
                .filter(file -> file.isFile() && file.length() > 0)
                .toList();
    }

    /** Reads the files, and runs the context's credential plugin if it has one. Null is the current context. */
    public Config load(@Nullable String context) {
        String paths = paths();
        List<File> files = files();
        var config = new Reloading(context);
        config.setWebsocketPingInterval(PING_MILLIS);
        try {
            if (files.isEmpty()) {
                inCluster(config, paths);
            } else {
                fromFiles(config, context, files);
            }
        } catch (Unusable e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // A parser's message quotes the line, which may hold a token.
            throw new Unusable("cannot read the credentials in %s: %s"
                    .formatted(
                            files.isEmpty() ? MOUNTED : paths,
                            e instanceof IOException ? e : "not a valid kubeconfig"));
        }
        return config;
    }

    /** Like {@link #load}, but never the pod's own account in place of the context. */
    public Config loadNamed(String context) {
        Config config = load(context);
        if (config.getCurrentContext() == null) {
            throw new Unusable("there is no kubeconfig to hold the context '" + context + "'");
        }
        return config;
    }

    private static void fromFiles(Config config, @Nullable String context, List<File> files) throws IOException {
        var parsed =
                files.stream().map(KubeConfigUtils::parseConfig).toArray(io.fabric8.kubernetes.api.model.Config[]::new);
        KubeConfigUtils.merge(config, context, parsed);
        NamedContext found = config.getCurrentContext();
        // Given an unknown name, fabric8 takes the current context, which may be quite another cluster.
        if (found == null || (context != null && !context.equals(found.getName()))) {
            throw new Unusable("%s has no %s; it has %s"
                    .formatted(
                            files,
                            context == null ? "current context" : "context '" + context + "'",
                            config.getContexts().stream()
                                    .map(NamedContext::getName)
                                    .sorted()
                                    .toList()));
        }
        if (Arrays.stream(parsed)
                .flatMap(file -> file.getClusters().stream())
                .noneMatch(cluster ->
                        Objects.equals(cluster.getName(), found.getContext().getCluster()))) {
            throw new Unusable("context '" + found.getName() + "' names no cluster of " + files);
        }
        // fabric8 passes over tokenFile, which is how a kubeconfig points at a token that is rotated.
        var tokenFile = Arrays.stream(parsed)
                .flatMap(file -> file.getUsers().stream())
                .filter(user ->
                        Objects.equals(user.getName(), found.getContext().getUser()))
                .findFirst()
                .map(user -> user.getUser().getTokenFile());
        if (tokenFile.isPresent()) {
            Path kubeconfig = KubeConfigUtils.getFileWithNamedAuthInfo(found).toPath();
            config.setAutoOAuthToken(
                    Files.readString(kubeconfig.resolveSibling(tokenFile.get())).strip());
        }
    }

    private void inCluster(Config config, String paths) throws IOException {
        String host = settings.get("KUBERNETES_SERVICE_HOST")
                .orElseThrow(
                        () -> new Unusable("there is no kubeconfig at " + paths + ", and podpool is not in a pod"));
        config.setMasterUrl("https://%s:%s/"
                .formatted(
                        host.contains(":") ? "[" + host + "]" : host,
                        settings.get("KUBERNETES_SERVICE_PORT").orElse("443")));
        config.setCaCertFile(settings.get("KUBERNETES_CERTS_CA_FILE").orElse(MOUNTED + "ca.crt"));
        Path token =
                Path.of(settings.get("KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN").orElse(MOUNTED + "token"));
        config.setAutoOAuthToken(Files.readString(token).strip());
    }

    /** fabric8 asks for a refresh once a minute and on each 401, and takes the token from it. */
    private final class Reloading extends Config {
        private final @Nullable String context;

        Reloading(@Nullable String context) {
            super(false);
            this.context = context;
        }

        @Override
        public Config refresh() {
            try {
                Config newest = load(context);
                // A token must not go to a server other than its own.
                return server(newest).equals(server(this)) ? newest : this;
            } catch (Unusable e) {
                LOG.debug("Keeping the present token: {}", e.getMessage());
                return this;
            }
        }
    }

    public static String server(Config config) {
        return config.getMasterUrl().replaceAll("/+$", "");
    }
}
