package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CliIT {
    static Doors doors;
    static Cli podpool;

    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        doors = new Doors("""
                providers:
                  - name: east
                    driver: openshiftpods
                    context: $CONTEXT
                    max-pods: 2
                    pools:
                      - name: $NAMESPACE
                        labels:
                          - {name: busybox, image: "$IMAGE", image-pull: Never}
                          - {name: fedora, spec: $INSTANT}
                """, Map.of());
        podpool = doors.admin.cli();
    }

    @AfterEach
    void clear() {
        doors.clear();
    }

    @AfterAll
    static void stop() {
        doors.close();
    }

    /** The script gives most commands a shorter classpath than this JVM has. */
    private Cli.Result script(String... args) throws Exception {
        try (var running = podpool.spawn(scratch, args)) {
            return running.finish();
        }
    }

    @Test
    void anOperatorFollowsARequestFromTheQueueToAHold() throws Exception {
        JsonNode set = script("request", "fedora", "fedora", "--id", "set", "--lease", "1h", "--output", "json")
                .json();
        String node = set.at("/nodes/0/id").asText();
        assertThat(set.path("leaseSeconds").asInt()).isEqualTo(3600);
        assertThat(script("request", "fedora", "--id", "next", "--provider", "east", "--tenant", "blue", "--no-wait")
                        .text())
                .startsWith("Request next is waiting for max-pods");
        assertThat(script("explain", "next").text()).contains("2 of 2 in use", "number 1 in line");
        assertThat(script("revise", "next", "--priority", "50", "-o", "json")
                        .json()
                        .path("priority")
                        .asInt())
                .isEqualTo(50);
        assertThat(script("renew", "set", "--lease", "2h").text()).contains("its lease ends at");
        assertThat(script("pools").text()).containsPattern("provider +\\| east +\\| 2 of 2 +\\| 1 ");
        assertThat(script("info", "east").text()).contains(node);
        assertThat(script("request-list").text())
                .containsPattern("\\| next +\\| 0 +\\| requested +\\| tester +\\| fedora ");

        script("hold", node, "--reason", "flaky test", "--for", "4h").text();
        assertThat(script("release", "set").text()).startsWith("Request set is released");
        assertThat(script("list", "--detail").text())
                .containsPattern(node + " \\| east .*\\| hold .*tester.*flaky test");
        assertThat(script("delete", "--now", node).text()).contains("| deleted ");

        assertThat(script("events", "set").text())
                .contains("request set (fedora, fedora) fulfilled", "held: flaky test");
        assertThat(script("usage", "--since", "1h").text()).contains("| default ", "| blue ");
    }

    @Test
    void failuresAreOneLine() throws Exception {
        assertThat(podpool.run("request", "arch")).satisfies(result -> {
            assertThat(result.exitCode()).isEqualTo(1);
            assertThat(result.err()).hasLineCount(1).contains("has failed", "arch", "busybox");
        });
        assertThat(podpool.run("release", "no/such id").err()).isEqualTo("podpool: there is no request no/such id\n");
        assertThat(podpool.run("delete", "99")).isEqualTo(new Cli.Result(0, "", "There is no node 99\n"));
        assertThat(podpool.run("run", "arch", "--", "true").exitCode()).isEqualTo(125);
        assertThat(doors.admin.as("wrong").cli().run("list").err()).contains("does not accept the token");

        String node = podpool.run("request", "fedora", "--id", "mine", "-o", "json")
                .json()
                .at("/nodes/0/id")
                .asText();
        assertThat(podpool.run("exec", node, "--", "true").err()).contains("has no credential");
        assertThat(podpool.run("run", "fedora", "--id", "mine", "--", "true").err())
                .contains("other contents");
        assertThat(doors.admin.get("/v1/requests/mine").text("/state")).isEqualTo("fulfilled");
    }

    @Test
    void runStreamsBothOutputsRenewsItsLeaseAndExitsAsTheCommandDid() throws Exception {
        try (var run = podpool.spawn(
                scratch,
                "run",
                "busybox",
                "--id",
                "job",
                "--lease",
                "8",
                "--",
                "sh",
                "-c",
                "echo \"$1\"; echo trouble >&2; sleep 10; exit 7",
                "sh",
                "@two words & more")) {
            eventually().until(() -> run.out().endsWith("\n") || !run.process().isAlive());
            assertThat(run.process().isAlive()).as(run.err()).isTrue();

            Cli.Result result = run.finish();
            assertThat(result.exitCode()).as(result.err()).isEqualTo(7);
            assertThat(result.out()).isEqualTo("@two words & more\n");
            assertThat(result.err()).contains("trouble\n", "Request job is released\n");
        }
    }

    @Test
    void aSignalReleasesWhatIsRunningAndCancelsWhatIsWaiting() throws Exception {
        try (var run =
                podpool.spawn(scratch, "run", "busybox", "--id", "running", "--", "sh", "-c", "echo up; sleep 600")) {
            eventually().until(() -> run.out().contains("up"));
            try (var request = podpool.spawn(scratch, "request", "fedora", "fedora", "--id", "waiting")) {
                eventually().until(() -> request.err().contains("1 of 2 in use, 2 needed (number 1 in line)"));
                request.process().destroy();
                assertThat(request.finish().err()).contains("Request waiting is cancelled");
            }
            run.process().destroy();
            assertThat(run.finish().exitCode()).isEqualTo(143);
        }
        assertThat(doors.admin.get("/v1/requests/running").text("/state")).isEqualTo("released");
    }

    @Test
    void execAndKubeconfigReachTheTenantsNode() throws Exception {
        Cli blue = doors.blue.cli();
        JsonNode node = blue.run("request", "busybox", "--credentials", "-o", "json")
                .json()
                .at("/nodes/0");
        byte[] data = new byte[3 << 20];
        new Random(1).nextBytes(data);

        try (var exec = blue.spawn(scratch, "exec", "-i", node.path("id").asText(), "--", "tee", "/tmp/copy")) {
            try (var stdin = exec.process().getOutputStream()) {
                stdin.write(data);
            }
            assertThat(exec.finish().text().getBytes(ISO_8859_1)).isEqualTo(data);
        }

        Path kubeconfig = Files.writeString(
                scratch.resolve("kubeconfig"),
                blue.run("kubeconfig", node.path("id").asText()).text());
        assertThat(Programs.run(Programs.withTools(
                        List.of("kubernetes"),
                        "kubectl",
                        "--kubeconfig",
                        kubeconfig.toString(),
                        "--cache-dir",
                        scratch.toString(),
                        "exec",
                        node.path("pod").asText(),
                        "--",
                        "wc",
                        "-c",
                        "/tmp/copy")))
                .startsWith(String.valueOf(data.length));
    }
}
