package dev.podpool.system.runners;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.ci.CiServers.workflow;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.system.jobs.GitLabRunner;
import dev.podpool.system.zuul.Kazoo;
import dev.podpool.system.zuul.Zuul;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.TlsZooKeeper;
import dev.podpool.testbed.Toolchain;
import dev.podpool.testbed.ci.CiServers;
import dev.podpool.testbed.ci.GitHubStandIn;
import dev.podpool.testbed.ci.GiteaServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Workflows of a real Gitea and jobs of the GitHub stand-in, in real pods. Each story has a label of its own, so all
 * but the one with kills run side by side.
 */
class RunnersIT {
    private static final String GATE = "until [ -e /tmp/go ]; do sleep 0.1; done";
    private static final Scratch FOLDER = new Scratch();
    private static final CiHttp HTTP = new CiHttp(null, List.of());
    private static final int PORT = EmbeddedBroker.freePort();

    private static Cluster cluster;
    private static String namespace;
    private static CiServers servers;
    private static GiteaServer gitea;
    private static GitHubStandIn github;
    private static Child podpool;
    private static Path config;
    private static TlsZooKeeper zooKeeper;
    private static String scarce;

    @BeforeAll
    static void start() {
        cluster = Cluster.shared();
        namespace = cluster.newNamespace("runners");
        scarce = cluster.newNamespace("scarce");
        var starting = CompletableFuture.supplyAsync(TlsZooKeeper::start);
        var toolchain = CompletableFuture.supplyAsync(() -> Toolchain.image(cluster));
        servers = new CiServers(cluster);
        zooKeeper = starting.join();
        gitea = servers.gitea;
        github = servers.github;
        List<String> labels = new ArrayList<>(List.of("matrix", "cancel", "deaf", "tea", "hub", "idle").stream()
                .map(servers::label)
                .toList());
        labels.add("{name: bare, image: \"%s\", image-pull: Never}".formatted(cluster.image()));
        config = FOLDER.write(
                "nodepool.yaml",
                zooKeeper.yaml("/zuul")
                        + """
                providers:
                  - {name: k8s, driver: openshiftpods, context: %s, pools: [{name: %s, labels: %s}]}
                  - name: one-pod
                    driver: openshiftpods
                    context: %1$s
                    max-pods: 1
                    pools: [{name: %s, labels: [%s, {name: debian, image: "%s", image-pull: Never}]}]
                runners: [%s, %s, %s]
                """.formatted(
                                        cluster.context(),
                                        namespace,
                                        labels,
                                        scarce,
                                        servers.label("shared"),
                                        toolchain.join(),
                                        servers.giteaEntry(
                                                "tenant: blue, hold-on-failure: 1h, labels: [matrix, cancel, shared, {name: tea, max-runners: 1}]"),
                                        servers.giteaEntry("tenant: green, labels: [deaf]")
                                                .replaceFirst("(url-for-pods: \"http://[\\d.]+):\\d+", "$1:1"),
                                        servers.githubEntry(
                                                "tenant: red, labels: [{name: hub, max-runners: 1}, {name: idle, idle-runners: 1}, bare]")));
        podpool = Child.podpool(
                Map.of(
                        "KUBECONFIG",
                        cluster.kubeconfig().toString(),
                        "PODPOOL_CONFIG",
                        config.toString(),
                        "PODPOOL_HTTP_PORT",
                        "" + PORT),
                FOLDER.resolve("podpool.log"),
                "standalone",
                "--data=" + FOLDER.resolve("data"),
                "--kafka-port=" + EmbeddedBroker.freePort());
        eventually().until(() -> github.hasSession("hub"));
    }

