package dev.podpool.system.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.cli.Json;
import dev.podpool.testbed.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Stands in for gitlab-runner's custom executor, for one job. It accepts only what that does. */
public final class GitLabRunner {
    /** The real ones are 1 and 2, which a driver could give by accident. */
    static final int BUILD_FAILURE = 71;

    static final int SYSTEM_FAILURE = 72;

    private final Map<String, String> variables;
    private final Path folder;
    private final StringBuilder log = new StringBuilder();

    /** @param fields those of the job response that are the test's own */
    public GitLabRunner(Cli podpool, Path scratch, String fields) throws IOException {
        folder = Files.createTempDirectory(scratch, "custom-executor");
        Path response = Files.writeString(folder.resolve("response.json"), """
                {"id": 7, "token": "job-token", "job_info": {"name": "test"}, "cache": [null], "dependencies": null,
                 "git_info": {"repo_url": "https://gitlab-ci-token:job-token@gitlab.example.org/a/p.git", "ref": "main"},
                 %s}
                """.formatted(fields));
        variables = new HashMap<>(podpool.environment());
        variables.putAll(Map.of(
                "JOB_RESPONSE_FILE", response.toString(),
                "BUILD_FAILURE_EXIT_CODE", String.valueOf(BUILD_FAILURE),
                "SYSTEM_FAILURE_EXIT_CODE", String.valueOf(SYSTEM_FAILURE),
                "BUILD_EXIT_CODE_FILE", exitCodeFile().toString(),
                "CUSTOM_ENV_CI_JOB_ID", "666",
                "CUSTOM_ENV_PODPOOL_GITLAB_REQUEST", "locked"));
    }

    public int prepare() throws Exception {
        JsonNode config = Json.MAPPER.readTree(call("config").text());
        assertThat(config.fieldNames())
                .toIterable()
                .contains("builds_dir", "cache_dir")
                .isSubsetOf(
                        "builds_dir", "cache_dir", "builds_dir_is_shared", "driver", "hostname", "job_env", "shell");
        assertThat(config.path("builds_dir").textValue()).startsWith("/");
        config.path("job_env")
                .properties()
                .forEach(entry -> variables.put(entry.getKey(), entry.getValue().textValue()));
        assertThat(request()).startsWith("gitlab-7-");
        return call("prepare").exitCode();
    }

    public int run(String stage, String script) throws Exception {
        Path file =
                Files.writeString(folder.resolve("script."), "#!/usr/bin/env bash\nset -eo pipefail\n" + script + "\n");
        return call("run", file.toString(), stage).exitCode();
    }

    public int cleanup() throws Exception {
        return call("cleanup").exitCode();
    }

    private Cli.Result call(String... words) throws Exception {
        String[] line = Stream.concat(Stream.of("gitlab"), Stream.of(words)).toArray(String[]::new);
        try (var driver = new Cli(variables).spawn(folder, line)) {
            Cli.Result result = driver.finish();
            log.append(result.out()).append(result.err());
            assertThat(result.exitCode()).as(result.err()).isIn(0, BUILD_FAILURE, SYSTEM_FAILURE);
            return result;
        }
    }

    String request() {
        return variables.get("PODPOOL_GITLAB_REQUEST");
    }

    Path exitCodeFile() {
        return folder.resolve("build_exit_code");
    }

    public String log() {
        return log.toString();
    }
}
