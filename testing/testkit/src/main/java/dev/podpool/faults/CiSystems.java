package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.client.PodpoolClient;
import dev.podpool.client.RefusedException;
import dev.podpool.client.SealingKey;
import dev.podpool.events.NodesRequested;
import dev.podpool.testbed.HttpRequester;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Requester;
import dev.podpool.testbed.TlsZooKeeper;
import dev.podpool.testbed.ZuulRequester;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Well-behaved clients of each way in: they send a command again until it is answered. */
final class CiSystems implements AutoCloseable {
    /** Its components have the names of the HTTP API's fields. */
    record Wish(String id, List<String> labels, String tenant, int priority, boolean credentials) {}

    /** @param pods empty if the request failed */
    record Served(List<String> pods, Runnable release) {}

    private static final ObjectMapper JSON = new ObjectMapper();

    private final String key = SealingKey.generate().publicKey();
    private final PodpoolClient kafka;
    private final List<HttpRequester> replicas;
    private final AtomicInteger httpCalls = new AtomicInteger();
    private final ZuulRequester zuul;

    CiSystems(Deployment deployment) throws IOException, GeneralSecurityException {
        kafka = new PodpoolClient(deployment.kafka());
        replicas = deployment.httpClients();
        TlsZooKeeper zooKeeper = deployment.zooKeeper;
        zuul = new ZuulRequester(zooKeeper.address(), zooKeeper.cert(), zooKeeper.key(), zooKeeper.ca());
    }

    Served askOverKafka(Wish wish) {
        List<String> pods = untilAnswered(() -> kafka.request(event(wish)), status -> true).getNodes().stream()
                .map(node -> String.valueOf(node.getPod()))
                .toList();
        return new Served(pods, () -> release(wish));
    }

    /** The release follows the request at once, and so often comes in the middle of its launch. */
    void askAndCancel(Wish wish) {
        var unused = kafka.request(event(wish));
        release(wish);
    }

    /** A request that the allocator does not know, as when it was lost on the way, is sent again first. */
    private void release(Wish wish) {
        untilAnswered(
                () -> kafka.release(wish.id()).whenComplete((status, failure) -> {
                    if (failure != null && failure.getCause() instanceof RefusedException) {
                        var unused = kafka.request(event(wish));
                    }
                }),
                status -> true);
    }

    Served askOverHttp(Wish wish) {
        String body = JSON.valueToTree(wish).toString();
        JsonNode status = untilAnswered(
                () -> call("POST", "/v1/requests?wait=5", body),
                answer -> !answer.path("state").asText().matches("waiting|launching"));
        return new Served(
                status.path("nodes").findValuesAsText("pod"),
                () -> untilAnswered(
                        () -> call("DELETE", "/v1/requests/" + wish.id(), "")
                                .exceptionallyCompose(failure ->
                                        String.valueOf(failure.getMessage()).contains("\"status\":404")
                                                ? CompletableFuture.completedFuture(status)
                                                : CompletableFuture.failedFuture(failure)),
                        answer -> true));
    }

    /** Zuul asks once, since its request lives in ZooKeeper until it is answered. */
    Served askAsZuul() {
        try {
            Requester.Grant grant = Installation.get(zuul.request("plain"));
            return new Served(
                    List.of(grant.pod().get()),
                    () -> Installation.get(grant.release().get()));
        } catch (CompletionException e) {
            if (e.getCause() instanceof IllegalStateException) {
                return new Served(List.of(), () -> {});
            }
            throw e;
        }
    }

    void tryToRelease(String request) {
        var unused = kafka.release(request);
    }

    void tryToDelete(String node) {
        var unused = kafka.deleteNode(node);
    }

    private CompletableFuture<JsonNode> call(String method, String path, String body) {
        return replicas.get(httpCalls.incrementAndGet() % replicas.size()).call(method, path, body);
    }

    private NodesRequested event(Wish wish) {
        return NodesRequested.newBuilder()
                .setId(wish.id())
                .setLabels(wish.labels())
                .setTenant(wish.tenant())
                .setPriority(wish.priority())
                .setCredentialKey(wish.credentials() ? key : null)
                .build();
    }

    private static <T> T untilAnswered(Supplier<CompletableFuture<T>> command, Predicate<T> isFinal) {
        return eventually()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptions()
                .until(() -> command.get().get(10, TimeUnit.SECONDS), isFinal);
    }

    @Override
    public void close() {
        kafka.close();
        zuul.close();
    }
}
