package dev.podpool.system.jobs;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.system.launcher.Relay;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class BreaksIT {
    private static final String TOKEN = "admin-token-for-tests";

    /** Counts for as long as its input is open, and then fails. */
    private static final String JOB = "(while [ ! -e /stop ]; do echo $((i += 1)); usleep 50000; done; echo last) &"
            + " cat >/input; touch /stop; wait; cat /input >&2; exit 3";

    @TempDir
    Path scratch;

    @Test
    void aJobOutlivesEverythingBetweenItAndItsPod() throws Exception {
        int port;
        try (var free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        Files.writeString(Files.createDirectory(scratch.resolve("data")).resolve("admin-token"), TOKEN);
        try (Cluster cluster = Cluster.start();
                var relay = new Relay(URI.create("http://127.0.0.1:" + port));
                // It starts before podpool does, and waits for it.
                var run = Cli.of(URI.create(relay.address()), TOKEN)
                        .spawn(scratch, "run", "--quiet", "-i", "busybox", "--", "sh", "-c", JOB);
                Child podpool = standalone(cluster, port)) {
            List<Runnable> breaks = List.of(
                    () -> cluster.dev("restart-kubelet"),
                    () -> cluster.restartApi(Duration.ZERO),
                    () -> relay.strike(Relay.Fault.CUT),
                    () -> relay.strike(Relay.Fault.SILENCE),
                    () -> {
                        podpool.kill();
                        podpool.start();
                    });
            for (int index = 0; index < breaks.size(); index++) {
                awaitMoreOutput(run);
                breaks.get(index).run();
                run.process().getOutputStream().write('a' + index);
                run.process().getOutputStream().flush();
            }
            run.process().getOutputStream().close();

            Cli.Result result = run.finish();
            assertThat(result.exitCode()).as(result.err()).isEqualTo(3);
            assertThat(result.err()).isEqualTo("abcde");
            List<String> lines = result.out().lines().toList();
            assertThat(lines.subList(0, lines.size() - 1))
                    .isEqualTo(IntStream.range(1, lines.size())
                            .mapToObj(String::valueOf)
                            .toList());
            assertThat(lines).endsWith("last");
        }
    }

    private static void awaitMoreOutput(Cli.Running run) throws Exception {
        long before = run.out().lines().count();
        eventually()
                .until(() -> run.out().lines().count() > before + 10
                        || !run.process().isAlive());
        assertThat(run.process().isAlive()).as(run.err()).isTrue();
    }

    private Child standalone(Cluster cluster, int port) throws Exception {
        Path config =
                Files.writeString(scratch.resolve("nodepool.yaml"), """
                providers:
                  - name: east
                    driver: openshiftpods
                    context: %s
                    pools: [{name: default, labels: [{name: busybox, image: "%s", image-pull: Never}]}]
                """.formatted(cluster.context(), cluster.image()));
        return Child.podpool(
                Map.of("KUBECONFIG", cluster.kubeconfig().toString(), "XDG_STATE_HOME", scratch.toString()),
                scratch.resolve("log"),
                "standalone",
                "-c",
                config.toString(),
                "--data=" + scratch.resolve("data"),
                "--port=" + port,
                "--kafka-port=0");
    }
}
