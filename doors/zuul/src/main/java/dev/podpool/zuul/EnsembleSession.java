package dev.podpool.zuul;

import dev.podpool.events.ZooKeeperServer;
import dev.podpool.runtime.Loop;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ZKConfig;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stays connected to one ensemble, stands for election, and has an {@link ElectedBridge} while it is both connected and elected.
 * It uses ZooKeeper's own client: one that replaced an expired session unseen would let a deposed bridge write.
 */
final class EnsembleSession {
    private static final Logger LOG = LoggerFactory.getLogger(EnsembleSession.class);
    private static final Duration REOPEN = Duration.ofSeconds(5);

    /** Room for the names of some 800,000 requests in one reply. */
    private static final int MAX_REPLY_BYTES = 16 << 20;

    final dev.podpool.events.ZooKeeper ensemble;

    private final Loop loop;
    private final ZnodeLayout layout;
    private final String servers;
    private final String election;
    private final BiFunction<ElectedConnection, String, ElectedBridge> onElection;
    private @Nullable ZooKeeper client;
    private @Nullable ClientTls tls;
    private volatile @Nullable ElectedBridge elected;
    private int generation;
    private volatile boolean connected;

    EnsembleSession(
            dev.podpool.events.ZooKeeper ensemble,
            String launcher,
            Loop loop,
            BiFunction<ElectedConnection, String, ElectedBridge> onElection) {
        this.ensemble = ensemble;
        this.loop = loop;
        this.onElection = onElection;
        // The chroot is a prefix of ours, not the client's, which could not create it.
        String chroot = ensemble.getServers().stream()
                .map(ZooKeeperServer::getChroot)
                .filter(path -> !path.isEmpty())
                .findFirst()
                .orElse("");
        layout = new ZnodeLayout(("/" + chroot + "/nodepool").replaceAll("/+", "/"));
        election = layout.elections() + "/" + launcher;
        servers = ensemble.getServers().stream().map(EnsembleSession::address).collect(Collectors.joining(","));
        open();
    }

    private static String address(ZooKeeperServer server) {
        String host = server.getHost();
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + server.getPort();
    }

    @Nullable
    ElectedBridge elected() {
        return elected;
    }

    boolean connected() {
        return connected;
    }

    /** The certificates are read anew for each session, so renewed ones are picked up. */
    private void open() {
        close();
        int opened = generation;
        var settings = new ZKClientConfig();
        settings.setProperty(ZKConfig.JUTE_MAXBUFFER, String.valueOf(MAX_REPLY_BYTES));
        settings.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        String cert = ensemble.getCert();
        String key = ensemble.getKey();
        String ca = ensemble.getCa();
        try {
            if (cert != null && key != null && ca != null) {
                tls = ClientTls.apply(settings, cert, key, ca);
            }
            int timeout = (int) (ensemble.getTimeoutSeconds() * 1000);
            client = new ZooKeeper(servers, timeout, event -> later(opened, Duration.ZERO, () -> on(event)), settings);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            LOG.error("Cannot connect to ZooKeeper at {}: {}", servers, e.getMessage());
            later(opened, REOPEN, this::open);
        }
    }

    private void later(int opened, Duration delay, Runnable task) {
        loop.after(delay, () -> {
            if (generation == opened) {
                task.run();
            }
        });
    }

    private void on(WatchedEvent event) {
        if (event.getType() == EventType.None) {
            onState(event);
        } else if (event.getPath().equals(election) || layout.folders().contains(event.getPath())) {
            if (event.getType() == EventType.NodeDeleted && elected != null) {
                // Someone has cleared ZooKeeper out. A new session leaves no lock of this one's in a successor's way.
                open();
            } else if (event.getType() == EventType.NodeDeleted) {
                stand();
            }
        } else if (elected != null) {
            elected.on(event);
        }
    }

