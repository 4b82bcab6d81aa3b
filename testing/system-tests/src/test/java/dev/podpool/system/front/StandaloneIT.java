package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.client.PodpoolClient;
import dev.podpool.events.RequestState;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real process, started by the real script. */
class StandaloneIT {
    private final int httpPort = EmbeddedBroker.freePort();
    private final String kafkaPort = String.valueOf(EmbeddedBroker.freePort());

    @TempDir
    Path folder;

    private Cli podpool() {
        return new Cli(Map.of(
                "KUBECONFIG", Cluster.shared().kubeconfig().toString(),
                "XDG_STATE_HOME", folder.resolve("state").toString()));
    }

    private Cli.Running standalone() {
        return podpool()
                .spawn(folder, "standalone", "-c", "nodepool.yaml", "--data", "data", "--kafka-port", kafkaPort);
    }

    @Test
    void itKeepsItsDataThroughAKillAndABrokenConfig() throws Exception {
        Cluster cluster = Cluster.shared();
        String namespace = cluster.newNamespace("standalone");
        Files.writeString(folder.resolve("nodepool.yaml"), """
                webapp: {port: %d}
                providers:
                  - {name: east, driver: openshiftpods, context: %s,
                     pools: [{name: %s, labels: [{name: busybox, image: "%s", image-pull: Never}]}]}
                """.formatted(
                        httpPort, cluster.context(), namespace, cluster.image()));
        JsonNode node;
        try (var first = standalone()) {
            awaitReady(first);
            for (String secret : List.of("admin-token", "sealing-key", "kafka-password", "client.properties")) {
                assertThat(Files.getPosixFilePermissions(folder.resolve("data/" + secret)))
                        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
            }
            node = podpool()
                    .run("request", "busybox", "--id", "kept", "--credentials", "-o", "json")
                    .json()
                    .at("/nodes/0");
            assertStrangersAreKeptOut();
            try (var second = standalone()) {
                assertThat(second.finish().exitCode()).isEqualTo(1);
                assertThat(second.err()).hasLineCount(1).contains("is in use by another podpool standalone");
            }
            assertThat(first.err())
                    .doesNotContain(
                            Files.readString(folder.resolve("data/admin-token")).strip())
                    .doesNotContain(node.at("/credential/token").asText());
        }

        Files.writeString(folder.resolve("nodepool.yaml"), "providers: [");
        try (var again = standalone()) {
            awaitReady(again);
            assertThat(podpool().run("kubeconfig", node.path("id").asText()).text())
                    .contains(node.at("/credential/token").asText());
            assertThat(cluster.exec(namespace, node.path("pod").asText(), "echo", "alive"))
                    .contains("alive");
            try (var outsider = new PodpoolClient(ownersKafka())) {
                assertThat(get(outsider.release("kept")).getState()).isEqualTo(RequestState.RELEASED);
            }
            eventually().until(() -> podpool().run("list", "-o", "json").json().isEmpty());

            int logged = again.err().length();
            again.process().destroy();
            assertThat(again.finish().err().substring(logged)).doesNotContain("ERROR", "Exception");
        }
    }

    @Test
    void itRefusesAFirstConfigThatIsNotValid() throws Exception {
        Files.writeString(
                folder.resolve("nodepool.yaml"), "providers: [{name: east, driver: openshiftpods, max-pod: 1}]");

        try (var refused = standalone()) {
            assertThat(refused.finish().exitCode()).isEqualTo(1);
            assertThat(refused.err()).contains("nodepool.yaml:1", "max-pod", "the config is not valid");
        }
    }

    /** What a program of the same user finds, with only the address. */
    private Kafka ownersKafka() {
        return new dev.podpool.service.Settings(Map.of(
                        "XDG_STATE_HOME",
                        folder.resolve("state").toString(),
                        "PODPOOL_KAFKA_BOOTSTRAP_SERVERS",
                        "localhost:" + kafkaPort))
                .kafka();
    }

    private void assertStrangersAreKeptOut() {
        var guess = new HashMap<>(ownersKafka().properties());
        guess.compute("sasl.jaas.config", (key, login) -> login.replace("password=\"", "password=\"x"));
        assertThatThrownBy(() -> TopicSetup.ensure(new Kafka(guess, "podpool.")))
                .hasMessageContaining("Invalid username or password");
        var none = Map.of(
                "bootstrap.servers",
                "127.0.0.1:" + kafkaPort,
                "request.timeout.ms",
                "500",
                "default.api.timeout.ms",
                "500");
        assertThatThrownBy(() -> TopicSetup.ensure(new Kafka(none, "podpool.")))
                .hasMessageContaining("cannot set up topics");
    }

    private void awaitReady(Cli.Running standalone) throws Exception {
        eventually()
                .until(() -> standalone.err().contains("Ready on")
                        || !standalone.process().isAlive());
        assertThat(standalone.err()).contains("Ready on http://127.0.0.1:" + httpPort);
    }
}
