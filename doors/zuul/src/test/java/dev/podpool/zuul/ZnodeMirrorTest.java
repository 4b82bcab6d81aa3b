package dev.podpool.zuul;

import static dev.podpool.zuul.LocalEnsemble.LAYOUT;
import static dev.podpool.zuul.LocalEnsemble.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZnodeMirrorTest {
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private LocalEnsemble ensemble;
    private ZnodeMirror mirror;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        ensemble = new LocalEnsemble(folder);
        mirror = new ZnodeMirror(ensemble.connection, new ZnodeMirror.Listener() {
            @Override
            public void loaded() {
                heard.add("loaded "
                        + (mirror.children(LAYOUT.nodes()).stream()
                                        .map(LAYOUT::node)
                                        .allMatch(mirror::settled)
                                ? "whole"
                                : "in part"));
            }

            @Override
            public void changed(String parent, String name) {
                heard.add(parent + " " + name);
            }
        });
    }

    @AfterEach
    void stop() throws Exception {
        ensemble.close();
    }

    private void load() throws Exception {
        ensemble.watch(mirror::on);
        ensemble.loop.execute(mirror::load);
    }

    @Test
    void itSaysNothingUntilItHasReadAllThatWasThere() throws Exception {
        ensemble.create(LAYOUT.node("1"), "{'state': 'in-use'}");
        ensemble.create(LAYOUT.nodeLock("1"), "");
        ensemble.create(LAYOUT.nodeLock("1") + "/executor", "");
        load();
        eventually().until(() -> !heard.isEmpty());
        assertThat(heard).containsExactly("loaded whole");
        assertThat(ensemble.onLoop(() -> mirror.get(LAYOUT.node("1")).json))
                .isEqualTo(Examples.json("{'state': 'in-use'}"));
        assertThat(ensemble.onLoop(() -> mirror.lock(LAYOUT.nodeLock("1"))).heldByOthers())
                .isTrue();
    }

    @Test
    void aChangeUnderAnEntryNamesThatEntry() throws Exception {
        ensemble.create(LAYOUT.node("1"), "{}");
        load();
        eventually().until(() -> !heard.isEmpty());
        ensemble.create(LAYOUT.nodeLock("1"), "");
        eventually().until(() -> heard.contains(LAYOUT.nodes() + " 1"));
    }

    @Test
    void afterItsOwnWriteAZnodeIsCurrentOrNotSettled() throws Exception {
        String path = LAYOUT.request("200-0000000001");
        ensemble.create(path, "{}");
        load();
        eventually().until(() -> !heard.isEmpty());
        for (int i = 1; i <= 50; i++) {
            int version = i;
            assertThat(ensemble.connection
                            .write(List.of(Op.setData(path, "{}".getBytes(UTF_8), -1)))
                            .thenApplyAsync(
                                    done -> !mirror.settled(path) || mirror.get(path).version == version,
                                    ensemble.connection)
                            .join())
                    .isTrue();
        }
    }

    @Test
    void writesThatRaceTheLoadAreNotLost() throws Exception {
        var random = new Random(1);
        var written = new TreeMap<String, Integer>();
        for (int step = 0; step < 400; step++) {
            String name = "n" + random.nextInt(30);
            byte[] data = ("{\"step\": " + step + "}").getBytes(UTF_8);
            if (written.put(name, step) == null) {
                ensemble.zuul.create(LAYOUT.node(name), data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            } else if (random.nextBoolean()) {
                ensemble.zuul.setData(LAYOUT.node(name), data, -1);
            } else {
                ensemble.zuul.delete(LAYOUT.node(name), -1);
                written.remove(name);
            }
            if (step == 200) {
                load();
            }
        }
        eventually()
                .until(
                        () -> ensemble.onLoop(() -> {
                            var mirrored = new TreeMap<String, Integer>();
                            mirror.children(LAYOUT.nodes())
                                    .forEach(name -> mirrored.put(
                                            name,
                                            mirror.get(LAYOUT.node(name))
                                                    .json
                                                    .path("step")
                                                    .asInt(-1)));
                            return mirrored;
                        }),
                        written::equals);
    }

    @Test
    void aReadThatFailsEndsTheLoadRatherThanLeaveAHole() throws Exception {
        ensemble.zuul.create(
                LAYOUT.node("1"),
                new byte[0],
                new ArrayList<>(List.of(new ACL(ZooDefs.Perms.WRITE, ZooDefs.Ids.ANYONE_ID_UNSAFE))),
                CreateMode.PERSISTENT);
        load();
        eventually().until(() -> !ensemble.failures.isEmpty());
        assertThat(heard).isEmpty();
    }
}
