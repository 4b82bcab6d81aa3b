package dev.podpool.zuul;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.runtime.Loop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A ZooKeeper server in this JVM, with a session for the bridge and one for Zuul. */
final class LocalEnsemble implements AutoCloseable {
    static final ZnodeLayout LAYOUT = new ZnodeLayout("/nodepool");

    final Loop loop = new Loop("test");
    final List<KeeperException> failures = new CopyOnWriteArrayList<>();
    final ZooKeeper zuul;
    final ElectedConnection connection;
    private final ServerCnxnFactory server;

    LocalEnsemble(Path folder) throws Exception {
        System.setProperty("zookeeper.forceSync", "no");
        server = ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        server.startup(new ZooKeeperServer(folder.toFile(), folder.toFile(), 3_000));
        zuul = connect();
        create(LAYOUT.root(), "");
        create(LAYOUT.root() + "/components", "");
        for (String path : LAYOUT.folders()) {
            create(path, "");
        }
        ZooKeeper bridge = connect();
        bridge.exists("/", false);
        connection = new ElectedConnection(bridge, LAYOUT, loop, failures::add);
    }

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    private ZooKeeper connect() throws Exception {
        return new ZooKeeper("127.0.0.1:" + server.getLocalPort(), 60_000, event -> {});
    }

    /** Passes the bridge's events on as its session does. */
    void watch(Consumer<WatchedEvent> listener) throws Exception {
        connection.zooKeeper.addWatch(
                LAYOUT.root(),
                event -> {
                    if (event.getType() != EventType.None) {
                        connection.execute(() -> listener.accept(event));
                    }
                },
                AddWatchMode.PERSISTENT_RECURSIVE);
    }

    <T> T onLoop(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, loop).join();
    }

    void create(String path, String json) throws Exception {
        zuul.create(path, json.replace('\'', '"').getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }

    String stateOf(String path) throws Exception {
        return ZnodeJson.text(ZnodeJson.read(zuul.getData(path, false, null)), "state");
    }

    @Override
    public void close() throws InterruptedException {
        loop.stop(connection::end);
        connection.zooKeeper.close();
        zuul.close();
        server.shutdown();
    }
}
