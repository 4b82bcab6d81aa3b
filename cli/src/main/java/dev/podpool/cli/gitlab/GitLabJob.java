package dev.podpool.cli.gitlab;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.cli.FileErrors;
import dev.podpool.cli.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A job as GitLab described it to the runner. Who the job is comes from here alone, since it can set any variable.
 *
 * @param project its path, such as {@code group/project}
 * @param image as the job wrote it; empty if it names none
 * @param helperUses what the job does that needs the program gitlab-runner in its node
 */
record GitLabJob(
        long id,
        String name,
        String project,
        String projectUrl,
        String ref,
        String image,
        List<String> services,
        List<String> helperUses) {

    /** The address for cloning holds the job's token, which is left behind. */
    private static final Pattern REPOSITORY = Pattern.compile("(https?://)(?:[^/]*@)?([^/]+)/(.+?)(?:\\.git)?/?");

    static GitLabJob read(Path responseFile) {
        try {
            return of(Json.MAPPER.readTree(Files.readAllBytes(responseFile)));
        } catch (JsonProcessingException e) {
            // The parser's message could quote a secret.
            throw new IllegalArgumentException("the job response file " + responseFile + " is not JSON");
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read the job response file " + FileErrors.describe(e), e);
        }
    }

    static GitLabJob of(JsonNode response) {
        Matcher repository =
                REPOSITORY.matcher(response.at("/git_info/repo_url").asText());
        if (!response.path("id").isIntegralNumber() || !repository.matches()) {
            throw new IllegalArgumentException("the job response file lacks the job's id or its repository");
        }
        List<String> uses = new ArrayList<>();
        if (!response.path("artifacts").isEmpty()) {
            uses.add("uploads artifacts");
        }
        for (JsonNode dependency : response.path("dependencies")) {
            if (!dependency.at("/artifacts_file/filename").asText().isEmpty()) {
                uses.add("downloads artifacts");
                break;
            }
        }
        for (JsonNode cache : response.path("cache")) {
            if (!cache.path("paths").isEmpty() || cache.path("untracked").asBoolean()) {
                uses.add("has a cache");
                break;
            }
        }
        List<String> services = new ArrayList<>();
        response.path("services")
                .forEach(service -> services.add(service.path("name").asText()));
        return new GitLabJob(
                response.path("id").asLong(),
                response.at("/job_info/name").asText(),
                repository.group(3),
                repository.group(1) + repository.group(2) + "/" + repository.group(3),
                response.at("/git_info/ref").asText(),
                response.at("/image/name").asText(""),
                services,
                uses);
    }

    Map<String, String> metadata() {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("system", "gitlab");
        facts.put("repository", project);
        facts.put("job", name);
        facts.put("ref", ref);
        facts.put("url", projectUrl + "/-/jobs/" + id);
        return facts;
    }
}
