package dev.podpool.zuul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.door.View;
import dev.podpool.events.Config;
import dev.podpool.events.Scope;
import dev.podpool.formats.PoolNames;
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
final class PoolRegistrar {
    private static final Logger LOG = LoggerFactory.getLogger(PoolRegistrar.class);
    private static final String PLACEHOLDER = PoolRegistration.PLACEHOLDER.id();

    /** The placeholder keeps these labels, for a bridge that starts while another launcher is away. */
    private static final String OTHERS_LABELS = "labels_of_other_launchers";

    private final ElectedConnection connection;
    private final ZnodeMirror mirror;
    private final View view;
    private final String launcher;
    private final Runnable onChange;
    private final OtherLaunchers others = new OtherLaunchers();
    private final Map<String, ObjectNode> written = new HashMap<>();
    private List<PoolRegistration> configured = List.of();
    private LauncherRoster launchers = new LauncherRoster(List.of(), List.of(), List.of(), Set.of());
    private volatile Map<String, String> withheld = Map.of();
    private boolean writing;
    private boolean awaitingGrace;

    PoolRegistrar(ElectedConnection connection, ZnodeMirror mirror, View view, String launcher, Runnable onChange) {
        this.connection = connection;
        this.mirror = mirror;
        this.view = view;
        this.launcher = launcher;
        this.onChange = onChange;
    }

    LauncherRoster launchers() {
        return launchers;
    }

    /** Why each is withheld. Any thread may ask. */
    Map<String, String> withheldProviders() {
        return withheld;
    }

    /** Takes in the pools of a mirror that has just loaded. */
    void load() {
        mirror.children(connection.layout.pools()).forEach(this::notePool);
        ZnodeMirror.Znode placeholder = mirror.get(connection.layout.pool(PLACEHOLDER));
        if (placeholder != null) {
            others.noteDeparted(ZnodeJson.texts(placeholder.json, OTHERS_LABELS), Instant.now());
        }
    }

    void configure(Config config) {
        configured = PoolRegistration.of(config, launcher);
        refresh();
    }

    void notePool(String name) {
        String path = connection.layout.pool(name);
        if (!name.equals(PLACEHOLDER) && !isOurs(name) && mirror.settled(path)) {
            ZnodeMirror.Znode znode = mirror.get(path);
            boolean registered = znode != null && znode.json.hasNonNull("id");
            others.notePool(
                    name, znode != null && registered ? PoolRegistration.read(znode.json) : null, Instant.now());
        }
    }

    /** Notes another launcher's node record, or with null, that there is none. Returns whether to refresh. */
    boolean noteRecord(String name, @Nullable String provider) {
        return others.noteRecord(name, provider);
    }

    void refresh() {
        LauncherRoster before = launchers;
        launchers = others.beside(configured, Instant.now());
        explainWithheld();
        register();
        if (!launchers.departedLabels().isEmpty() && !awaitingGrace) {
            awaitingGrace = true;
            connection.after(OtherLaunchers.GRACE.dividedBy(10), () -> {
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
        launchers.withheld().forEach(pool -> others.claimOn(pool.provider())
                .ifPresent(why -> now.put(pool.provider(), why)));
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
                ops.add(StepTransaction.create(path, ZnodeJson.write(json), mode));
            } else if (!json.equals(written.get(name))) {
                ops.add(Op.setData(path, ZnodeJson.write(json), -1));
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
                                connection.after(ElectedConnection.RETRY, this::resume);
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
        ObjectNode placeholder = PoolRegistration.PLACEHOLDER.toJson();
        placeholder.set(OTHERS_LABELS, ZnodeJson.of(others.labels()));
        placeholder.set("withheld_providers", ZnodeJson.of(withheld));
        wanted.put(PLACEHOLDER, placeholder);
        for (PoolRegistration pool : launchers.ours()) {
            // Other launchers' pools of lower priority take a request only while ours are paused.
            // With no other launcher, nobody reads the flag, so the write is saved.
            boolean full = !launchers.theirs().isEmpty() && isFull(pool);
            wanted.put(znodeName(pool.id()), pool.toJson().put("paused", pool.paused() || full));
        }
        return wanted;
    }

    private boolean isFull(PoolRegistration pool) {
        String name = pool.pool();
        return name != null
                && view.capacity().stream()
                        .anyMatch(capacity -> capacity.getScope() == Scope.POOL
                                && capacity.getWaiting() > 0
                                && capacity.getName().equals(PoolNames.of(pool.provider(), name)));
    }

    private boolean isOurs(String name) {
        return name.startsWith(znodeName(launcher + ":"));
    }

    private static String znodeName(String id) {
        return URLEncoder.encode(id, UTF_8);
    }
}
