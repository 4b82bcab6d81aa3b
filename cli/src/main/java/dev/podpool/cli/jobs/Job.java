package dev.podpool.cli.jobs;

import static java.util.Objects.requireNonNull;

import dev.podpool.api.CommandOutput;
import dev.podpool.api.NewCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.List;

/** A command on this process's standard streams, with the files that go in before it and come out after it. */
record Job(NewCommand command, boolean terminal, List<FileCopy> copiesIn, List<FileCopy> copiesOut) {
    /** @param cancelled whether this process was signalled while the command ran */
    record JobResult(int exitCode, boolean cancelled) {}

    /** @param nodeStays whether the node lives on, so that the command's output should not be left in it */
    JobResult run(RemoteNode node, boolean nodeStays) throws IOException, InterruptedException {
        for (FileCopy copy : copiesIn) {
            copy.copyIn(node);
        }
        CommandOutput end;
        boolean cancelled = false;
        if (terminal) {
            end = RemoteTerminal.run(node, command);
        } else {
            var remote = new RemoteCommand(node, command);
            try (var signals = new SignalRelay(remote, requireNonNull(command.graceSeconds()), node.progress())) {
                end = remote.run(
                        Boolean.TRUE.equals(command.openInput()) ? System.in::transferTo : null,
                        new FileOutputStream(FileDescriptor.out),
                        new FileOutputStream(FileDescriptor.err));
                cancelled = signals.cancelled();
            }
            if (nodeStays) {
                remote.discardOutput();
            }
        }
        String reason = requireNonNull(end.reason());
        if (!reason.isEmpty()) {
            node.progress().warn(reason);
        }
        int exitCode = requireNonNull(end.exitCode());
        boolean copied = copyOut(node);
        return new JobResult(exitCode == 0 && !copied ? JobCommand.OWN_FAILURE : exitCode, cancelled);
    }

    /** A file that a failed command never made must not hide that failure, nor keep other files from coming out. */
    private boolean copyOut(RemoteNode node) {
        boolean all = true;
        for (FileCopy copy : copiesOut) {
            try {
                copy.copyOut(node);
            } catch (IllegalStateException e) {
                node.progress().warn(String.valueOf(e.getMessage()));
                all = false;
            }
        }
        return all;
    }
}
