package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.stream.Collectors;

/** Writes what the pod's shell is sent: {@code supervisor.sh}, and calls of its functions. */
final class PodScript {
    static final String SHELL = "/bin/sh";

    private static final String FUNCTIONS = functions();

    private PodScript() {}

    private static String functions() {
        try (InputStream script = Objects.requireNonNull(PodScript.class.getResourceAsStream("supervisor.sh"))) {
            return new String(script.readAllBytes(), UTF_8)
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .collect(Collectors.joining("\n", "", "\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The braces make the shell read all of it before it runs any, so a script that is cut short does nothing. */
    static String whole(String id, String calls) {
        return "{\n" + FUNCTIONS + "podpool_id=" + quote(id) + "\n" + calls + "\nexit\n}\n";
    }

    static String start(Invocation invocation) {
        String input = invocation.input();
        return launch(invocation)
                + (input == null ? "" : givenInput(input))
                + "start %s %s %d\n"
                        .formatted(
                                input != null ? "given" : invocation.openInput() ? "open" : "''",
                                invocation.timeout() == null
                                        ? "''"
                                        : invocation.timeout().toSeconds(),
                                invocation.grace().toSeconds());
    }

    static String stage(String id, Invocation invocation) {
        return givenInput(whole(id, launch(invocation) + "rm -f \"$0\"\nfind_folder\nnote command self\nlaunch"))
                + "stage";
    }

    /** The last shell gives 127 for a program that is missing and 126 for one that cannot be run, with a message. */
    private static String launch(Invocation invocation) {
        var script = new StringBuilder("launch() {\n");
        String folder = invocation.folder();
        if (folder != null) {
            script.append("cd %s 2>/dev/null || { printf '%%s\\n' %s >&2; exit 126; }\n"
                    .formatted(
                            quote(folder.startsWith("/") ? folder : "./" + folder),
                            quote("podpool: cannot enter the working folder " + folder)));
        }
        invocation.environment().forEach((name, value) -> script.append("export " + name + "=" + quote(value) + "\n"));
        script.append("exec $1 " + SHELL + " -c 'exec \"$@\"' podpool");
        invocation.arguments().forEach(argument -> script.append(' ').append(quote(argument)));
        return script.append("\n}\n").toString();
    }

    private static String givenInput(String text) {
        return "given_input() { printf %s " + quote(text) + "; }\n";
    }

    private static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    /** What the supervisor writes to both outputs when the command has ended. */
    static byte[] endMark(String id) {
        return ("\0podpool-end:" + id + "\0").getBytes(UTF_8);
    }
}
