package dev.podpool.cli.client;

import dev.podpool.cli.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A standalone that this user runs on this machine. It leaves a note, so that client commands need no settings. */
public record LocalServer(URI url, Path tokenFile) {
    /** The note is named after this process, and counts only while that lives. */
    public void announce(Environment environment) throws IOException {
        Path notes = Files.createDirectories(notes(environment));
        Path note = notes.resolve(String.valueOf(ProcessHandle.current().pid()));
        Files.write(note, List.of(url.toString(), tokenFile.toString(), program(ProcessHandle.current())));
        note.toFile().deleteOnExit();
    }

    static List<LocalServer> running(Environment environment) {
        List<LocalServer> running = new ArrayList<>();
        if (!Files.isDirectory(notes(environment))) {
            return running;
        }
        try (var notes = Files.newDirectoryStream(notes(environment), "[0-9]*")) {
            for (Path note : notes) {
                List<String> lines = Files.readAllLines(note);
                if (lines.size() == 3
                        && ProcessHandle.of(Long.parseLong(note.getFileName().toString()))
                                .filter(process -> program(process).equals(lines.get(2)))
                                .isPresent()) {
                    running.add(new LocalServer(URI.create(lines.get(0)), Path.of(lines.get(1))));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot look for a local standalone: " + e, e);
        }
        return running;
    }

    /** Whether {@code other} is this server's address. Its token goes to no other. */
    boolean isAt(URI other) {
        return url.equals(URI.create(other.toString().replace("//localhost:", "//127.0.0.1:")));
    }

    /** A killed server leaves its note behind, and its process id may then go to some other program. */
    private static String program(ProcessHandle process) {
        return process.info().command().orElse("");
    }

    private static Path notes(Environment environment) {
        return environment
                .get("XDG_STATE_HOME")
                .map(Path::of)
                .orElse(Path.of(environment.get("HOME").orElse(System.getProperty("user.home")), ".local", "state"))
                .resolve("podpool/standalone");
    }
}
