package dev.podpool.cli.gitlab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.podpool.api.CommandOutput;
import dev.podpool.cli.FileErrors;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.Progress;
import dev.podpool.cli.jobs.FailureHold;
import dev.podpool.cli.jobs.LeaseKeeper;
import dev.podpool.cli.jobs.RemoteCommand;
import dev.podpool.cli.jobs.RemoteNode;
import dev.podpool.cli.jobs.SignalRelay;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "For run_exec: run one of the job's scripts in its node.")
final class RunStage extends ExecutorStage {
    private static final int GRACE_SECONDS = 5;

    /** JSON can make a text six times as long, and a call's body is limited. */
    private static final int MAX_INLINE_BYTES = 40 << 10;

    @Parameters(index = "0", paramLabel = "SCRIPT", description = "The file that the runner has written.")
    Path file;

    @Parameters(index = "1", paramLabel = "STAGE", description = "Its stage, such as get_sources.")
    String stage;

    @Mixin
    FailureHold hold;

    @Override
    boolean run(Progress progress) throws IOException {
        byte[] script = read();
        // A script that is short text goes with the command, which saves a call.
        String text = new String(script, UTF_8);
        boolean inline =
                script.length <= MAX_INLINE_BYTES && text.indexOf(0) < 0 && Arrays.equals(text.getBytes(UTF_8), script);
        RemoteNode node = node(new Api(environment()), progress);
        var command = new RemoteCommand(node, RemoteCommand.plain(List.of("bash"), inline ? text : null, !inline));
        CommandOutput end;
        boolean cancelled;
        try (var renewals = new LeaseKeeper(node.api(), node.id(), LEASE_SECONDS, true, progress);
                var signals = new SignalRelay(command, GRACE_SECONDS, progress)) {
            whenRunnerDies(() -> CleanupStage.release(node));
            end = command.run(
                    inline ? null : input -> input.write(script),
                    new FileOutputStream(FileDescriptor.out),
                    new FileOutputStream(FileDescriptor.err));
            cancelled = signals.cancelled();
        }
        command.discardOutput();
        if (!requireNonNull(end.reason()).isEmpty()) {
            progress.warn(end.reason());
        }
        int exitCode = requireNonNull(end.exitCode());
        if (exitCode != 0) {
            Optional<String> codeFile = environment().get("BUILD_EXIT_CODE_FILE");
            if (codeFile.isPresent()) {
                Files.writeString(Path.of(codeFile.get()), String.valueOf(exitCode));
            }
            // The runner goes on after a failure of any other stage, or tries it again.
            if (!cancelled && stage.matches("build_script|step_.*")) {
                hold.apply(node, null, "its GitLab job's script exited with " + exitCode);
            }
        }
        return exitCode == 0;
    }

    private byte[] read() {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read the script " + FileErrors.describe(e), e);
        }
    }
}
