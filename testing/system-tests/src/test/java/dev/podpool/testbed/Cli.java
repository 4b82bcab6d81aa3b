package dev.podpool.testbed;

import static dev.podpool.testbed.Installation.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.cli.Environment;
import dev.podpool.cli.Json;
import dev.podpool.cli.Podpool;
import dev.podpool.server.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The podpool command in one environment: in this JVM, or through the script where signals and streams matter. */
public record Cli(Map<String, String> environment) {
    public record Result(int exitCode, String out, String err) {
        public String text() {
            assertThat(exitCode).as(err).isZero();
            return out;
        }

        public JsonNode json() throws IOException {
            return Json.MAPPER.readTree(text());
        }
    }

    /** Its output goes to files, which can be read while it runs. Each byte is read as one character. */
    public record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
        public String out() throws IOException {
            return Files.readString(outFile, ISO_8859_1);
        }

        public String err() throws IOException {
            return Files.readString(errFile, ISO_8859_1);
        }

        public Result finish() throws IOException, InterruptedException {
            assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as(err())
                    .isTrue();
            return new Result(process.exitValue(), out(), err());
        }

        @Override
        public void close() throws IOException {
            process.destroyForcibly().onExit().join();
            Files.delete(outFile.resolveSibling("podpool"));
        }
    }

    /** A client of the server at this address. */
    public static Cli of(URI url, String token) {
        return new Cli(Map.of("PODPOOL_URL", url.toString(), "PODPOOL_TOKEN", token, "USER", "tester"));
    }

    /** An admin of this installation. */
    public static Cli of(Installation podpool) {
        return of(podpool.standalone().url(), podpool.adminToken());
    }

    public Result run(Object... arguments) {
        String[] args = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = Podpool.run(
                Server.commands(), new Environment(environment), new PrintWriter(out), new PrintWriter(err), args);
        return new Result(exitCode, out.toString(), err.toString());
    }

    /** Starts the script through a symbolic link in another folder. */
    public Running spawn(Path scratch, String... args) {
        try {
            Path folder = Files.createTempDirectory(scratch, "cli");
            Path link = Files.createSymbolicLink(
                    folder.resolve("podpool"), Programs.home().resolve("podpool"));
            List<String> line = new ArrayList<>(List.of(link.toString()));
            line.addAll(List.of(args));
            var builder = new ProcessBuilder(line)
                    .directory(scratch.toFile())
                    .redirectOutput(folder.resolve("out").toFile())
                    .redirectError(folder.resolve("err").toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("PODPOOL_"));
            builder.environment().putAll(environment);
            return new Running(builder.start(), folder.resolve("out"), folder.resolve("err"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
