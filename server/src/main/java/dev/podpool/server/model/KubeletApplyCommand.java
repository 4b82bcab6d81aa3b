package dev.podpool.server.model;

import dev.podpool.cli.Output;
import dev.podpool.kubelet.DropInRollout;
import dev.podpool.kubelet.KubeletSettings;
import dev.podpool.kubelet.LocalKubelet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "apply",
        description = "On the node, as root: write the drop-in and, if it changed, restart the kubelet."
                + " Rolls back if the kubelet does not come up.")
final class KubeletApplyCommand implements Runnable {
    @Mixin
    ModelNodeOptions options;

    @Mixin
    Output output;

    @Option(
            names = "--config-dir",
            paramLabel = "DIR",
            description = "The kubelet's drop-in folder. By default, the one in its arguments.")
    Optional<Path> folder = Optional.empty();

    @Option(names = "--restart-command", paramLabel = "COMMAND", description = "Default: ${DEFAULT-VALUE}.")
    String restartCommand = "systemctl restart kubelet";

    @Option(names = "--health-url", paramLabel = "URL", description = "Default: ${DEFAULT-VALUE}.")
    URI health = URI.create("http://127.0.0.1:10248/healthz");

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long the kubelet may take to come up. Default: ${DEFAULT-VALUE}.")
    int timeout = 60;

    @Override
    public void run() {
        if (timeout < 1 || !"http".equals(health.getScheme()) || health.getHost() == null) {
            throw new IllegalArgumentException("--timeout must be 1 or more, and --health-url must start with http://");
        }
        KubeletSettings settings = options.kubelet();
        settings.dropInNotes().forEach(output::note);
        try {
            var outcome = DropInRollout.apply(
                    settings, new LocalKubelet(restartCommand, health, Duration.ofSeconds(timeout)), folder);
            output.print(
                    Map.of("dropIn", outcome.dropIn().toString(), "changed", outcome.changed()),
                    () -> outcome.changed()
                            ? "Wrote " + outcome.dropIn() + " and restarted the kubelet, which is up."
                            : outcome.dropIn() + " is up to date; the kubelet was left alone.");
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the drop-in: " + e, e);
        }
    }
}
