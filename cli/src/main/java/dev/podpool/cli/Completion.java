package dev.podpool.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The one subcommand that needs all the others to be loaded. */
@Command(description = "Print completion for bash and zsh: source <(podpool completion)")
public final class Completion implements Runnable {
    @Spec
    CommandSpec spec;

    @Override
    public void run() {
        spec.commandLine()
                .getOut()
                .print(AutoComplete.bash("podpool", spec.root().commandLine()));
    }
}
