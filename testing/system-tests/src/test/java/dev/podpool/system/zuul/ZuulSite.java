package dev.podpool.system.zuul;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.TlsZooKeeper;
import dev.podpool.zuul.ZuulIds;
import java.io.IOException;
import java.util.Map;

/** A ZooKeeper, a Zuul and a podpool, whose one pool has room for two pods. */
final class ZuulSite implements AutoCloseable {
    static final String CHROOT = "/ci/zuul";
    static final String POOLS = """
            zookeeper-timeout: 6.0
            providers:
              - name: cluster
                driver: openshiftpods
                context: $CONTEXT
                launch-retries: 0
                pools:
                  - name: $NAMESPACE
                    max-servers: 2
                    node-attributes: {executor-zone: east}
                    labels:
                      - name: real
                        image: $IMAGE
                        image-pull: Never
                        python-path: /usr/bin/python3
                        dynamic-labels: {job: "{request.requestor_data[job_name]}"}
                      - {name: instant, image: $IMAGE, scheduler-name: instant}
                      - {name: slow, image: $IMAGE, scheduler-name: nobody}
                      - {name: broken, image: localhost/podpool/missing, image-pull: Never}
            """;

    final TlsZooKeeper zooKeeper = TlsZooKeeper.start();
    final Kazoo session = new Kazoo(zooKeeper, CHROOT, 120);
    final Zuul zuul = new Zuul(session);
    final Installation podpool;

    private final InstantKubelet kubelet;

    ZuulSite(Map<String, String> settings) {
        Cluster cluster = Cluster.shared();
        String namespace = cluster.newNamespace("zuul");
        kubelet = new InstantKubelet(cluster.admin(), namespace);
        podpool = new Installation(cluster, namespace, config(), settings);
    }

    String config() {
        return zooKeeper.yaml(CHROOT) + POOLS;
    }

    /** The allocator's record of a node that Zuul knows by this id. */
    Node node(String zuulId) {
        return eventually()
                .until(
                        () -> podpool.nodes().stream()
                                .filter(node -> node.getId().equals(ZuulIds.nodeId(zuulId)))
                                .findAny(),
                        found -> found.isPresent())
                .orElseThrow();
    }

    void awaitState(String zuulId, NodeState state) {
        eventually()
                .alias("node " + zuulId + " " + state)
                .until(() -> node(zuulId).getState(), state::equals);
    }

    /** What podpool says of a request that Zuul knows by this id, if it has heard of it. */
    JsonNode explain(String zuulId) throws IOException {
        return Kazoo.JSON.readTree(podpool("explain", "--output=json", zuulId));
    }

    void awaitWaiting(String zuulId) {
        eventually().until(() -> explain(zuulId).at("/request/state").asText().equals("waiting"));
    }

    /** Runs the command, and returns its standard output. */
    String podpool(String... arguments) {
        return Cli.of(podpool).run((Object[]) arguments).out();
    }

    /** Waits until nothing is left of any job, on either side. */
    void awaitEmpty() {
        eventually().untilAsserted(() -> {
            assertThat(podpool.nodes()).allMatch(node -> node.getState() == NodeState.DELETED);
            assertThat(session.children("nodes")).isEmpty();
            assertThat(session.children("requests-lock")).isEmpty();
        });
    }

    @Override
    public void close() throws IOException {
        session.close();
        podpool.close();
        kubelet.close();
        zooKeeper.close();
    }
}
