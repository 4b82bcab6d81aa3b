package dev.podpool.system.launcher;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.podpool.client.Commands;
import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.Standalone;
import dev.podpool.system.launcher.ApiProxy.Call;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Standalone starts from a copy of its data folder that is older than the pods in the cluster. */
class RestoreIT {
    /** A pool, and a warm label of the same name, for today's roles and for each set of those of release 0.1.0. */
    private static final List<String> WARM = List.of("patch", "accounts", "pods-only");

    private static final String PROVIDER = """
              - name: %1$s
                driver: openshiftpods
                context: %1$s
                pools:
                  - name: %2$s
                    labels:
                      - {name: %1$s, image: none, scheduler-name: instant}
                      - {name: cold-%1$s, image: none, scheduler-name: instant}
            """;

    private final Cluster cluster = Cluster.shared();
    private final Kubeconfig kubeconfig = new Kubeconfig();
    private final ApiProxy proxy = new ApiProxy(cluster);
    private final Scratch folder = new Scratch();
    private final Deque<AutoCloseable> toClose = new ArrayDeque<>(List.of(proxy, kubeconfig, folder));
    private final Map<String, String> namespaces = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();

    private final class Run implements AutoCloseable {
        final Standalone standalone;
        final PodpoolClient client;
        final Follower follower;
        final Map<String, Node> nodes = new ConcurrentHashMap<>();

        Run(String data) {
            standalone = Standalone.start(new ServiceSettings(environment), folder.resolve(data), 0);
            client = new PodpoolClient(standalone.kafka());
            follower = Follower.fromStart(
                    standalone.kafka(), (topic, key, event) -> nodes.put(key, (Node) event), Topic.NODES);
            eventually().until(standalone::ready);
        }

        CompletableFuture<RequestStatus> request(String tenant, String label) {
            return client.request(PodpoolClient.nodes(label)
                    .setId(tenant + "-" + label)
                    .setTenant(tenant)
                    .build());
        }

        List<String> podsIn(NodeState state) {
            return nodes.values().stream()
                    .filter(node -> node.getState() == state)
                    .map(Node::getPod)
                    .toList();
        }

        @Override
        public void close() {
            client.close();
            follower.close();
            standalone.close();
        }
    }

