package dev.podpool.zuul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Config;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps podpool's pools registered in ZooKeeper, and follows who else is. */
final class Registry {
    private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
    private static final String PLACEHOLDER = Registration.PLACEHOLDER.id();

    /** Kept in the placeholder, for a bridge that starts while a neighbour is away. */
    private static final String NEIGHBOURS_LABELS = "labels_of_other_launchers";

    private final Connection connection;
    private final Mirror mirror;
    private final AllocatorView allocator;
    private final String launcher;
    private final Runnable onChange;
    private final Neighbours neighbours = new Neighbours();
    private final Map<String, ObjectNode> written = new HashMap<>();
    private List<Registration> configured = List.of();
    private Launchers launchers = new Launchers(List.of(), List.of(), List.of(), Set.of());
    private Map<String, String> withheld = Map.of();
    private boolean writing;
    private boolean awaitingGrace;

    Registry(Connection connection, Mirror mirror, AllocatorView allocator, String launcher, Runnable onChange) {
        this.connection = connection;
        this.mirror = mirror;
        this.allocator = allocator;
        this.launcher = launcher;
        this.onChange = onChange;
    }

    Launchers launchers() {
        return launchers;
    }

    int withheldProviders() {
        return withheld.size();
    }

    /** Takes in the pools of a mirror that has just loaded. */
    void load() {
        mirror.children(connection.layout.pools()).forEach(this::notePool);
        Mirror.Znode placeholder = mirror.get(connection.layout.pool(PLACEHOLDER));
        if (placeholder != null) {
            neighbours.noteDeparted(Json.texts(placeholder.json, NEIGHBOURS_LABELS), Instant.now());
        }
    }

    void configure(Config config) {
        configured = Registration.of(config, launcher);
        refresh();
    }

    void notePool(String name) {
        String path = connection.layout.pool(name);
        if (!name.equals(PLACEHOLDER) && !isOurs(name) && mirror.settled(path)) {
            Mirror.Znode znode = mirror.get(path);
            boolean registered = znode != null && znode.json.hasNonNull("id");
            neighbours.notePool(
                    name, znode != null && registered ? Registration.read(znode.json) : null, Instant.now());
        }
    }

    /** Notes another launcher's node record, or with null, that there is none. Returns whether to refresh. */
    boolean noteRecord(String name, @Nullable String provider) {
        return neighbours.noteRecord(name, provider);
    }

    void refresh() {
        Launchers before = launchers;
        launchers = neighbours.beside(configured, Instant.now());
        explainWithheld();
        register();
        if (!launchers.departedLabels().isEmpty() && !awaitingGrace) {
            awaitingGrace = true;
            connection.after(Neighbours.GRACE.dividedBy(10), () -> {
                awaitingGrace = false;
                refresh();
            });
        }
        if (!launchers.equals(before)) {
            onChange.run();
        }
    }

    private void explainWithheld() {
        Map<String, String> before = withheld;
        Map<String, String> now = new TreeMap<>();
        launchers
                .withheld()
                .forEach(pool -> neighbours.claimOn(pool.provider()).ifPresent(why -> now.put(pool.provider(), why)));
        withheld = now;
        now.forEach((provider, why) -> {
            if (!why.equals(before.get(provider))) {
                LOG.warn("Not serving provider {} to Zuul: {}. Drain it there, then remove it there", provider, why);
            }
        });
        before.keySet().stream()
                .filter(provider -> !now.containsKey(provider))
                .forEach(provider -> LOG.info("No longer withholding provider {} from Zuul", provider));
    }

    /** Brings the registrations up to date, with one write at a time. */
    void register() {
        if (writing) {
            return;
        }
        Map<String, ObjectNode> wanted = wanted();
        List<Op> ops = new ArrayList<>();
        wanted.forEach((name, json) -> {
            String path = connection.layout.pool(name);
            if (mirror.get(path) == null) {
                CreateMode mode = name.equals(PLACEHOLDER) ? CreateMode.PERSISTENT : CreateMode.EPHEMERAL;
                ops.add(Transaction.create(path, Json.write(json), mode));
            } else if (!json.equals(written.get(name))) {
                ops.add(Op.setData(path, Json.write(json), -1));
            }
        });
        mirror.children(connection.layout.pools()).stream()
                .filter(name -> isOurs(name) && !wanted.containsKey(name))
                .forEach(name -> ops.add(Op.delete(connection.layout.pool(name), -1)));
        if (ops.isEmpty()) {
            return;
        }
        writing = true;
        var unused = connection
                .write(ops)
                .whenCompleteAsync(
                        (done, failure) -> {
                            if (failure == null) {
                                written.clear();
                                written.putAll(wanted);
                                resume();
                            } else {
                                LOG.warn("Could not register the pools in ZooKeeper: {}", failure.getMessage());
                                connection.after(Connection.RETRY, this::resume);
                            }
                        },
                        connection);
    }

    private void resume() {
        writing = false;
        register();
    }

    private Map<String, ObjectNode> wanted() {
        Map<String, ObjectNode> wanted = new HashMap<>();
        ObjectNode placeholder = Registration.PLACEHOLDER.toJson();
        placeholder.set(NEIGHBOURS_LABELS, Json.of(neighbours.labels()));
        placeholder.set("withheld_providers", Json.of(withheld));
        wanted.put(PLACEHOLDER, placeholder);
        for (Registration pool : launchers.ours()) {
            // Pools of lower priority take a request only while ours are paused. Alone, nobody needs telling.
            boolean full = !launchers.theirs().isEmpty() && allocator.isFull(pool);
            wanted.put(znodeName(pool.id()), pool.toJson().put("paused", pool.paused() || full));
        }
        return wanted;
    }

    private boolean isOurs(String name) {
        return name.startsWith(znodeName(launcher + ":"));
    }

    private static String znodeName(String id) {
        return URLEncoder.encode(id, UTF_8);
    }
}
