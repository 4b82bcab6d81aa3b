package dev.podpool.cli.gitlab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.api.NewRequest;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ApiException;
import dev.podpool.cli.client.OwnedRequest;
import dev.podpool.cli.client.Progress;
import dev.podpool.cli.client.Texts;
import dev.podpool.cli.client.Times;
import dev.podpool.cli.jobs.RemoteCommand;
import dev.podpool.cli.jobs.RemoteNode;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "prepare", description = "For prepare_exec: get a node of the label that the job's image names.")
final class PrepareStage extends ExecutorStage {
    private static final String LIST_PROGRAMS =
            "for name in bash git gitlab-runner; do command -v $name >/dev/null && echo $name; done; :";

    @Option(names = "--default-label", paramLabel = "LABEL", description = "For a job that names no image.")
    @Nullable
    String defaultLabel;

    @Option(names = "--allow", paramLabel = "LABEL", split = ",", description = "Serve only these labels.")
    List<String> allowed = new ArrayList<>();

    @Option(names = "--tenant", paramLabel = "NAME", description = "Whose limits apply. Default: the token's.")
    @Nullable
    String tenant;

    @Option(names = "--priority", paramLabel = "N", description = "Lower is first. Default: 200.")
    @Nullable
    Integer priority;

    @Option(
            names = "--max-wait",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            description = "Fail if there is no node by then. Default: the runner's prepare_exec_timeout.")
    @Nullable
    Integer maxWait;

    @Override
    @SuppressWarnings("SystemExitOutsideMain") // The exit cancels the request.
    boolean run(Progress progress) {
        GitLabJob job = job();
        String label = label(job);
        if (!job.services().isEmpty()) {
            throw new JobRefused(
                    "this runner starts no services, and the job asks for " + String.join(", ", job.services())
                            + ". Use a label that has its own services, and reach them at localhost");
        }
        Map<String, String> facts = job.metadata();
        var request = new NewRequest(
                List.of(label),
                variable(REQUEST_VARIABLE),
                tenant,
                priority,
                null,
                null,
                LEASE_SECONDS,
                maxWait,
                true,
                "gitlab",
                facts);
        Api api = new Api(environment());
        try (var open = new OwnedRequest(api, request, true, progress)) {
            whenRunnerDies(() -> System.exit(1));
            RequestInfo status = await(open, label);
            if (!status.fulfilled()) {
                open.keep();
                throw "unservable".equals(status.failure())
                        ? new JobRefused("the image " + label + " cannot be served: " + status.reason())
                        : new IllegalStateException(Texts.sentence(status));
            }
            checkPrograms(job, label, node(api, progress));
            GrantedNodeInfo node = status.nodes().get(0);
            progress.say("running in node " + node.id() + " of label " + label + ", for request " + status.id());
            open.keep();
            return true;
        }
    }

    private static RequestInfo await(OwnedRequest open, String label) {
        try {
            return open.await(true);
        } catch (ApiException e) {
            if (e.status() == HttpURLConnection.HTTP_BAD_REQUEST) {
                throw new JobRefused("the image " + label + " cannot be served: " + e.getMessage());
            }
            throw e;
        }
    }

    private String label(GitLabJob job) {
        // The runner expands variables in the image's name. A job may choose its image, so this is no matter of trust.
        String image = job.image().contains("$")
                ? environment().get("CUSTOM_ENV_CI_JOB_IMAGE").orElse(job.image())
                : job.image();
        if (image.isEmpty()) {
            if (defaultLabel == null) {
                throw new JobRefused(
                        "the job must name a podpool label as its image, since this runner has no default");
            }
            return defaultLabel;
        }
        if (!allowed.isEmpty() && !allowed.contains(image) && !image.equals(defaultLabel)) {
            throw new JobRefused(
                    "the image " + image + " is none of this runner's labels: " + String.join(", ", allowed));
        }
        return image;
    }

    /** Without its helper, the runner's scripts would skip artifacts and caches, and the job would still pass. */
    private void checkPrograms(GitLabJob job, String label, RemoteNode node) {
        var found = new ByteArrayOutputStream();
        new RemoteCommand(node, RemoteCommand.plain(List.of("/bin/sh", "-c", LIST_PROGRAMS), null, false))
                .run(null, found, OutputStream.nullOutputStream());
        List<String> programs = found.toString(UTF_8).lines().toList();
        boolean clones =
                !environment().get("CUSTOM_ENV_GIT_STRATEGY").orElse("").matches("none|empty");
        String lacks = "the image of label " + label + " lacks the program ";
        if (!programs.contains("bash")) {
            throw new JobRefused(lacks + "bash, which runs GitLab's scripts");
        } else if (clones && !programs.contains("git")) {
            throw new JobRefused(lacks + "git, which fetches the job's source");
        } else if (!job.helperUses().isEmpty() && !programs.contains("gitlab-runner")) {
            throw new JobRefused(
                    lacks + "gitlab-runner, which is needed because the job " + String.join(" and ", job.helperUses()));
        }
    }
}
