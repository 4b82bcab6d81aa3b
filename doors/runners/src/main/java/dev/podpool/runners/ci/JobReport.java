package dev.podpool.runners.ci;

import dev.podpool.client.InputLimits;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The job that a runner has taken. It is kept in the request's metadata, where reports and a later leader find it.
 *
 * @param repository as {@code owner/name}
 * @param url its page
 * @param result null while the job runs
 */
public record JobReport(
        String runner,
        String repository,
        String id,
        String name,
        String url,
        @Nullable JobResult result) {
    public enum JobResult {
        SUCCEEDED,
        FAILED,
        CANCELLED
    }

    public static Optional<JobReport> fromMetadata(String runner, Map<String, String> metadata) {
        return Optional.ofNullable(metadata.get("job_id"))
                .map(id -> new JobReport(
                        runner,
                        metadata.getOrDefault("repository", ""),
                        id,
                        metadata.getOrDefault("job_name", ""),
                        metadata.getOrDefault("url", ""),
                        null));
    }

    public Map<String, String> toMetadata() {
        return Map.of(
                "repository",
                InputLimits.cut(repository, InputLimits.MAX_NAME),
                "url",
                InputLimits.cut(url, InputLimits.MAX_TEXT),
                "job_id",
                InputLimits.cut(id, InputLimits.MAX_NAME),
                "job_name",
                InputLimits.cut(name, InputLimits.MAX_NAME));
    }
}
