package dev.podpool.cli.gitlab;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.cli.Json;
import dev.podpool.cli.Podpool;
import dev.podpool.cli.client.Progress;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "config", description = "For config_exec: choose the folders, and the id of the job's request.")
final class ConfigStage extends ExecutorStage {
    @Option(names = "--builds-dir", paramLabel = "DIR", description = "In the node. Default: /tmp/builds.")
    String builds = "/tmp/builds";

    @Option(names = "--cache-dir", paramLabel = "DIR", description = "In the node. Default: /tmp/cache.")
    String cache = "/tmp/cache";

    @Override
    boolean run(Progress progress) {
        ObjectNode config = Json.MAPPER.createObjectNode();
        config.put("builds_dir", builds).put("cache_dir", cache).put("builds_dir_is_shared", false);
        config.putObject("driver")
                .put("name", "podpool")
                .put("version", Podpool.class.getPackage().getImplementationVersion());
        // The runner starts over after a system failure, and a finished request's id cannot be used again.
        config.putObject("job_env").put(REQUEST_VARIABLE, "gitlab-" + job().id() + "-" + UUID.randomUUID());
        spec.commandLine().getOut().println(config);
        return true;
    }
}
