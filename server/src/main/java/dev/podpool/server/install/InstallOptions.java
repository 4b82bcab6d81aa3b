package dev.podpool.server.install;

import dev.podpool.cli.Output;
import dev.podpool.cli.Podpool;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What {@code init} and {@code uninstall} share: each shows what it would change, and asks before it does. */
final class InstallOptions {
    /** The mark of the objects that {@code init} has made. Its value is the namespace of podpool's account. */
    static final String MADE_BY_INIT = "podpool.dev/init";

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "An administrator's context. Default: the current one.")
    String context = Clusters.CURRENT;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            description = "The namespace of podpool's account. Default: ${DEFAULT-VALUE}.")
    String namespace = "podpool";

    @Option(names = "--dry-run", description = "Show what would be done, and do nothing.")
    boolean dryRun;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first.")
    boolean yes;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    /** @param action what is done to the thing, such as {@code create} or {@code keep} */
    record InstallStep(String action, String what) {}

    record InstallOutcome(boolean done, List<InstallStep> steps) {}

    ServiceSettings settings() {
        return new ServiceSettings(Podpool.environment(command).variables());
    }

    static String describe(HasMetadata object) {
        String namespace = object.getMetadata().getNamespace();
        return object.getKind() + " " + (namespace == null ? "" : namespace + "/")
                + object.getMetadata().getName();
    }

    /** Shows the steps, and returns whether to take them. It throws if the answer is no. */
    boolean confirm(String heading, List<InstallStep> steps, Output output) throws IOException {
        StringBuilder text = new StringBuilder(Output.plain(heading));
        steps.forEach(step -> text.append("\n  %-7s %s".formatted(step.action(), Output.plain(step.what()))));
        if (dryRun) {
            output.print(new InstallOutcome(false, steps), () -> text + "\nDry run: nothing was changed.");
            return false;
        }
        var shown = output.json()
                ? command.commandLine().getErr()
                : command.commandLine().getOut();
        shown.println(text);
        shown.flush();
        if (!yes) {
            command.commandLine().getErr().append("Go on? [y/N] ").flush();
            String answer = new BufferedReader(new InputStreamReader(System.in, Charset.defaultCharset())).readLine();
            if (!Objects.toString(answer, "").strip().matches("(?i)y(es)?")) {
                throw new IllegalStateException("nothing was changed; answer y, or give --yes");
            }
        }
        return true;
    }
}
