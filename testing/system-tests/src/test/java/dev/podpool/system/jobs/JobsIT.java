package dev.podpool.system.jobs;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Toolchain;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Jobs as people run them: through the start script, in real pods. */
@Execution(ExecutionMode.CONCURRENT)
class JobsIT {
    static Installation installation;
    static Cli podpool;

    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        installation = Installation.start("""
                providers:
                  - name: east
                    driver: openshiftpods
                    context: $CONTEXT
                    pools:
                      - name: $NAMESPACE
                        labels:
                          - {name: busybox, image: "$IMAGE", image-pull: Never}
                          - {name: debian, image: "%1$s", image-pull: Never}
                          - name: gcc
                            spec:
                              restartPolicy: Never
                              volumes: [{name: tmp, emptyDir: {}}]
                              containers:
                                - name: job
                                  image: "%1$s"
                                  imagePullPolicy: Never
                                  securityContext: {runAsUser: 999, readOnlyRootFilesystem: true}
                                  volumeMounts: [{name: tmp, mountPath: /tmp}]
                          - name: locked
                            spec:
                              restartPolicy: Never
                              containers:
                                - name: job
                                  image: "$IMAGE"
                                  imagePullPolicy: Never
                                  resources: {limits: {memory: 64Mi}}
                                  securityContext: {runAsUser: 4321, readOnlyRootFilesystem: true}
                """.formatted(Toolchain.image(Cluster.shared())));
        podpool = Cli.of(installation);
    }

    @AfterAll
    static void stop() {
        installation.close();
    }

    private Cli.Result script(Cli cli, String... args) throws Exception {
        try (var running = cli.spawn(scratch, args)) {
            return running.finish();
        }
    }

    private static Cli with(Map<String, String> variables) {
        var all = new HashMap<>(podpool.environment());
        all.putAll(variables);
        return new Cli(all);
    }

    private static JsonNode request(String label, String id) throws Exception {
        return podpool.run("request", label, "--id", id, "--credentials", "-o", "json")
                .json()
                .at("/nodes/0");
    }

    @Test
    void sourceGoesInIsBuiltAndTestedAgainstADatabaseAndTheArtefactComesOut() throws Exception {
        Path source = Files.createDirectories(scratch.resolve("src"));
        Files.writeString(source.resolve("query.c"), """
                #include <stdio.h>
                int main(int count, char **words) { printf("select %s * 7, upper('%s');", words[1], words[2]); }
                """);
        Files.writeString(source.resolve("Makefile"), """
                export PATH := /usr/lib/postgresql/15/bin:$(PATH)
                check: out/query
                \tinitdb --no-sync -A trust -D /tmp/db >/dev/null
                \tpg_ctl -D /tmp/db -o '-k /tmp' -w start >/dev/null
                \t@out/query 6 "$$SECRET" | psql -h localhost -At postgres >out/answer
                \tfalse
                out/query: query.c
                \tmkdir -p out && gcc -o $@ $<
                """);

        Cli.Result result = script(
                with(Map.of("SECRET", "hunter2")),
                "run gcc -e SECRET -w /tmp/src --copy-in src:. --copy-out out:artefacts -- make".split(" "));

        assertThat(result.exitCode()).as(result.err()).isEqualTo(2);
        assertThat(scratch.resolve("artefacts/answer")).as(result.err()).hasContent("42|HUNTER2");
        assertThat(scratch.resolve("artefacts/query")).isExecutable();
    }

    @Test
    void aLockedDownPodTakesAnyTextAndAnyAmountOfData() throws Exception {
        request("locked", "locked");
        byte[] data = new byte[20 << 20];
        new Random(1).nextBytes(data);
        try (var exec = podpool.spawn(scratch, "exec", "-i", "locked", "--", "sh", "-c", "cat; exit 7")) {
            try (var stdin = exec.process().getOutputStream()) {
                stdin.write(data);
            }
            assertThat(exec.finish().exitCode()).as(exec.err()).isEqualTo(7);
            assertThat(Files.mismatch(exec.outFile(), Files.write(scratch.resolve("data"), data)))
                    .isEqualTo(-1);
        }

        // The word is made by the shell, so that this JVM's own locale plays no part.
        assertThat(
                        shell(
                                "unset LANG LC_ALL; podpool exec -q locked -- echo \"$(printf 'Pr\\303\\274fung')\" | od -An -to1"))
                .isEqualTo("120 162 303 274 146 165 156 147 012");

        Cli.Result greedy = script(podpool, "exec", "locked", "--", "sh", "-c", "a=x; while :; do a=$a$a; done");
        assertThat(greedy.exitCode()).isIn(125, 137);
        assertThat(greedy.err()).containsPattern("(?i)out of memory.*64 ?Mi");
    }

    private String shell(String line) {
        var settings = podpool.environment().entrySet().stream().map(String::valueOf);
        String path = "PATH=" + Programs.home() + ":" + System.getenv("PATH");
        return Programs.run(Stream.of(Stream.of("env", path), settings, Stream.of("bash", "-c", line))
                        .flatMap(words -> words)
                        .toList())
                .strip();
    }

    @Test
    void aSignalRunsTheTrapAndASecondRunCannotShareTheNode() throws Exception {
        String job = "trap 'echo tidy; exit 9' TERM; echo up; sleep 600";
        try (var run = podpool.spawn(scratch, "run", "busybox", "--id", "twice", "--", "sh", "-c", job)) {
            eventually().until(() -> run.out().contains("up"));
            Cli.Result second = podpool.run("run", "busybox", "--id", "twice", "--", "true");
            assertThat(second.exitCode()).isEqualTo(125);
            assertThat(second.err()).contains("is taken");

            run.process().toHandle().destroy();

            assertThat(run.finish().exitCode()).isEqualTo(9);
            assertThat(run.out()).isEqualTo("up\ntidy\n");
        }
    }

    @Test
    void aJobWhoseNodeIsDeletedSaysByWhom() throws Exception {
        try (var run =
                podpool.spawn(scratch, "run", "busybox", "--id", "doomed", "--", "sh", "-c", "echo up; sleep 600")) {
            eventually().until(() -> run.out().contains("up"));
            podpool.run("delete", nodeOf("doomed")).text();

            assertThat(run.finish().exitCode()).isEqualTo(125);
            assertThat(run.err()).contains("deleted it");
        }
    }

    private static String nodeOf(String request) throws Exception {
        return podpool.run("explain", request, "-o", "json")
                .json()
                .at("/request/nodes/0/id")
                .asText();
    }

    @Test
    void aHeldNodeCanBeEnteredOnATerminalWhileTheJobsTokenEnds() throws Exception {
        JsonNode node = request("busybox", "failing");
        String jobs = podpool.run("kubeconfig", "failing").text();
        Cli.Result failed =
                script(podpool, "exec", "--hold-on-failure", "failing", "--", "sh", "-c", "echo clue >/f; no");
        assertThat(failed.exitCode()).isEqualTo(127);
        assertThat(failed.err()).contains("podpool shell " + node.path("id").asText());
        podpool.run("release", "failing").text();

        String tmux = Programs.tool("tmux") + "/bin/tmux -S " + scratch.resolve("tmux") + " ";
        shell(tmux + "new -d -x 90 -y 30 'podpool shell failing; echo code $?; sleep 600'");
        try {
            eventually().until(() -> shell(tmux + "capture-pane -p").contains("/ #"));
            shell(tmux + "resize-window -x 111 -y 33");
            eventually().until(() -> shell(tmux + "send 'cat /f; stty size' Enter \\; capture-pane -p")
                    .contains("clue\n33 111"));
            shell(tmux + "send 'exit 6' Enter");
            eventually().until(() -> shell(tmux + "capture-pane -p").contains("code 6"));
        } finally {
            shell(tmux + "kill-server");
        }

        eventually().until(() -> !works(jobs, node));
        assertThat(works(podpool.run("kubeconfig", "failing").text(), node)).isTrue();
    }

    private static boolean works(String kubeconfig, JsonNode node) {
        try (var client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig))
                .build()) {
            return client.pods().withName(node.path("pod").asText()).get() != null;
        } catch (KubernetesClientException e) {
            assertThat(e.getCode()).isEqualTo(401);
            return false;
        }
    }

    @Test
    void curlRunsACommandAsTheGuideShows() throws Exception {
        request("busybox", "job-1");
        String lines = Programs.run(Programs.withTools(
                List.of("producers"),
                "curl",
                "-sN",
                "--oauth2-bearer",
                installation.adminToken(),
                "--json",
                "{\"id\": \"step-1\", \"command\": [\"sh\", \"-c\", \"echo hi; exit 2\"]}",
                installation.standalone().url() + "/v1/nodes/job-1/commands"));

        assertThat(lines.lines().filter(line -> !line.isEmpty()))
                .containsExactly(
                        "{\"id\":\"step-1\"}",
                        "{\"stdout\":\"aGkK\"}",
                        "{\"exitCode\":2,\"known\":true,\"reason\":\"\"}");
    }

    @Test
    void aGitLabJobRunsItsStagesInOneNodeAndFailsAsItsScriptDid() throws Exception {
        var runner = new GitLabRunner(podpool, scratch, "\"image\": {\"name\": \"debian\"}");
        assertThat(runner.prepare()).as(runner.log()).isZero();

        assertThat(runner.run("get_sources", "git init -q /tmp/builds/p\n# " + "long ".repeat(60_000)))
                .as(runner.log())
                .isZero();
        assertThat(runner.run("build_script", "cd /tmp/builds/p && git status --short && echo built; exit 42"))
                .isEqualTo(GitLabRunner.BUILD_FAILURE);
        assertThat(runner.log()).contains("built");
        assertThat(runner.exitCodeFile()).hasContent("42");
        assertThat(podpool.run("explain", runner.request(), "-o", "json").text())
                .doesNotContain("job-token");

        podpool.run("delete", nodeOf(runner.request())).text();
        assertThat(runner.run("after_script", "true")).isEqualTo(GitLabRunner.SYSTEM_FAILURE);
        assertThat(runner.log()).contains("deleted it");
        assertThat(runner.cleanup()).isZero();
    }

    @Test
    void whatGitLabCannotBeServedIsRefusedInPlainWords() throws Exception {
        Map<String, String> cases = Map.of(
                "\"image\": {\"name\": \"ruby:3\"}", "the image ruby:3 cannot be served",
                "\"image\": {\"name\": \"debian\"}, \"services\": [{\"name\": \"redis\"}]", "asks for redis",
                "\"image\": {\"name\": \"debian\"}, \"artifacts\": [{\"paths\": [\"out\"]}]",
                        "lacks the program gitlab-runner");
        for (var refused : cases.entrySet()) {
            var runner = new GitLabRunner(podpool, scratch, refused.getKey());
            assertThat(runner.prepare()).as(runner.log()).isEqualTo(GitLabRunner.BUILD_FAILURE);
            assertThat(runner.log()).contains(refused.getValue());
            assertThat(runner.cleanup()).isZero();
        }
    }
}
