package dev.podpool.runners.github;

import static dev.podpool.runners.ci.CiCall.escape;

import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.ci.DemandFeed;
import dev.podpool.runners.ci.JobReport;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** GitHub Actions. Each label is a runner scale set of the same name. */
public final class GitHubActions implements CiSystem {
    private static final String AGENTS = "distributedtask/pools/0/agents";

    /** Without the last variable, a runner that GitHub refuses as outdated ends as if all were well. */
    private static final String SCRIPT = """
            IFS= read -r ACTIONS_RUNNER_INPUT_JITCONFIG
            export ACTIONS_RUNNER_INPUT_JITCONFIG RUNNER_ALLOW_RUNASROOT=1 ACTIONS_RUNNER_RETURN_VERSION_DEPRECATED_EXIT_CODE=1
            exec "$0" </dev/null
            """;

    private final CiConnection connection;
    private final CiHttp http;
    private final ActionsService service;
    private final ScaleSets sets;

    public GitHubActions(CiConnection connection, CiHttp http) {
        this.connection = connection;
        this.http = http;
        service = new ActionsService(connection, http);
        sets = new ScaleSets(service, connection.runnerGroup());
    }

    @Override
    public List<DemandFeed> feeds(Collection<JobReport> running) {
        return connection.labels().stream()
                .<DemandFeed>map(label -> new ScaleSetFeed(connection.url(), label, sets, service, http))
                .toList();
    }

    @Override
    public boolean countsRunningJobs() {
        return true;
    }

    @Override
    public Enrolment register(String runner, String label) {
        CiAnswer answer = generate(runner, label);
        // An earlier try whose answer was lost has registered the name.
        if (isError(answer, "AgentExistsException") && remove(runner)) {
            answer = generate(runner, label);
        }
        return new Enrolment(SCRIPT, answer.require("/encodedJITConfig").asText() + "\n");
    }

    private CiAnswer generate(String runner, String label) {
        return service.call(
                "POST",
                sets.path(label) + "/generatejitconfig",
                call -> call.body(Map.of("name", runner, "workFolder", "_work")));
    }

    @Override
    public boolean remove(String runner) {
        return find(runner).map(this::delete).orElse(true);
    }

    private boolean delete(long id) {
        CiAnswer answer = service.call("DELETE", AGENTS + "/" + id);
        if (isError(answer, "JobStillRunningException")) {
            return false;
        }
        if (!isError(answer, "AgentNotFoundException")) {
            answer.body();
        }
        return true;
    }

    private Optional<Long> find(String runner) {
        CiAnswer found = service.call("GET", AGENTS + "?agentName=" + escape(runner));
        return found.require("/count").asInt() == 0
                ? Optional.empty()
                : Optional.of(found.require("/value/0/id").asLong());
    }

    private static boolean isError(CiAnswer answer, String type) {
        return answer.json().path("typeName").asText().contains(type);
    }

    @Override
    public boolean protectsBusyRunners() {
        return true;
    }

    @Override
    public Set<String> registered(Set<String> suspects) {
        return suspects.stream().filter(runner -> find(runner).isPresent()).collect(Collectors.toSet());
    }

    @Override
    public List<String> programs() {
        return List.of("/home/runner/run.sh");
    }

    @Override
    public void check() {
        sets.groupId();
    }

    @Override
    public String rights() {
        String scope = connection.scope();
        if (scope.startsWith("enterprises/")) {
            return "a classic token with manage_runners:enterprise";
        }
        return scope.contains("/")
                ? "write access to the repository's Administration, or a classic token with repo"
                : "write access to the organization's Self-hosted runners, or a classic token with admin:org";
    }
}
