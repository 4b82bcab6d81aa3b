package dev.podpool.system.kubelet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.server.Server;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs {@code podpool kubelet} on the node of a private cluster, against its real kubelet. */
class KubeletSettingsIT {
    private static final String NO_SWAP = "Filename Type Size Used Priority\n";
    private static final String SWAP = NO_SWAP + "/swapfile file 1048572 0 -2\n";

    private static Cluster cluster;
    /** The node sees this folder as /run/cluster. */
    private static Path shared;

    private static String classpath;

    private final Path dropIn = shared.resolve("kubelet.conf.d/90-podpool.conf");
    private ExampleModel model;

    @BeforeAll
    static void startNode() throws IOException {
        cluster = Cluster.start();
        shared = cluster.kubeconfig().getParent();
        Files.writeString(shared.resolve("swaps"), NO_SWAP);
        cluster.dev("enter", "mount", "--bind", "/run/cluster/swaps", "/proc/swaps");
        // The node has a /tmp of its own, so it may not see the files that this JVM runs from.
        List<String> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (Path.of(entry).startsWith("/tmp") && Files.exists(Path.of(entry))) {
                String name = entries.size() + "-" + Path.of(entry).getFileName();
                Programs.run(List.of("cp", "-r", entry, shared.resolve(name).toString()));
                entries.add("/run/cluster/" + name);
            } else {
                entries.add(entry);
            }
        }
        classpath = String.join(File.pathSeparator, entries);
    }

    @AfterAll
    static void stopNode() {
        cluster.close();
    }

    @BeforeEach
    void reset() throws IOException {
        model = ExampleModel.copyTo(shared.resolve("model"));
        Files.writeString(shared.resolve("swaps"), NO_SWAP);
        Files.deleteIfExists(dropIn);
        restartKubelet();
    }

    @Test
    void withSwapTrueStopsTheKubeletAndTheOneLineChangeStartsIt() throws IOException {
        Files.writeString(shared.resolve("swaps"), SWAP);
        assertThatThrownBy(this::apply)
                .hasMessageContainingAll(
                        "this host has swap", "classes/cluster/ci/init.yml:6: _param:kubelet_fail_on_swap");

        Files.writeString(dropIn, podpool("render"));
        cluster.dev("restart-kubelet");
        Installation.eventually().pollInterval(Duration.ofMillis(200)).until(() -> !kubeletRuns());
        assertThat(shared.resolve("logs/kubelet.log")).content().contains("running with swap on is not supported");

        model.setFailOnSwap("False");
        assertThat(apply("--config-dir", "/run/cluster/kubelet.conf.d")).contains("restarted the kubelet");
        assertThat(reportedSettings())
                .contains("\"failSwapOn\":false", "\"maxPods\":110", "\"fileCheckFrequency\":\"5s\"");

        String process = kubeletProcess();
        assertThat(apply()).contains("is up to date");
        assertThat(kubeletProcess()).isEqualTo(process);
    }

    @Test
    void settingsThatStopTheKubeletAreRolledBack() throws IOException {
        String good = Files.readString(Files.writeString(dropIn, podpool("render")));
        model.setAddress("10.87.0.99");

        assertThatThrownBy(this::apply).hasMessageContainingAll("rolled back", "the kubelet is up again");
        assertThat(dropIn).hasContent(good);
        assertThat(reportedSettings()).contains("\"address\":\"0.0.0.0\"");
    }

    @Test
    void renderedFlagsStartTheKubeletAndThenStandInTheWayOfADropIn() throws IOException {
        restartKubelet(podpool("render", "--format", "flags").split(" "));
        assertThat(reportedSettings()).contains("\"failSwapOn\":true", "\"maxPods\":110");
        model.setFailOnSwap("False");

        assertThatThrownBy(this::apply)
                .hasMessageContaining("flag --fail-swap-on=true would override failSwapOn: false");
        assertThat(dropIn).doesNotExist();
    }

    private String apply(String... options) {
        var arguments = new ArrayList<>(List.of("apply", "--restart-command", "/run/cluster/restart-kubelet"));
        arguments.addAll(List.of(options));
        return podpool(arguments.toArray(String[]::new));
    }

    private static String podpool(String... arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ArrayList<>(
                List.of("enter", java, "-XX:TieredStopAtLevel=1", "-cp", classpath, Server.class.getName(), "kubelet"));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--model", "/run/cluster/model", "--node", "node-1"));
        return cluster.dev(command.toArray(String[]::new));
    }

    private static void restartKubelet(String... flags) {
        cluster.dev("enter", "sh", "-c", "/run/cluster/restart-kubelet " + String.join(" ", flags));
        reportedSettings();
    }

    private static String reportedSettings() {
        return Installation.eventually()
                .pollInterval(Duration.ofMillis(200))
                .ignoreExceptions()
                .until(() -> cluster.admin().raw("/api/v1/nodes/node-1/proxy/configz"), json -> json != null);
    }

    private static String kubeletProcess() throws IOException {
        return Files.readString(shared.resolve("pids/kubelet")).strip();
    }

    private static boolean kubeletRuns() throws IOException {
        return cluster.dev("enter", "ls", "/proc").lines().toList().contains(kubeletProcess());
    }
}
