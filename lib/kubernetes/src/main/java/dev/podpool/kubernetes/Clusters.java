package dev.podpool.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Config;
import dev.podpool.events.Provider;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Makes clients from {@code KUBECONFIG}, or from the pod's own account where there is no kubeconfig. */
public record Clusters(ServiceSettings settings) {
    /** Stands for the current context. */
    public static final String CURRENT = "";

    public static final String ANONYMOUS = "system:anonymous";

    /** The providers by context. A config without any still has the current cluster, for its namespaces. */
    public static Map<String, List<Provider>> usedBy(Config config) {
        Map<String, List<Provider>> providers = new LinkedHashMap<>();
        for (Provider provider : config.getProviders()) {
            providers
                    .computeIfAbsent(Objects.toString(provider.getContext(), CURRENT), context -> new ArrayList<>())
                    .add(provider);
        }
        return providers.isEmpty() ? Map.of(CURRENT, List.of()) : providers;
    }

    public static String describe(String context) {
        return context.equals(CURRENT) ? "current context" : "context " + context;
    }

    /** The API server's own words if it answered, and otherwise the root cause. */
    public static String reason(Throwable failure) {
        if (failure instanceof KubernetesClientException refusal
                && refusal.getStatus() != null
                && refusal.getStatus().getMessage() != null) {
            return refusal.getStatus().getMessage();
        }
        return Objects.requireNonNullElse(rootCause(failure).getMessage(), "no answer came in time");
    }

    public static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }

    /** Whether this process has been given any way into a cluster. */
    public boolean any() {
        return new Contexts(settings).any();
    }

    /** A new client, for the caller to close. Throws {@code KubernetesClientException} if there is no such context. */
    public KubernetesClient connect(String context) {
        // Callers repeat whole passes, and doctor should not take minutes to say that a cluster is down.
        return context(context).connect(config -> config.setRequestRetryBackoffLimit(1), new KubernetesSerialization());
    }

    public KubeContext context(String context) {
        return new Contexts(settings).load(context.equals(CURRENT) ? null : context);
    }

    /** The name under which the cluster knows this client. It is empty before Kubernetes 1.28, which cannot tell. */
    public static Optional<String> userOf(KubernetesClient client) {
        try {
            return Optional.ofNullable(client.raw("/apis/authentication.k8s.io/v1/selfsubjectreviews", "POST", "{}"))
                    .map(answer -> client.getKubernetesSerialization().unmarshal(answer, JsonNode.class))
                    .map(review -> review.at("/status/userInfo/username").asText());
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN && reason(e).contains(ANONYMOUS)) {
                return Optional.of(ANONYMOUS);
            }
            return Optional.empty();
        }
    }
}