    @AfterAll
    static void stop() throws IOException {
        try (var folder = FOLDER;
                var running = servers;
                var ensemble = zooKeeper;
                var process = podpool) {
            System.out.println(read(folder.resolve("podpool.log")));
            assertThat(github.violations).isEmpty();
            eventually().until(() -> gitea.runners() == 0);
            List<String> secrets = new ArrayList<>(github.jobs.secrets());
            secrets.addAll(List.of(GitHubStandIn.TOKEN, read(servers.giteaToken).strip()));
            assertThat(secrets).as("with that of the idle runner").hasSize(3);
            assertThat(cluster.admin().pods().inNamespace(namespace).list().toString())
                    .doesNotContain(secrets);
            try (var files = Files.walk(folder.resolve(""))) {
                assertThat(files.filter(file -> file.toString().endsWith(".log")))
                        .hasSizeGreaterThan(10)
                        .noneMatch(file -> secrets.stream().anyMatch(read(file)::contains));
            }
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String token() {
        return read(FOLDER.resolve("data/admin-token")).strip();
    }

    private static CiAnswer get(String path) {
        return HTTP.send(CiCall.of("GET", "http://127.0.0.1:" + PORT + path, "Bearer " + token()));
    }

    private static Cli cli() {
        return new Cli(Map.of(
                "PODPOOL_URL",
                "http://127.0.0.1:" + PORT,
                "PODPOOL_TOKEN",
                token(),
                "KUBECONFIG",
                cluster.kubeconfig().toString()));
    }

    private static List<JsonNode> nodes(String label) {
        return get("/v1/nodes")
                .body()
                .valueStream()
                .filter(node -> node.path("label").asText().equals(label))
                .toList();
    }

    private static JsonNode nodeInUse(String label) {
        return eventually()
                .until(
                        () -> nodes(label),
                        all -> all.size() == 1
                                && all.get(0).path("state").asText().equals("in-use"))
                .get(0);
    }

    private static void openGate(JsonNode node) {
        cluster.exec(namespace, node.path("pod").asText(), "touch", "/tmp/go");
    }

    private static void awaitNoNodes(String label) {
        eventually().alias("no nodes of " + label).until(() -> nodes(label).isEmpty());
    }

    private static void awaitStates(String repository, String... states) {
        eventually().untilAsserted(() -> assertThat(gitea.states(repository))
                .as(() -> gitea.jobs(repository).stream()
                        .map(job -> gitea.log(repository, job))
                        .toList()
                        .toString())
                .containsExactlyInAnyOrder(states));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void aMatrixRunsInAPodEachAndTheFailedOneIsHeld() throws IOException {
        gitea.push("matrix", workflow("matrix", 3, "echo \"job $N in $(hostname)\" | tee /tmp/trace; [ $N != 2 ]"));
        awaitStates("matrix", "success", "failure", "success");
        JsonNode held = eventually()
                .until(
                        () -> nodes("matrix"),
                        all -> all.size() == 1 && all.get(0).hasNonNull("hold"))
                .get(0);
        String trace = "job 2 in " + held.path("pod").asText();
        assertThat(cluster.exec(namespace, held.path("pod").asText(), "cat", "/tmp/trace"))
                .contains(trace);
        assertThat(gitea.jobs("matrix"))
                .anySatisfy(job -> assertThat(gitea.log("matrix", job)).contains(trace));
        assertThat(held.at("/hold/owner").asText()).isEqualTo("acme/matrix");
        assertThat(held.path("tenant").asText()).isEqualTo("blue");
        assertThat(cli().run(
                                "explain",
                                "--output=json",
                                held.path("requestAlias").asText())
                        .json()
                        .at("/request/id"))
                .isEqualTo(held.path("requestId"));
        eventually().untilAsserted(() -> assertThat(
                        cli().run("usage", "--by", "repository").text())
                .contains("acme/matrix"));
        cli().run("delete", held.path("id").asText()).text();
        awaitNoNodes("matrix");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void aCancelledJobFreesItsNode() {
        gitea.push("cancel", workflow("cancel", 1, GATE));
        awaitStates("cancel", "in_progress");
        nodeInUse("cancel");
        gitea.push("cancel", workflow("nobody", 1, "true"));
        awaitStates("cancel", "cancelled", "queued");
        awaitNoNodes("cancel");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void aRunnerWhoseJobIsCancelledBeforeItTakesItIsStopped() {
        gitea.push("deaf", workflow("deaf", 1, "true"));
        String pod = nodeInUse("deaf").path("pod").asText();
        eventually().until(() -> cluster.exec(namespace, pod, "ps").contains("gitea-runner daemon"));
        gitea.push("deaf", workflow("nobody", 1, "true"));
        awaitNoNodes("deaf");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void anIdleRunnerTakesAJobAndIsReplaced() {
        JsonNode idle = nodeInUse("idle");
        String name = idle.path("requestAlias").asText();
        eventually().until(() -> cluster.exec(namespace, idle.path("pod").asText(), "ps")
                .contains("wget"));
        var job = github.jobs.queue("idle", "true");
        eventually().until(job::state, "succeeded"::equals);
        assertThat(job.runner()).isEqualTo(name);
        eventually().until(() -> nodes("idle").stream()
                .noneMatch(node -> node.path("id").equals(idle.path("id"))));
        nodeInUse("idle");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void anImageWithoutTheRunnerBacksOffAndSaysWhy() {
        var job = github.jobs.queue("bare", "true");
        eventually().until(() -> get("/metrics").remark().contains("podpool_runners_unserved_labels 1.0"));
        assertThat(read(FOLDER.resolve("podpool.log")))
                .contains("it ended with 127: the image has no program /home/runner/run.sh", "one runner at a time");
        github.jobs.complete(job, "canceled");
        awaitNoNodes("bare");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void doctorTriesTheAddressTheSecretItsRightsAndTheImage() {
        String gitea = servers.giteaEntry("labels: [tea]");
        String weak =
                FOLDER.write("weak", servers.gitea.token("read:organization")).toString();
        String wrong = FOLDER.write("wrong", "wrong").toString();
        Path trial = FOLDER.write(
                "trial.yaml",
                read(config)
                        .replaceFirst(
                                "runners: .*",
                                "runners: "
                                        + List.of(
                                                gitea,
                                                servers.giteaEntry("tenant: weak, labels: [bare]")
                                                        .replace(servers.giteaToken.toString(), weak),
                                                servers.githubEntry("labels: [hub]")
                                                        .replaceFirst("/[^\"]*github-token", wrong))));
        Cli.Result result = cli().run("doctor", "-c", trial);
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.out())
                .containsPattern("ok +runners of .*/acme: the server answers")
                .containsPattern("ok +label tea for .*: its image has the runner")
                .containsPattern("problem +label bare for .*: its image has no program gitea-runner or act_runner")
                .containsPattern("problem .* answered 403.*\n.*cure: .*write:organization")
                .containsPattern("problem .* answered 401: Bad credentials\n.*cure: put a valid secret in " + wrong);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @ResourceLock(value = "servers", mode = ResourceAccessMode.READ)
    void zuulGiteaAndGitLabTakeTurnsUnderOneMaxPods(@TempDir Path scratch) throws Exception {
        try (var session = new Kazoo(zooKeeper, "/zuul", 120)) {
            var zuul = new Zuul(session);
            String zuulsNode = zuul.startJob("shared");
            gitea.push("shared", workflow("shared", 1, GATE));
            eventually().until(() -> waitingForTheOnePod() == 1);
            var gitLab = new GitLabRunner(cli(), scratch, "\"image\": {\"name\": \"debian\"}");
            var prepared = new FutureTask<>(gitLab::prepare);
            new Thread(prepared).start();
            eventually().until(() -> waitingForTheOnePod() == 2);

            zuul.giveBack(zuulsNode);
            awaitStates("shared", "in_progress");
            assertThat(waitingForTheOnePod()).isEqualTo(1);
            var pods = cluster.admin().pods().inNamespace(scarce);
            assertThat(pods.list().getItems()).hasSize(1);
            cluster.exec(scarce, nodeInUse("shared").path("pod").asText(), "touch", "/tmp/go");
            awaitStates("shared", "success");

            assertThat(prepared.get(2, TimeUnit.MINUTES)).as(gitLab.log()).isZero();
            assertThat(pods.list().getItems()).hasSize(1);
            assertThat(gitLab.run("build_script", "echo built")).isZero();
            assertThat(gitLab.cleanup()).isZero();
            assertThat(gitLab.log()).contains("max-pods", "built");
            awaitNoNodes("debian");
        }
    }

    private static long waitingForTheOnePod() {
        return get("/v1/requests")
                .body()
                .valueStream()
                .filter(request -> request.path("reason").asText().matches("waiting .*one-pod.*"))
                .count();
    }

    @Test
    @ResourceLock("servers")
    void runningJobsOutliveAKillOfPodpoolAndOfGiteaAndQueuedOnesStillRun() {
        gitea.push("tea", workflow("tea", 2, "[ $N = 2 ] || " + GATE));
        var running = github.jobs.queue("hub", GATE);
        var queued = github.jobs.queue("hub", "true");
        awaitStates("tea", "in_progress", "queued");
        eventually().until(running::state, "running"::equals);
        JsonNode tea = nodeInUse("tea");
        JsonNode hub = nodeInUse("hub");

        podpool.kill();
        gitea.kill();
        github.endSessions();
        openGate(hub);
        eventually().until(running::state, "succeeded"::equals);
        podpool.start();
        eventually().until(queued::state, "succeeded"::equals);
        gitea.restart();
        assertThat(nodeInUse("tea").path("id")).isEqualTo(tea.path("id"));
        openGate(tea);

        awaitStates("tea", "success", "success");
        awaitNoNodes("tea");
        awaitNoNodes("hub");
    }
}
