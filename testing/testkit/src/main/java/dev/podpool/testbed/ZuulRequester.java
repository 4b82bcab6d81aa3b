package dev.podpool.testbed;

import static dev.podpool.testbed.Installation.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.zuul.ClientTls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/** Asks as Zuul does, so it times Nodepool and podpool alike. The wait ends when the request reads fulfilled. */
public final class ZuulRequester implements Requester {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ClientTls tls;
    private final ZooKeeper zk;

    public ZuulRequester(String address, Path cert, Path key, Path ca) throws IOException, GeneralSecurityException {
        ClientTls.prepareNetty();
        var settings = new ZKClientConfig();
        tls = ClientTls.apply(settings, cert.toString(), key.toString(), ca.toString());
        zk = new ZooKeeper(address, 40_000, event -> {}, settings);
        eventually().ignoreExceptions().until(() -> zk.exists("/nodepool/requests", false) != null);
    }

    @Override
    public CompletableFuture<Grant> request(String label) {
        double now = System.currentTimeMillis() / 1000.0;
        String request = """
                {"state": "requested", "state_time": %s, "created_time": %s, "node_types": ["%s"], "requestor": "bench",
                 "requestor_data": {}, "relative_priority": 0, "provider": null, "event_id": "bench", "tenant_name": "bench"}
                """.formatted(now, now, label);
        return blocking(() -> {
            String path = zk.create(
                    "/nodepool/requests/200-", request.getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL);
            String node = "/nodepool/nodes/" + outcome(path).at("/nodes/0").asText();
            CompletableFuture<String> lock = blocking(() -> accept(path, node));
            return new Grant(
                    node,
                    () -> blocking(() -> HttpRequester.parse(new String(zk.getData(node, false, null), UTF_8)))
                            .join()
                            .at("/connection_port/pod")
                            .asText(),
                    () -> lock.thenCompose(held -> blocking(() -> {
                        setState(node, "used");
                        zk.delete(held, -1);
                        return held;
                    })));
        });
    }

    private JsonNode outcome(String path) throws InterruptedException, KeeperException {
        while (true) {
            var changed = new CountDownLatch(1);
            JsonNode request =
                    HttpRequester.parse(new String(zk.getData(path, event -> changed.countDown(), null), UTF_8));
            switch (request.path("state").asText()) {
                case "fulfilled" -> {
                    return request;
                }
                case "failed" -> throw new IllegalStateException(request.toString());
                default -> changed.await();
            }
        }
    }

    private String accept(String request, String node) throws InterruptedException, KeeperException {
        if (zk.exists(node + "/lock", false) == null) {
            zk.create(node + "/lock", new byte[0], OPEN_ACL_UNSAFE, PERSISTENT);
        }
        String lock = zk.create(node + "/lock/bench__lock__", new byte[0], OPEN_ACL_UNSAFE, EPHEMERAL_SEQUENTIAL);
        setState(node, "in-use");
        zk.delete(request, -1);
        return lock;
    }

    private void setState(String path, String state) throws InterruptedException, KeeperException {
        var node = (ObjectNode) HttpRequester.parse(new String(zk.getData(path, false, null), UTF_8));
        node.put("state", state).put("state_time", System.currentTimeMillis() / 1000.0);
        zk.setData(path, node.toString().getBytes(UTF_8), -1);
    }

    private <T> CompletableFuture<T> blocking(Callable<T> call) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return call.call();
                    } catch (Exception e) {
                        throw new CompletionException(e);
                    }
                },
                threads);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        try (tls) {
            zk.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
