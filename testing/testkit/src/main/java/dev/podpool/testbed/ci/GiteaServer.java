package dev.podpool.testbed.ci;

import static dev.podpool.testbed.Installation.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A real Gitea on loopback, with the organization {@code acme}. */
public final class GiteaServer implements AutoCloseable {
    private static final String WORKFLOW = "/contents/.gitea/workflows/ci.yaml";

    private final Scratch folder = new Scratch();
    private final CiHttp http = new CiHttp(null, List.of());
    private final int port = EmbeddedBroker.freePort();
    private final Path settings;
    private final String adminToken;
    private final Child process;

    /** Pages hold two items, so that every listing of a test has several. */
    public GiteaServer() {
        settings = folder.write("app.ini", """
                I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
                WORK_PATH = %s
                [server]
                HTTP_ADDR = 127.0.0.1
                HTTP_PORT = %d
                OFFLINE_MODE = true
                DISABLE_SSH = true
                [database]
                DB_TYPE = sqlite3
                SQLITE_JOURNAL_MODE = WAL
                SQLITE_TIMEOUT = 30000
                [security]
                INSTALL_LOCK = true
                [api]
                MAX_RESPONSE_ITEMS = 2
                [cron.update_checker]
                ENABLED = false
                [log]
                LEVEL = Warn
                """.formatted(folder.resolve("work"), port));
        Programs.run(gitea("migrate"));
        String made = Programs.run(gitea(
                "admin",
                "user",
                "create",
                "--admin",
                "--username=boss",
                "--email=boss@example.com",
                "--random-password",
                "--must-change-password=false",
                "--access-token",
                "--access-token-scopes=all"));
        adminToken = made.replaceFirst("(?s).*\\b([0-9a-f]{40})\\b.*", "$1");
        process = new Child(gitea("web"), Map.of(), folder.resolve("gitea.log"));
        awaitUp();
        call("POST", "/orgs", Map.of("username", "acme")).body();
    }

    private List<String> gitea(String... arguments) {
        List<String> command =
                new ArrayList<>(Programs.withTools(List.of("gitea"), "gitea", "--config", settings.toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    private void awaitUp() {
        eventually().until(() -> get("/version").succeeded());
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** Makes a token with these comma-separated scopes. */
    public String token(String scopes) {
        String made = Programs.run(gitea(
                "admin",
                "user",
                "generate-access-token",
                "--username=boss",
                "--token-name=" + scopes,
                "--scopes=" + scopes,
                "--raw"));
        return made.substring(made.length() - 40);
    }

    /** Pushes a workflow to a repository, which is made if need be. Gitea then cancels the repository's earlier run. */
    public void push(String repository, String workflow) {
        String path = "/repos/acme/" + repository + WORKFLOW;
        Map<String, String> file =
                new HashMap<>(Map.of("content", Base64.getEncoder().encodeToString(workflow.getBytes(UTF_8))));
        if (call("POST", "/orgs/acme/repos", Map.of("name", repository, "private", true))
                .succeeded()) {
            call("POST", path, file).body();
        } else {
            file.put("sha", get(path).require("/sha").asText());
            call("PUT", path, file).body();
        }
    }

    public List<JsonNode> jobs(String repository) {
        List<JsonNode> jobs = new ArrayList<>();
        for (int page = 1; ; page++) {
            JsonNode listed = get("/repos/acme/" + repository + "/actions/jobs?page=" + page)
                    .body()
                    .path("jobs");
            if (listed.isEmpty()) {
                return jobs;
            }
            listed.forEach(jobs::add);
        }
    }

    /** Each job's conclusion, or its status while it has none. */
    public List<String> states(String repository) {
        return jobs(repository).stream()
                .map(job -> job.path("conclusion").asText(job.path("status").asText()))
                .toList();
    }

    public String log(String repository, JsonNode job) {
        return get("/repos/acme/" + repository + "/actions/jobs/" + job.path("id") + "/logs")
                .remark();
    }

    public int runners() {
        return get("/orgs/acme/actions/runners").require("/total_count").asInt();
    }

    private CiAnswer get(String path) {
        return http.send(CiCall.of("GET", url() + "/api/v1" + path, "token " + adminToken));
    }

    private CiAnswer call(String method, String path, Object body) {
        return http.send(CiCall.of(method, url() + "/api/v1" + path, "token " + adminToken)
                .body(body));
    }

    public void kill() {
        process.kill();
    }

    public void restart() {
        process.start();
        awaitUp();
    }

    @Override
    public void close() {
        process.close();
        folder.close();
    }
}
