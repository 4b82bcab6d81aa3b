package dev.podpool.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the project's scripts, and the programs that {@code dev/tools} fetches. */
public final class Programs {
    private Programs() {}

    /** A program ended with a status other than 0. The message is what it wrote to standard error. */
    public static final class Failed extends IllegalStateException {
        Failed(String message) {
            super(message);
        }
    }

    /** The project's top folder: the property {@code podpool.home}, else the nearest above the working folder. */
    public static Path home() {
        Path start = Path.of(System.getProperty("podpool.home", "")).toAbsolutePath();
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("dev/tools"))) {
                return folder;
            }
        }
        throw new IllegalStateException(start + " is not in podpool's source folder; set -Dpodpool.home");
    }

    /** Makes the servers' class archive, as a release's installation does, unless it is there. */
    public static void prepare() {
        run(List.of(home().resolve("podpool").toString(), "prepare"));
    }

    /** The folder of a tool, which is fetched if need be. */
    public static Path tool(String name) {
        return Path.of(run(List.of(script("tools"), name)));
    }

    /** A command line that runs {@code command} with the tools on its search paths. */
    public static List<String> withTools(List<String> tools, String... command) {
        var line = new ArrayList<>(List.of(script("tools")));
        line.addAll(tools);
        line.add("--");
        line.addAll(List.of(command));
        return line;
    }

    /** Runs a command to its end and returns its standard output, without the blanks around it. */
    public static String run(List<String> command) {
        try {
            Path errors = Files.createTempFile("podpool-", ".stderr");
            try {
                Process process = new ProcessBuilder(command)
                        .redirectError(errors.toFile())
                        .start();
                process.getOutputStream().close();
                String output = new String(process.getInputStream().readAllBytes(), UTF_8);
                if (process.onExit().join().exitValue() != 0) {
                    String message = Files.readString(errors).strip();
                    throw new Failed(message.isEmpty() ? command + " ended with " + process.exitValue() : message);
                }
                return output.strip();
            } finally {
                Files.delete(errors);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String script(String name) {
        return home().resolve("dev").resolve(name).toString();
    }
}
