package dev.podpool.zuul;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the protocol's folders, read once and then kept current by one recursive watch. ZooKeeper sends a write's
 * events before its reply, so when a write returns, what it touched is either current here or not {@link #settled}.
 * Events are lost while disconnected, so a mirror lasts for one connection.
 */
final class ZnodeMirror {
    interface Listener {
        void loaded();

        /** Something has changed at or under this entry of this folder. */
        void changed(String folder, String name);
    }

    static final class Znode {
        ObjectNode json = ZnodeJson.object();
        int version;

        private final Set<String> children = new HashSet<>();
        private int reads;
    }

    private final ElectedConnection connection;
    private final ZnodeLayout layout;
    private final Listener listener;
    private final Map<String, Znode> znodes = new HashMap<>();
    private int listings;
    private boolean loaded;

    ZnodeMirror(ElectedConnection connection, Listener listener) {
        this.connection = connection;
        this.layout = connection.layout;
        this.listener = listener;
    }

    void load() {
        for (String folder : layout.folders()) {
            znodes.put(folder, new Znode());
            list(folder);
        }
    }

    @Nullable
    Znode get(String path) {
        return znodes.get(path);
    }

    Set<String> children(String path) {
        Znode znode = znodes.get(path);
        return znode == null ? Set.of() : znode.children;
    }

    /** False while the znode is known to have data that has not arrived. */
    boolean settled(String path) {
        Znode znode = znodes.get(path);
        return znode == null || znode.reads == 0;
    }

    KazooLock lock(String path) {
        Set<String> contenders = children(path);
        String ours = contenders.stream()
                .filter(name -> name.startsWith(connection.contender()))
                .findAny()
                .orElse(null);
        return new KazooLock(znodes.containsKey(path), ours, contenders.size() > (ours == null ? 0 : 1));
    }

    void on(WatchedEvent event) {
        String path = event.getPath();
        Znode parent = znodes.get(parentOf(path));
        if (parent == null) {
            return;
        }
        if (event.getType() == EventType.NodeDeleted) {
            parent.children.remove(path.substring(path.lastIndexOf('/') + 1));
            znodes.remove(path);
            announce(path);
        } else {
            found(parent, path);
        }
    }

    private void found(Znode parent, String path) {
        parent.children.add(path.substring(path.lastIndexOf('/') + 1));
        Znode znode = znodes.computeIfAbsent(path, unused -> new Znode());
        String folder = parentOf(path);
        if (folder.equals(layout.requests()) || folder.equals(layout.nodes()) || folder.equals(layout.pools())) {
            read(znode, path);
        } else {
            announce(path);
        }
    }

    private void read(Znode znode, String path) {
        znode.reads++;
        connection.zooKeeper.getData(
                path,
                false,
                (code, at, context, data, stat) -> connection.reply(code, path, () -> {
                    // If it is gone, its deletion has been announced already.
                    if (code == Code.OK.intValue()) {
                        znode.json = ZnodeJson.read(data);
                        znode.version = stat.getVersion();
                    }
                    znode.reads--;
                    announce(path);
                }),
                null);
    }

    private void list(String path) {
        listings++;
        connection.zooKeeper.getChildren(
                path,
                false,
                (code, at, context, names) -> connection.reply(code, path, () -> {
                    Znode parent = znodes.get(path);
                    if (parent != null && names != null) {
                        for (String name : names) {
                            found(parent, path + "/" + name);
                            // Each read is followed by a listing, so that the last listing is the end of the load.
                            list(path + "/" + name);
                        }
                    }
                    if (--listings == 0) {
                        loaded = true;
                        listener.loaded();
                    }
                }),
                null);
    }

    private void announce(String path) {
        if (!loaded) {
            return;
        }
        for (String folder : layout.folders()) {
            if (path.startsWith(folder + "/")) {
                int end = path.indexOf('/', folder.length() + 1);
                listener.changed(folder, path.substring(folder.length() + 1, end < 0 ? path.length() : end));
            }
        }
    }

    private static String parentOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }
}