    private void onState(WatchedEvent event) {
        switch (event.getState()) {
            case SyncConnected -> {
                connected = true;
                stand();
            }
            case Disconnected -> {
                if (connected) {
                    LOG.warn("Lost the connection to ZooKeeper at {}. Zuul's nodes stay as they are", servers);
                }
                connected = false;
                stepDown();
            }
            case Expired -> {
                LOG.warn(
                        "No session with ZooKeeper at {}: it is out of reach, or refuses the certificate. Trying again",
                        servers);
                open();
            }
            default -> LOG.debug("ZooKeeper says {}", event.getState());
        }
    }

    /** Whoever's session owns the election's znode leads. The others watch it. */
    private void stand() {
        ZooKeeper zooKeeper = client;
        if (zooKeeper == null || !connected || elected != null) {
            return;
        }
        try {
            for (String folder : layout.folders()) {
                ensure(zooKeeper, folder);
            }
            ensure(zooKeeper, layout.elections());
            Stat seat;
            do {
                create(zooKeeper, election, CreateMode.EPHEMERAL);
                seat = zooKeeper.exists(election, true);
            } while (seat == null);
            if (seat.getEphemeralOwner() == zooKeeper.getSessionId()) {
                lead(zooKeeper);
            } else {
                LOG.info("Another replica serves Zuul from ZooKeeper at {}. Standing by", servers);
            }
        } catch (KeeperException e) {
            retry(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The election's write has just passed through the ensemble's leader, so these reads see all earlier writes. */
    private void lead(ZooKeeper zooKeeper) throws KeeperException, InterruptedException {
        zooKeeper.addWatch(layout.root(), AddWatchMode.PERSISTENT_RECURSIVE);
        var folder = new Stat();
        zooKeeper.getData(layout.requests(), false, folder);
        // The sequence of request names belongs to this znode, and starts again only with a new one.
        String epoch = Long.toString(folder.getCtime(), Character.MAX_RADIX);
        elected = onElection.apply(new ElectedConnection(zooKeeper, layout, loop, this::retry), epoch);
    }

    private void retry(KeeperException cause) {
        LOG.warn("Cannot serve Zuul from ZooKeeper at {} yet: {}", servers, cause.getMessage());
        stepDown();
        later(generation, ElectedConnection.RETRY, this::stand);
    }

    private static void ensure(ZooKeeper zooKeeper, String path) throws KeeperException, InterruptedException {
        if (!path.isEmpty() && zooKeeper.exists(path, false) == null) {
            ensure(zooKeeper, path.substring(0, path.lastIndexOf('/')));
            create(zooKeeper, path, CreateMode.PERSISTENT);
        }
    }

    private static void create(ZooKeeper zooKeeper, String path, CreateMode mode)
            throws KeeperException, InterruptedException {
        try {
            zooKeeper.create(path, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, mode);
        } catch (KeeperException.NodeExistsException e) {
            LOG.trace("{} exists", path);
        }
    }

    private void stepDown() {
        if (elected != null) {
            elected.end();
            elected = null;
        }
    }

    /** Leaves for good, so that Nodepool stops waiting for podpool to decline requests. */
    void withdraw() {
        String placeholder = layout.pool(PoolRegistration.PLACEHOLDER.id());
        try {
            if (client != null && connected) {
                client.delete(placeholder, -1);
            } else {
                LOG.warn("Leaving {} behind in ZooKeeper at {}, which is out of reach", placeholder, servers);
            }
        } catch (KeeperException.NoNodeException e) {
            LOG.debug("Another replica has removed {}", placeholder);
        } catch (KeeperException e) {
            LOG.warn("Leaving {} behind in ZooKeeper at {}: {}", placeholder, servers, e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        close();
    }

    /** Ends the session, so that a standby is elected at once. */
    void close() {
        generation++;
        connected = false;
        stepDown();
        try (ClientTls closing = tls) {
            if (client != null) {
                client.close();
            }
        } catch (IOException e) {
            LOG.warn("Could not remove the temporary key store: {}", e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        client = null;
        tls = null;
    }
}
