package dev.podpool.kubernetes;

import dev.podpool.events.Provider;
import dev.podpool.runtime.Settings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Makes clients from {@code KUBECONFIG}, or from the pod's own account where there is no kubeconfig. */
public record Clusters(Settings settings) {
    /** Stands for the current context. */
    public static final String CURRENT = "";

    /** The providers by context. A config without any still has the current cluster, for its namespaces. */
    public static Map<String, List<Provider>> usedBy(dev.podpool.events.Config config) {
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
        Throwable cause = failure.getCause();
        return cause != null ? reason(cause) : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }

    /** Whether this process has been given any way into a cluster. */
    public boolean any() {
        return new Contexts(settings).any();
    }

    /** A new client, for the caller to close. Throws {@code KubernetesClientException} if there is no such context. */
    public KubernetesClient connect(String context) {
        Config config = new Contexts(settings).load(context.equals(CURRENT) ? null : context);
        // Callers repeat whole passes, and doctor should not take minutes to say that a cluster is down.
        config.setRequestRetryBackoffLimit(1);
        return new KubernetesClientBuilder().withConfig(config).build();
    }
}
