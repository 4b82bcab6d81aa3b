package dev.podpool.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The root command. A subcommand is a {@code Runnable} or a {@code Callable<Integer>} that prints through {@link
 * Output} and reports a failure by throwing: the message is shown on one line and the exit code is 1.
 */
@Command(
        name = "podpool",
        description = "Ready Kubernetes and OpenShift pods for CI systems, within capacity limits.",
        synopsisSubcommandLabel = "COMMAND")
public final class Podpool {
    private final Environment environment;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Podpool(Environment environment) {
        this.environment = environment;
    }

    public static void runAndExit(Map<String, Class<?>> commands, String[] args) {
        // Looking for Groovy would open every jar. With converters that no option uses, that is a third of a short
        // command.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        var out = new PrintWriter(System.out, true, UTF_8);
        var err = new PrintWriter(System.err, true, UTF_8);
        int exitCode = run(commands, new Environment(System.getenv()), out, err, args);
        // The start script makes a class archive from this list. A run that failed has not loaded all that it needs.
        String classList = System.getProperty("podpool.classList");
        if (classList != null) {
            var draft = new File(classList + "." + ProcessHandle.current().pid());
            boolean unused = exitCode == 0 ? draft.renameTo(new File(classList)) : draft.delete();
        }
        System.exit(exitCode);
    }

    /** Runs one command line in this JVM and returns its exit code. */
    public static int run(
            Map<String, Class<?>> commands,
            Environment environment,
            PrintWriter out,
            PrintWriter err,
            String... typed) {
        String[] args = commandFirst(typed);
        var root = new CommandLine(new Podpool(environment));
        root.getCommandSpec().version("podpool " + Podpool.class.getPackage().getImplementationVersion());
        // Inspecting a subcommand loads the libraries that it uses, so only the one that is named is added.
        if (args.length > 0 && commands.containsKey(args[0]) && commands.get(args[0]) != Completion.class) {
            root.addSubcommand(args[0], commands.get(args[0]));
        } else {
            commands.forEach(root::addSubcommand);
        }
        int exitCode = root.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((misuse, given) -> report(misuse, err))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, environment, command))
                .execute(args.length == 0 ? new String[] {"--help"} : args);
        out.flush();
        return exitCode;
    }

    /** Nodepool's flags come before its command. Those that name files move behind a command that reads a config. */
    private static String[] commandFirst(String[] args) {
        List<String> files = new ArrayList<>();
        int command = 0;
        for (; command + 1 < args.length && args[command].matches("-[csl]|--debug"); command++) {
            if (args[command].matches("-[cs]")) {
                files.addAll(List.of(args[command], args[command + 1]));
            }
            command += args[command].equals("--debug") ? 0 : 1;
        }
        List<String> line = new ArrayList<>(List.of(args).subList(command, args.length));
        if (!line.isEmpty() && line.get(0).matches("config-.*|doctor|standalone")) {
            line.addAll(1, files);
        }
        return line.toArray(String[]::new);
    }

    /** The environment that a subcommand runs in. */
    public static Environment environment(CommandSpec subcommand) {
        return ((Podpool) subcommand.root().userObject()).environment;
    }

    private static int report(ParameterException misuse, PrintWriter err) {
        err.println("podpool: " + Output.plain(String.valueOf(misuse.getMessage())));
        UnmatchedArgumentException.printSuggestions(misuse, err);
        err.println("See '" + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return CommandLine.ExitCode.USAGE;
    }

    private static int report(Exception failure, Environment environment, CommandLine command) {
        PrintWriter err = command.getErr();
        boolean wrapped = failure instanceof CompletionException || failure instanceof ExecutionException;
        Throwable cause = wrapped ? Objects.requireNonNullElse(failure.getCause(), failure) : failure;
        err.println("podpool: " + Output.plain(Objects.requireNonNullElse(cause.getMessage(), cause.toString())));
        environment.get("PODPOOL_DEBUG").ifPresent(on -> failure.printStackTrace(err));
        return command.getCommandSpec().exitCodeOnExecutionException();
    }
}
