package dev.podpool.runners.github;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.CiException;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.DemandFeed;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.ci.JobReport.JobResult;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One scale set's message session. A message is acknowledged only after it has been passed on. */
final class ScaleSetFeed implements DemandFeed {
    /** GitHub ends a poll after about 50 s. */
    private static final Duration LONG_POLL = Duration.ofSeconds(100);

    private record QueueSession(String path, URI queue, String token) {}

    private final String server;
    private final OfferedLabel label;
    private final ScaleSets sets;
    private final ActionsService service;
    private final CiHttp http;
    private final List<Long> available = new ArrayList<>();
    private @Nullable QueueSession session;
    private long lastMessage;
    private boolean acknowledged = true;
    private int jobs;

    ScaleSetFeed(String server, OfferedLabel label, ScaleSets sets, ActionsService service, CiHttp http) {
        this.server = server;
        this.label = label;
        this.sets = sets;
        this.service = service;
        this.http = http;
    }

    @Override
    public Set<String> labels() {
        return Set.of(label.name());
    }

    @Override
    public DemandNews next() {
        try {
            List<JobReport> reports = List.of();
            if (session == null) {
                open();
            } else {
                settle();
                reports = poll();
            }
            return new DemandNews(Map.of(label.name(), jobs), reports);
        } catch (CiException e) {
            if (e.status() == 404) {
                // GitHub has ended the session, or the set is gone.
                close();
                sets.forget(label.name());
            }
            throw e;
        }
    }

    private void open() {
        CiAnswer opened = service.call(
                "POST", sets.path(label.name()) + "/sessions", call -> call.body(Map.of("ownerName", "podpool")));
        if (opened.status() == 409) {
            throw new CiException(
                    409,
                    "another listener has the scale set; if that is a podpool that was killed, GitHub ends its session by itself");
        }
        session = sessionOf(opened);
        lastMessage = 0;
        acknowledged = true;
        available.clear();
        jobs = opened.require("/statistics/totalAssignedJobs").asInt();
    }

    private QueueSession sessionOf(CiAnswer answer) {
        return new QueueSession(
                sets.path(label.name()) + "/sessions/"
                        + answer.require("/sessionId").asText(),
                URI.create(answer.require("/messageQueueUrl").asText()),
                "Bearer " + answer.require("/messageQueueAccessToken").asText());
    }

    /** Acquires the last message's jobs, and then acknowledges it. */
    private void settle() {
        if (!available.isEmpty()) {
            withQueueToken(current ->
                            service.call("POST", sets.path(label.name()) + "/acquirejobs", call -> call.header(
                                            "Authorization", current.token())
                                    .body(available)))
                    .body();
            available.clear();
        }
        if (!acknowledged) {
            withQueueToken(current -> http.send(CiCall.of(
                            "DELETE",
                            current.queue().toString().replaceFirst("(?=\\?|$)", "/" + lastMessage),
                            current.token())))
                    .body();
            acknowledged = true;
        }
    }

    private List<JobReport> poll() {
        CiAnswer message = withQueueToken(current -> {
            String after = lastMessage == 0
                    ? ""
                    : (current.queue().getRawQuery() == null ? "?" : "&") + "lastMessageId=" + lastMessage;
            return http.send(CiCall.of("GET", current.queue() + after, current.token())
                    .header("Accept", "application/json; api-version=6.0-preview")
                    .header("X-ScaleSetMaxCapacity", String.valueOf(label.maxRunners()))
                    .timeout(LONG_POLL));
        });
        if (message.status() == 202) {
            return List.of();
        }
        lastMessage = message.require("/messageId").asLong();
        acknowledged = false;
        jobs = message.json().at("/statistics/totalAssignedJobs").asInt(jobs);
        List<JobReport> reports = new ArrayList<>();
        for (JsonNode entry : CiHttp.parse(message.json().path("body").asText())) {
            switch (entry.path("messageType").asText()) {
                case "JobAvailable" ->
                    available.add(entry.path("runnerRequestId").asLong());
                case "JobStarted" -> reports.add(report(entry, null));
                case "JobCompleted" ->
                    reports.add(report(entry, result(entry.path("result").asText())));
                default -> {}
            }
        }
        return reports;
    }

    private CiAnswer withQueueToken(Function<QueueSession, CiAnswer> call) {
        QueueSession current = Objects.requireNonNull(session);
        CiAnswer answer = call.apply(current);
        if (answer.status() != 401) {
            return answer;
        }
        session = sessionOf(service.call("PATCH", current.path()));
        return call.apply(session);
    }

    private JobReport report(JsonNode entry, @Nullable JobResult result) {
        String repository = entry.path("ownerName").asText() + "/"
                + entry.path("repositoryName").asText();
        return new JobReport(
                entry.path("runnerName").asText(),
                repository,
                entry.path("jobId").asText(),
                entry.path("jobDisplayName").asText(),
                server + "/" + repository + "/actions/runs/"
                        + entry.path("workflowRunId").asLong(),
                result);
    }

    private static JobResult result(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "failed" -> JobResult.FAILED;
            case "canceled", "abandoned" -> JobResult.CANCELLED;
            default -> JobResult.SUCCEEDED;
        };
    }

    /** Ends the session, so that a successor need not wait for GitHub to do so. */
    @Override
    public void close() {
        QueueSession open = session;
        session = null;
        if (open != null) {
            service.call("DELETE", open.path(), call -> call.timeout(Duration.ofSeconds(3))
                    .repeatOn(status -> false));
        }
    }
}
