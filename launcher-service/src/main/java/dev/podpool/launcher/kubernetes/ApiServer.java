package dev.podpool.launcher.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.podpool.client.Credential;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.kubernetes.KubeContext;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.CallRefusal.Kind;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One context's API server. Its threads are its own, so a cluster that hangs holds up no other, and their number bounds
 * the calls in flight. It never repeats a call: the rules decide that.
 */
public final class ApiServer implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();

    /** As long as an admission webhook may take. */
    private static final int TIMEOUT_SECONDS = 30;

    private static final String JSON_TYPE = "application/json";
    private static final String OPTIONAL = "403-optional";

    private final @Nullable String context;
    private final Contexts contexts;
    private final MeterRegistry meters;
    private final ThreadPoolExecutor threads;
    private @Nullable KubernetesClient client;
    private volatile @Nullable KubeContext loaded;

    public ApiServer(@Nullable String context, Contexts contexts, int calls, MeterRegistry meters) {
        this.context = context;
        this.contexts = contexts;
        this.meters = meters;
        threads = new ThreadPoolExecutor(calls, calls, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), task -> {
            var thread = new Thread(task, "api-" + name());
            thread.setDaemon(true);
            return thread;
        });
        threads.allowCoreThreadTimeOut(true);
        Tags tags = Tags.of("context", name());
        meters.gauge("podpool.launcher.calls.in.flight", tags, threads, ThreadPoolExecutor::getActiveCount);
        meters.gauge("podpool.launcher.calls.limit", tags, threads, ThreadPoolExecutor::getMaximumPoolSize);
    }

    /** The path of a resource of the core API. Without a namespace, it spans the cluster. */
    static String core(@Nullable String namespace, String resource) {
        return path("/api/v1", namespace, resource);
    }

    static String path(String group, @Nullable String namespace, String resource) {
        return group + (namespace == null ? "" : "/namespaces/" + URLEncoder.encode(namespace, UTF_8)) + "/" + resource;
    }

    String name() {
        return requireNonNullElse(context, "(current)");
    }

    <T> CompletableFuture<T> run(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, threads);
    }

    /** Fails with {@link CallRefusedException}. */
    public CompletableFuture<JsonNode> call(String method, String path, @Nullable JsonNode body) {
        return run(() -> send(method, path, body, "403", JSON_TYPE));
    }

    /** A call that podpool can do without. Its metric tells a denial apart, so that it raises no alert. */
    CompletableFuture<JsonNode> callIfAllowed(String method, String path, @Nullable JsonNode body) {
        return run(() -> send(method, path, body, OPTIONAL, JSON_TYPE));
    }

    /** Reads an object's metadata without its content, if the account may. */
    CompletableFuture<JsonNode> readMetadata(String path) {
        return run(() -> send("GET", path, null, OPTIONAL, JSON_TYPE + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"));
    }

    /** Creates an object, or gets it if an earlier call has made it. */
    CompletableFuture<JsonNode> create(String path, JsonNode object, String existing) {
        return call("POST", path, object).exceptionallyCompose(failure -> {
            unlessExists(failure);
            return call("GET", existing, null);
        });
    }

    /** Throws the failure on, unless it says that the object exists. A quota's conflict has the same status. */
    static void unlessExists(Throwable failure) {
        CallRefusedException.unless(
                failure, refusal -> refusal.code() == 409 && refusal.message().contains("already exists"));
    }

    /** Connects at first use, so that a context which is added to the kubeconfig later needs no restart. */
    synchronized KubernetesClient client() {
        if (threads.isShutdown()) {
            throw new CallRefusedException(Kind.BUSY, "the launcher is stopping");
        }
        if (client == null) {
            loaded = contexts.load(context);
            client = loaded.connect(ApiServer::tune, TrimmedModel.SERIALIZATION);
        }
        return client;
    }

    /** The way to this server for a job with this token, which the server has issued. */
    Credential credential(String token) {
        return requireNonNull(loaded).credential(token);
    }

    private static void tune(Config config) {
        config.setUserAgent("podpool-launcher");
        config.setRequestRetryBackoffLimit(0);
        config.setRequestTimeout(TIMEOUT_SECONDS * 1000);
        // This doubles five times at most, so a watch is back within 2 s of its server.
        config.setWatchReconnectInterval(50);
    }

    private JsonNode send(String method, String path, @Nullable JsonNode body, String denialTag, String accepted) {
        KubernetesClient connected = client();
        HttpClient http = connected.getHttpClient();
        String server = requireNonNull(loaded).server();
        var request = http.newHttpRequestBuilder().uri(server + path).timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        request.header("Accept", accepted);
        if (body != null) {
            String type = method.equals("PATCH") ? "application/merge-patch+json" : "application/json";
            request.method(method, type, body.toString());
        }
        long began = System.nanoTime();
        int code = 0;
        try {
            HttpResponse<byte[]> response =
                    http.sendAsync(request.build(), byte[].class).get();
            code = response.code();
            return method.equals("DELETE") && response.isSuccessful() ? MissingNode.getInstance() : answer(response);
        } catch (ExecutionException e) {
            if (Clusters.rootCause(e) instanceof Contexts.Unusable noCredentials) {
                throw noCredentials;
            }
            String cause = String.valueOf(e.getCause());
            throw new CallRefusedException(
                    cause.contains("PKIX") ? Kind.DENIED : Kind.BUSY, "cannot reach " + server + ": " + cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CallRefusedException(Kind.BUSY, "the launcher is stopping");
        } finally {
            meters.timer(
                            "podpool.launcher.calls",
                            "context",
                            name(),
                            "method",
                            method,
                            "code",
                            code == 403 ? denialTag : String.valueOf(code))
                    .record(System.nanoTime() - began, TimeUnit.NANOSECONDS);
        }
    }

    private JsonNode answer(HttpResponse<byte[]> response) {
        JsonNode json;
        try {
            json = JSON.readTree(response.body());
        } catch (IOException e) {
            // A proxy's error page, which its status describes well enough.
            json = MissingNode.getInstance();
        }
        if (response.isSuccessful()) {
            if (!json.isObject()) {
                throw new CallRefusedException(Kind.BUSY, "context " + name() + " gave an answer that is not JSON");
            }
            return json;
        }
        String message = json.path("message").asText("HTTP status " + response.code());
        String wait = requireNonNullElse(response.header("Retry-After"), "");
        throw new CallRefusedException(CallRefusal.ofStatus(
                response.code(),
                response.code() == 401 ? "the token of context " + name() + " is refused: " + message : message,
                Duration.ofSeconds(wait.matches("\\d{1,3}") ? Integer.parseInt(wait) : 0)));
    }

    @Override
    public void close() {
        threads.shutdownNow();
        synchronized (this) {
            if (client != null) {
                client.close();
            }
        }
    }
}
