package dev.podpool.system.ship;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.testcontainers.containers.ComposeContainer;

/**
 * Brings up the real {@code compose.yaml}, with its override for one's own cluster. No image can be pulled, so the JRE,
 * Kafka and Prometheus images are stand-ins, and k3s and Grafana do not run.
 */
@Timeout(value = 8, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ComposeIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> FILES = List.of("compose.yaml", "deploy/compose/own-cluster.yaml");
    private static final String[] SERVICES = {"request-service", "launcher-service", "reconciler-service"};

    @AutoClose
    private final Cluster cluster = Cluster.start();

    private final Map<String, String> variables = new HashMap<>();
    private DockerEngine engine;
    private Path checkout;

    @Test
    void theStackHandsOutPodsAndKeepsItsStateWhenItsContainersAreMadeAgain() throws IOException {
        engine = new DockerEngine(cluster);
        checkOut();
        buildImage();
        theDefaultsArePinnedAndOnLoopback();

        try (var stack = new ComposeContainer(FILES.stream()
                        .map(file -> checkout.resolve(file).toFile())
                        .toList())
                .withEnv(engine.environment())
                .withEnv(variables)
                .withPull(false)
                .withServices(SERVICES)) {
            stack.start();
            variables.put(
                    "COMPOSE_PROJECT_NAME",
                    stack.getContainerByServiceName("kafka")
                            .orElseThrow()
                            .getContainerInfo()
                            .getConfig()
                            .getLabels()
                            .get("com.docker.compose.project"));
            up();

            assertThat(compose("exec", "-T", "request-service", "id", "-u")).isEqualTo("10001");
            assertThat(podpool(
                            "run", "builder", "--", "sh", "-c", "echo built >/workspace/file && cat /workspace/file"))
                    .isEqualTo("built");
            String node = JSON.readTree(
                            podpool("request", "small", "--id", "kept", "--credentials", "--output", "json"))
                    .at("/nodes/0/id")
                    .asText();
            podpool("exec", node, "--", "sh", "-c", "echo before >/tmp/mark");
            String token = compose("exec", "-T", "request-service", "cat", "secrets/admin-token");
            theLogsAreJsonWithIds("kept", node);
            prometheusScrapesAllThree();

            compose("down");
            up();

            JsonNode kept = JSON.readTree(
                    published("--header", "Authorization: Bearer " + token, "http://127.0.0.1:8005/v1/requests/kept"));
            assertThat(kept.get("state").asText()).isEqualTo("fulfilled");
            assertThat(podpool("exec", node, "--", "cat", "/tmp/mark")).isEqualTo("before");
            podpool("release", "kept");
            var pod = cluster.admin()
                    .pods()
                    .inNamespace("podpool-jobs")
                    .withName(kept.at("/nodes/0/pod").asText());
            Installation.eventually().until(() -> pod.get() == null);
        }
    }

    private void checkOut() throws IOException {
        checkout = engine.sharedFolder("checkout");
        for (String name : List.of("compose.yaml", "Dockerfile", ".dockerignore", "deploy")) {
            Programs.run(List.of("cp", "-R", Programs.home().resolve(name).toString(), checkout.toString()));
        }
        // On the node, the API server has this address.
        String kubeconfig = Files.readString(cluster.kubeconfig()).replaceFirst("127\\.0\\.0\\.1:\\d+", "10.96.0.1");
        variables.putAll(Map.of(
                "PODPOOL_KUBECONFIG",
                        Files.writeString(Files.createTempFile(checkout, "kube", null), kubeconfig)
                                .toString(),
                "PODPOOL_CONTEXT", cluster.context(),
                "PODPOOL_LOG_FORMAT", "json",
                "PODPOOL_LOG_LEVEL", "DEBUG",
                "POD_IMAGE", cluster.image(),
                "KAFKA_IMAGE", "localhost/stand-in/kafka",
                "PROMETHEUS_IMAGE", "localhost/stand-in/prometheus",
                "JRE_IMAGE", "localhost/stand-in/jre",
                "BUILD_FROM", "archive"));
    }

    /** With what Compose would pass. Compose itself refuses to build with conda-forge's buildx, which has no version. */
    private void buildImage() throws IOException {
        engine.makeStandInImages(Path.of(Programs.run(List.of(
                Programs.home().resolve("dev/release").toString(),
                checkout.resolve("target").toString()))));
        JsonNode service = JSON.readTree(compose("config", "--format", "json")).at("/services/request-service");
        var build = new ArrayList<>(
                List.of("docker", "build", "--tag", service.get("image").asText()));
        service.at("/build/args")
                .properties()
                .forEach(argument -> build.add("--build-arg=" + argument.getKey() + "="
                        + argument.getValue().asText()));
        build.add(service.at("/build/context").asText());
        engine.run(Map.of(), build);
    }

    private void theDefaultsArePinnedAndOnLoopback() throws IOException {
        JsonNode services = JSON.readTree(engine.run(
                        Map.of(),
                        List.of(
                                "docker",
                                "compose",
                                "--project-directory",
                                checkout.toString(),
                                "--profile",
                                "load",
                                "config",
                                "--format",
                                "json")))
                .get("services");
        assertThat(services.fieldNames()).toIterable().contains("k3s", "grafana", "load");
        assertThat(services.findValuesAsText("image")).allMatch(image -> image.matches(".*:v?\\d+\\.\\d+\\.\\d+.*"));
        assertThat(services.findParents("published"))
                .isNotEmpty()
                .allMatch(port -> port.path("host_ip").asText().equals("127.0.0.1"));
        assertThat(services.findParents("source"))
                .filteredOn(mount -> mount.get("type").asText().equals("bind"))
                .isNotEmpty()
                .allSatisfy(mount ->
                        assertThat(Path.of(mount.get("source").asText())).exists());
    }

    private void theLogsAreJsonWithIds(String request, String node) throws IOException {
        List<JsonNode> lines = new ArrayList<>();
        for (String service : SERVICES) {
            String log = engine.run(
                    variables, List.of("sh", "-c", "docker logs \"$0\" 2>&1", compose("ps", "--quiet", service)));
            assertThat(log).isNotEmpty();
            for (String line : log.split("\n")) {
                lines.add(JSON.readTree(line));
            }
        }
        assertThat(lines).allMatch(line -> line.has("timestamp") && line.has("level") && line.has("formattedMessage"));
        assertThat(lines)
                .anyMatch(line -> line.findValuesAsText("request").contains(request)
                        && line.findValuesAsText("node").contains(node));
    }

    private void prometheusScrapesAllThree() {
        Installation.eventually().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> assertThat(
                        JSON.readTree(published("http://127.0.0.1:9090/api/v1/targets"))
                                .findValuesAsText("health"))
                .containsExactly("up", "up", "up"));
        assertThat(published("http://127.0.0.1:9090/api/v1/rules")).contains("PodpoolNoAllocator");
    }

    /** Calls a port that the stack publishes on the engine's loopback. */
    private String published(String... arguments) {
        return cluster.dev(
                Stream.concat(Stream.of("enter", "/run/cluster/busybox", "wget", "-q", "-O", "-"), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private void up() {
        compose(Stream.concat(Stream.of("up", "--wait", "--wait-timeout", "180", "prometheus"), Stream.of(SERVICES))
                .toArray(String[]::new));
    }

    private String podpool(String... arguments) {
        return compose(Stream.concat(Stream.of("exec", "-T", "request-service", "podpool"), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private String compose(String... arguments) {
        var command = new ArrayList<>(List.of("docker", "compose"));
        FILES.forEach(file -> command.add("--file=" + checkout.resolve(file)));
        command.addAll(List.of(arguments));
        return engine.run(variables, command);
    }
}
