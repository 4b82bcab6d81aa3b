package dev.podpool.cli.jobs;

import dev.podpool.api.NewCommand;
import dev.podpool.cli.Environment;
import dev.podpool.cli.client.Times;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code run}, {@code exec} and {@code shell} can say about a command. */
final class JobOptions {
    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME[=VALUE]",
            description = "Set a variable. Without a value, it has the one that it has here.")
    List<String> variables = new ArrayList<>();

    @Option(names = "--env-file", paramLabel = "FILE", description = "Set variables, one NAME=VALUE to a line.")
    List<Path> variableFiles = new ArrayList<>();

    @Option(
            names = {"-w", "--workdir"},
            paramLabel = "DIR",
            description = "The working folder.")
    @Nullable
    String folder;

    @Option(
            names = {"-i", "--stdin"},
            description = "Pass standard input to the command.")
    boolean stdin;

    @Option(
            names = {"-t", "--tty"},
            description = "Give the command a terminal. It then cannot outlive a broken connection.")
    boolean terminal;

    @Option(names = "--copy-in", paramLabel = "LOCAL:REMOTE", description = "First copy a file or folder in.")
    List<String> copiesIn = new ArrayList<>();

    @Option(
            names = "--copy-out",
            paramLabel = "REMOTE:LOCAL",
            description = "Afterwards copy a file or folder out, even if the command failed.")
    List<String> copiesOut = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            description = "Stop the command after this long, such as 30m, and exit with 124.")
    int timeout;

    @Option(
            names = "--grace",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            description = "How long after a signal or the timeout SIGKILL follows. Default: 10s.")
    int grace = 10;

    /** Reads and checks all that is local, so that a mistake costs no node. */
    Job toJob(List<String> arguments, Environment environment) {
        Map<String, String> own = environment.asCallerSetThem();
        Map<String, String> all = new LinkedHashMap<>();
        if (terminal) {
            all.put("TERM", own.getOrDefault("TERM", "xterm"));
        }
        variableFiles.forEach(file -> all.putAll(EnvFile.read(file, own)));
        variables.forEach(entry -> EnvFile.add(entry, own, all, "-e"));
        // The JVM puts this character in place of bytes that it cannot read.
        if (Stream.of(arguments, all.values(), copiesIn, copiesOut, List.of(String.valueOf(folder)))
                .anyMatch(texts -> texts.stream().anyMatch(text -> text.indexOf('\uFFFD') >= 0))) {
            throw new IllegalArgumentException("an argument or a variable is not valid UTF-8, and would be changed");
        }
        var command = new NewCommand(
                arguments,
                UUID.randomUUID().toString(),
                all,
                folder,
                null,
                stdin && !terminal,
                timeout == 0 ? null : timeout,
                grace);
        List<FileCopy> in = copiesIn.stream()
                .map(text -> halves(text, "--copy-in", "LOCAL:REMOTE"))
                .map(halves -> new FileCopy(halves[0], halves[1]).in(folder))
                .toList();
        in.forEach(FileCopy::checkSource);
        List<FileCopy> out = copiesOut.stream()
                .map(text -> halves(text, "--copy-out", "REMOTE:LOCAL"))
                .map(halves -> new FileCopy(halves[1], halves[0]).in(folder))
                .toList();
        return new Job(command, terminal, in, out);
    }

    private static String[] halves(String text, String option, String form) {
        int colon = separator(text);
        if (colon < 0) {
            throw new IllegalArgumentException(option + " takes " + form + ", not '" + text + "'");
        }
        return new String[] {text.substring(0, colon), text.substring(colon + 1)};
    }

    /** Paths and ids may hold colons, so one that a slash follows comes first. */
    static int separator(String text) {
        return text.contains(":/") ? text.indexOf(":/") : text.indexOf(':');
    }
}
