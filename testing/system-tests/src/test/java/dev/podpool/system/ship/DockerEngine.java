package dev.podpool.system.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.utility.TestcontainersConfiguration;

/**
 * A Docker engine on the node of a private cluster. It shares that cluster's namespaces, so it leaves the host's network
 * alone, can reach the API server and nothing else, and ends with the cluster.
 */
final class DockerEngine {
    private final Path folder;
    private final Path tools = Programs.tool("docker");
    private final Map<String, String> environment;

    DockerEngine(Cluster cluster) throws IOException {
        folder = cluster.kubeconfig().getParent();
        cluster.dev(
                "enter",
                "bash",
                "-c",
                script("start-docker.sh"),
                "bash",
                tools.getFileName().toString());

        Path plugins = Files.createDirectories(folder.resolve("docker-client/cli-plugins"));
        Files.createSymbolicLink(
                plugins.resolve("docker-compose"), Programs.tool("compose").resolve("bin/docker-compose"));
        var host = URI.create("unix://" + folder.resolve("docker.sock"));
        environment = Map.of(
                "DOCKER_HOST",
                host.toString(),
                "DOCKER_CONFIG",
                plugins.getParent().toString(),
                "DOCKER_BUILDKIT",
                "1");
        pointTestcontainersAt(host);
    }

    private void pointTestcontainersAt(URI host) throws IOException {
        // The pom puts this folder on the PATH.
        Path client = Files.createDirectories(Programs.home().resolve("testing/system-tests/target/bin"))
                .resolve("docker");
        Files.deleteIfExists(client);
        Files.createSymbolicLink(client, tools.resolve("usr/bin/docker"));

        // These stay in memory, and come before DOCKER_HOST.
        Properties properties = TestcontainersConfiguration.getInstance().getUserProperties();
        properties.setProperty("tc.host", host.toString());
        // Testcontainers would pull an image for its checks, and one to find the gateway if this JVM is in a container.
        properties.setProperty("checks.disable", "true");
        properties.setProperty("tinyimage.container.image", "localhost/stand-in/jre:latest");
        properties.setProperty("hub.image.name.prefix", "localhost/");
        properties.setProperty("pull.timeout", "1");
        assertThat(DockerClientFactory.instance().getTransportConfig().getDockerHost())
                .isEqualTo(host);
    }

    /** A folder that has the same path for the engine, so that containers can mount what is in it. */
    Path sharedFolder(String name) throws IOException {
        return Files.createDirectories(folder.resolve(name));
    }

    Map<String, String> environment() {
        return environment;
    }

    /** Runs a command, such as {@code docker}, against this engine. */
    String run(Map<String, String> variables, List<String> command) {
        var line = new ArrayList<>(Programs.withTools(List.of("docker"), "env"));
        Stream.of(environment, variables).forEach(map -> map.forEach((name, value) -> line.add(name + "=" + value)));
        line.addAll(command);
        return Programs.run(line);
    }

    void makeStandInImages(Path archive) throws IOException {
        run(
                Map.of(),
                Programs.withTools(
                        List.of("busybox", "prometheus"),
                        "bash",
                        "-c",
                        script("stand-ins.sh"),
                        "bash",
                        System.getProperty("java.home"),
                        archive.toString()));
    }

    private static String script(String name) throws IOException {
        try (var text = DockerEngine.class.getResourceAsStream(name)) {
            return new String(text.readAllBytes(), UTF_8);
        }
    }
}
