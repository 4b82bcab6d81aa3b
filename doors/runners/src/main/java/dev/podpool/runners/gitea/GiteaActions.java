package dev.podpool.runners.gitea;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.ci.DemandFeed;
import dev.podpool.runners.ci.JobReport;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Gitea Actions. The door registers each runner itself, because the token for that could register any number. */
public final class GiteaActions implements CiSystem {
    /** With the default shutdown_timeout of 0, SIGTERM would cancel a job that the runner has just taken. */
    private static final String SCRIPT = """
            folder=$(mktemp -d) && cd "$folder" && cat >.runner || exit
            printf 'runner:\\n  file: %s/.runner\\n  shutdown_timeout: 120h\\n  timeout: 120h\\nhost:\\n  workdir_parent: %s/work\\ncache:\\n  enabled: false\\n' "$folder" "$folder" >config.yaml
            exec "$0" daemon --config "$folder/config.yaml" </dev/null
            """;

    private final CiConnection connection;
    private final GiteaApi api;
    private final String namePrefix;

    /** Gitea forgets a runner's name when its job ends, and keeps only its id in the job. */
    private final Map<Long, String> runnerNames = new ConcurrentHashMap<>();

    /** @param namePrefix what the names of this connection's runners start with */
    public GiteaActions(CiConnection connection, CiHttp http, String namePrefix) {
        this.connection = connection;
        this.api = new GiteaApi(connection, http);
        this.namePrefix = namePrefix;
    }

    @Override
    public List<DemandFeed> feeds(Collection<JobReport> running) {
        return List.of(new GiteaFeed(api, namePrefix, runnerNames, running));
    }

    @Override
    public boolean countsRunningJobs() {
        return false;
    }

    @Override
    public Enrolment register(String runner, String label) {
        // Gitea allows a name twice, so a repeat after a lost answer would leave a twin.
        CiAnswer answer = api.http()
                .send(CiCall.of("POST", connection.url() + "/api/actions/runner.v1.RunnerService/Register", "")
                        .body(Map.of(
                                "name",
                                runner,
                                "token",
                                registrationToken(),
                                "labels",
                                List.of(label),
                                "ephemeral",
                                true))
                        .repeatOn(status -> status == 429));
        long id = answer.require("/runner/id").asLong();
        runnerNames.put(id, runner);
        ObjectNode file = JsonNodeFactory.instance
                .objectNode()
                .put("id", id)
                .put("uuid", answer.require("/runner/uuid").asText())
                .put("name", runner)
                .put("token", answer.require("/runner/token").asText())
                .put("address", connection.podUrl())
                .put("ephemeral", true);
        file.putArray("labels").add(label + ":host");
        return new Enrolment(SCRIPT, file + "\n");
    }

    private String registrationToken() {
        return api.call("POST", api.actions() + "/runners/registration-token")
                .require("/token")
                .asText();
    }

    @Override
    public boolean remove(String runner) {
        for (JsonNode listed : api.runners()) {
            if (listed.path("name").asText().equals(runner)) {
                CiAnswer answer = api.call(
                        "DELETE",
                        api.actions() + "/runners/" + listed.path("id").asLong());
                if (answer.status() != 404) {
                    answer.body();
                }
            }
        }
        runnerNames.values().removeIf(runner::equals);
        return true;
    }

    @Override
    public boolean protectsBusyRunners() {
        return false;
    }

    @Override
    public Set<String> registered(Set<String> suspects) {
        return api.runners().stream()
                .map(runner -> runner.path("name").asText())
                .filter(name -> name.startsWith(namePrefix))
                .collect(Collectors.toSet());
    }

    @Override
    public List<String> programs() {
        return List.of("gitea-runner", "act_runner");
    }

    @Override
    public void check() {
        api.jobs("queued");
        api.runners();
        registrationToken();
        // A job's result is read from its repository.
        api.call("GET", "/repos/search?limit=1").body();
    }

    @Override
    public String rights() {
        String scope = connection.scope();
        String right = scope.isEmpty()
                ? "an administrator's token with write:admin and read:repository"
                : scope.contains("/")
                        ? "an owner's token with write:repository"
                        : "an owner's token with write:organization and read:repository";
        return right + ", on Gitea 1.25 or newer";
    }
}