    @BeforeEach
    void configure() {
        var config = new StringBuilder("providers:\n");
        for (String name : WARM) {
            String namespace = cluster.newNamespace("restore");
            namespaces.put(name, namespace);
            var account = ShippedRoles.account(cluster, namespace, "openshiftpods");
            if (name.equals("accounts")) {
                ShippedRoles.grant(cluster, namespace, "openshiftpods-credentials");
            }
            if (!name.equals("patch")) {
                cluster.admin()
                        .rbac()
                        .roles()
                        .inNamespace(namespace)
                        .withName("podpool-launcher")
                        .edit(role -> {
                            role.getRules().removeIf(rule -> rule.getResources().contains("networkpolicies"));
                            role.getRules().forEach(rule -> rule.getVerbs().remove("patch"));
                            return role;
                        });
            }
            kubeconfig.put(name, proxy.address(), account.getAutoOAuthToken());
            toClose.push(new InstantKubelet(cluster.admin(), namespace));
            config.append(PROVIDER.formatted(name, namespace));
        }
        config.append("labels:\n");
        WARM.forEach(name -> config.append("  - {name: " + name + ", min-ready: 1}\n"));
        environment.put("KUBECONFIG", kubeconfig.path.toString());
        environment.put(
                "PODPOOL_CONFIG",
                folder.write("nodepool.yaml", config.toString()).toString());
        environment.put("PODPOOL_HTTP_PORT", "0");
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : toClose) {
            each.close();
        }
    }

    @Test
    void aPodThatOneJobHasHadNeverGoesToAnotherNorIsDeletedForIt() {
        List<String> warm;
        try (var first = new Run("data")) {
            warm = eventually().until(() -> first.podsIn(NodeState.READY), pods -> pods.size() == 3);
        }
        Programs.run(List.of(
                "cp",
                "-a",
                folder.resolve("data").toString(),
                folder.resolve("copy").toString()));

        Map<String, GrantedNode> blue = new HashMap<>();
        try (var second = new Run("data")) {
            for (String label : List.of("patch", "accounts", "pods-only", "cold-patch", "cold-pods-only")) {
                blue.put(label, get(second.request("blue", label)).getNodes().get(0));
            }
            // A restart keeps the warm nodes that can be seen unused. The other is neither handed out nor deleted.
            assertThat(warm)
                    .contains(blue.get("patch").getPod(), blue.get("accounts").getPod());
            assertThat(second.podsIn(NodeState.STRAY))
                    .singleElement()
                    .asString()
                    .startsWith("pods-only")
                    .isIn(warm);
            for (String label : List.of("patch", "cold-pods-only")) {
                eventually().untilAsserted(() -> assertThat(
                                pod(blue.get(label)).getMetadata().getAnnotations())
                        .containsEntry("podpool.dev/request", "blue-" + label)
                        .containsEntry("podpool.dev/tenant", "blue")
                        .containsEntry("karpenter.sh/do-not-disrupt", "true"));
            }
            eventually()
                    .until(() -> cluster.admin()
                                    .serviceAccounts()
                                    .inNamespace(namespaces.get("accounts"))
                                    .withName(blue.get("accounts").getPod() + "-used")
                                    .get()
                            != null);
        }
        List<String> bluePods = blue.values().stream().map(GrantedNode::getPod).toList();

        // Podpool is back before the API server, so it gives out the ids of blue's nodes again.
        proxy.handler = call -> call.refuse(503, "the server is starting");
        try (var restored = new Run("copy")) {
            var green = blue.keySet().stream()
                    .map(label -> restored.request("green", label))
                    .toList();
            eventually()
                    .until(() -> restored.nodes.values().stream()
                                    .filter(node -> "green".equals(node.getTenant()))
                                    .count()
                            == 5);
            proxy.handler = Call::forward;

            for (var answer : green) {
                RequestStatus status = get(answer);
                assertThat(status.getNodes())
                        .singleElement()
                        .extracting(GrantedNode::getPod)
                        .isNotIn(bluePods);
                get(restored.client.release(status.getId()));
            }
            eventually()
                    .until(() -> restored.podsIn(NodeState.IN_USE).isEmpty()
                            && restored.podsIn(NodeState.DELETING).isEmpty());
            assertThat(blue.values()).allMatch(node -> pod(node) != null);
            assertThat(restored.podsIn(NodeState.STRAY)).containsAll(warm);

            String stray = blue.get("patch").getId();
            try (var commands = new Commands(restored.standalone.kafka())) {
                get(commands.send(
                        NodeDeletionRequested.newBuilder().setNodeId(stray).build()));
            }
            eventually().until(() -> pod(blue.get("patch")) == null);
        }

        var log = new ListAppender<ILoggingEvent>();
        log.list = new CopyOnWriteArrayList<>();
        log.start();
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.podpool.launcher");
        logger.addAppender(log);
        toClose.push(() -> logger.detachAppender(log));
        try (var anew = new Run("new")) {
            eventually().until(() -> log.list.stream()
                    .map(ILoggingEvent::getFormattedMessage)
                    .anyMatch(line -> line.contains(blue.get("accounts").getPod()) && line.contains("Cure: ")));
            assertThat(anew.podsIn(NodeState.STRAY)).isEmpty();
        }
        Cli.Result doctor = new Cli(Map.of("KUBECONFIG", kubeconfig.path.toString()))
                .run("doctor", "-c", folder.resolve("nodepool.yaml"));
        assertThat(doctor.out())
                .contains(
                        blue.get("accounts").getPod(),
                        "delete pods,networkpolicies -n " + namespaces.get("accounts"),
                        "to mark warm nodes as used: patch pods");
    }

    private Pod pod(GrantedNode node) {
        return cluster.admin()
                .pods()
                .inNamespace(node.getNamespace())
                .withName(node.getPod())
                .get();
    }
}
