package dev.podpool.runners.gitea;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.DemandFeed;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.ci.JobReport.JobResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Polls Gitea, which has no other way to tell of jobs that needs no open port. It lists the queue each second. It lists
 * the running jobs when one has left the queue or a runner has ended, and otherwise at one page a second.
 */
final class GiteaFeed implements DemandFeed {
    private static final long PERIOD_MILLIS = 1_000;

    /** However long the listings are, polling makes at most ten calls a second. */
    private static final long MILLIS_PER_CALL = 100;

    private static final Pattern REPOSITORY = Pattern.compile("/repos/([\\w.-]+/[\\w.-]+)/actions/jobs/\\d+$");

    /** A job that is queued for one of the labels, or runs on the named runner. */
    private record SeenJob(String repository, @Nullable String runner) {}

    private final GiteaApi api;
    private final String namePrefix;
    private final Map<Long, String> runnerNames;
    private final Set<String> labels;
    private final Semaphore hurried = new Semaphore(1);
    private Map<String, SeenJob> seen = new HashMap<>();
    private int calls;
    private int pollsUntilListing;

    GiteaFeed(GiteaApi api, String namePrefix, Map<Long, String> runnerNames, Collection<JobReport> running) {
        this.api = api;
        this.namePrefix = namePrefix;
        this.runnerNames = runnerNames;
        labels = api.connection().labels().stream().map(OfferedLabel::name).collect(Collectors.toSet());
        running.forEach(job -> seen.put(job.id(), new SeenJob(job.repository(), job.runner())));
    }

    @Override
    public Set<String> labels() {
        return labels;
    }

    @Override
    public void hurry() {
        hurried.release();
    }

    @Override
    public DemandNews next() throws InterruptedException {
        long rest = calls * MILLIS_PER_CALL;
        Thread.sleep(rest);
        boolean inAHurry = hurried.tryAcquire(PERIOD_MILLIS - rest, TimeUnit.MILLISECONDS);
        hurried.drainPermits();
        calls = 0;
        Map<String, JsonNode> queued = list("queued");
        queued.values().removeIf(job -> labelOf(job) == null);
        boolean leftQueue = seen.entrySet().stream()
                .anyMatch(job -> job.getValue().runner() == null && !queued.containsKey(job.getKey()));
        // The state changes only once every call has succeeded, so a failed poll loses no report.
        Map<String, SeenJob> now = new HashMap<>(seen);
        List<JobReport> reports = new ArrayList<>();

        if (inAHurry || leftQueue || (anyRunners() && --pollsUntilListing <= 0)) {
            followRunning(queued, now, reports);
        }
        queued.forEach((id, job) -> now.put(id, new SeenJob(repositoryOf(job), null)));
        seen = now;
        reports.stream()
                .filter(job -> job.result() != null)
                .forEach(job -> runnerNames.values().remove(job.runner()));
        Map<String, Integer> jobs = new HashMap<>();
        labels.forEach(label -> jobs.put(label, (int) queued.values().stream()
                .filter(job -> label.equals(labelOf(job)))
                .count()));
        return new DemandNews(jobs, reports);
    }

    /** A runner may take a job so quickly that the job is never seen in the queue. */
    private boolean anyRunners() {
        return !runnerNames.isEmpty() || !seen.isEmpty();
    }

    /** The queue was listed first, so a job that started meanwhile is in both listings, and never in neither. */
    private void followRunning(Map<String, JsonNode> queued, Map<String, SeenJob> now, List<JobReport> reports) {
        Map<String, JsonNode> jobs = list("in_progress");
        int pages = 1 + jobs.size() / GiteaApi.PAGE;
        for (Map.Entry<String, SeenJob> known : seen.entrySet()) {
            String id = known.getKey();
            if (!jobs.containsKey(id) && !queued.containsKey(id)) {
                now.remove(id);
                calls++;
                CiAnswer answer = api.call("GET", "/repos/" + known.getValue().repository() + "/actions/jobs/" + id);
                if (answer.status() != 403 && answer.status() != 404) {
                    answer.require("/status");
                    jobs.put(id, answer.json());
                }
            }
        }
        jobs.forEach((id, job) -> {
            queued.remove(id);
            now.remove(id);
            String runner = runnerOf(id, job);
            JobResult result = resultOf(job);
            if (job.path("status").asText().equals("queued") && labelOf(job) != null) {
                // The pages moved while they were read.
                queued.put(id, job);
            } else if (runner != null) {
                reports.add(new JobReport(
                        runner,
                        repositoryOf(job),
                        id,
                        job.path("name").asText(),
                        job.path("html_url").asText(),
                        result));
                if (result == null) {
                    now.put(id, new SeenJob(repositoryOf(job), runner));
                }
            }
        });
        pollsUntilListing = pages;
    }

    private Map<String, JsonNode> list(String status) {
        Map<String, JsonNode> jobs = new HashMap<>();
        api.jobs(status).forEach(job -> jobs.put(job.path("id").asText(), job));
        calls += 1 + jobs.size() / GiteaApi.PAGE;
        return jobs;
    }

    private @Nullable String runnerOf(String id, JsonNode job) {
        String name = job.path("runner_name").asText();
        SeenJob before = seen.get(id);
        if (name.startsWith(namePrefix)) {
            return name;
        }
        return before != null && before.runner() != null
                ? before.runner()
                : runnerNames.get(job.path("runner_id").asLong());
    }

    /** Gitea gives a runner only the jobs whose every label it has, and the door's runners have one. */
    private @Nullable String labelOf(JsonNode job) {
        Set<String> wanted = new HashSet<>();
        job.path("labels").forEach(label -> wanted.add(label.asText()));
        return wanted.size() == 1 && labels.containsAll(wanted)
                ? wanted.iterator().next()
                : null;
    }

    /** The job's own URL is not called, as its host is whatever Gitea believes its address to be. */
    private static String repositoryOf(JsonNode job) {
        Matcher url = REPOSITORY.matcher(job.path("url").asText());
        return url.find() ? url.group(1) : "";
    }

    private static @Nullable JobResult resultOf(JsonNode job) {
        if (!job.path("status").asText().equals("completed")) {
            return null;
        }
        return switch (job.path("conclusion").asText()) {
            case "failure" -> JobResult.FAILED;
            case "cancelled" -> JobResult.CANCELLED;
            default -> JobResult.SUCCEEDED;
        };
    }
}
