package dev.podpool.server.config;

import dev.podpool.cli.Output;
import dev.podpool.cli.Podpool;
import dev.podpool.config.ConfigLoader;
import dev.podpool.config.InvalidConfigException;
import dev.podpool.config.LoadedConfig;
import dev.podpool.config.yaml.Remark;
import dev.podpool.runtime.ServiceSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Where the config is, in Nodepool's flags, for a command to take as a {@code @Mixin}. */
public final class ConfigOptions {
    private static final String NODEPOOL_PATH = "/etc/nodepool/nodepool.yaml";

    @Option(
            names = {"-c", "--config"},
            paramLabel = "PATH",
            description = "A config file or a directory of them. Default: PODPOOL_CONFIG, else " + NODEPOOL_PATH + ".")
    @Nullable
    Path path;

    @Option(
            names = {"-s", "--secure"},
            paramLabel = "FILE",
            description = "A file whose ZooKeeper settings replace the config's. Default: PODPOOL_SECURE_CONFIG.")
    @Nullable
    Path secure;

    /** Nodepool's logging flags, which its users' scripts pass. */
    @Option(names = "-l", hidden = true)
    @Nullable
    String loggingConfig;

    @Option(names = "--debug", hidden = true)
    boolean debug;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    /** An error or a note, as {@code --output json} shows it. */
    record Line(String file, int line, String message) {
        static List<Line> of(List<Remark> remarks) {
            return remarks.stream()
                    .map(remark ->
                            new Line(remark.place().file(), remark.place().line(), remark.message()))
                    .toList();
        }
    }

    record InvalidFile(boolean valid, List<Line> errors) {}

    public ServiceSettings settings() {
        return new ServiceSettings(Podpool.environment(command).variables());
    }

    /** Whether a config was named, or lies where Nodepool keeps it. */
    boolean given() {
        return path != null || settings().get("PODPOOL_CONFIG").isPresent() || Files.exists(path());
    }

    public Path path() {
        return path != null ? path : Path.of(settings().get("PODPOOL_CONFIG").orElse(NODEPOOL_PATH));
    }

    public Optional<Path> secure() {
        return Optional.ofNullable(secure)
                .or(() -> settings().get("PODPOOL_SECURE_CONFIG").map(Path::of));
    }

    /** The config, or nothing once all of its errors are printed. */
    public Optional<LoadedConfig> load(Output output) {
        try {
            return Optional.of(ConfigLoader.load(path(), secure(), settings().environment()));
        } catch (InvalidConfigException e) {
            if (output.json()) {
                output.print(new InvalidFile(false, Line.of(e.errors())), String::new);
            } else {
                e.errors().forEach(error -> output.note(error.toString()));
                output.note(path() + " is not valid: " + count(e.errors().size(), "error"));
            }
            return Optional.empty();
        }
    }

    static void printNotes(LoadedConfig loaded, Output output) {
        loaded.notes().forEach(note -> output.note(note.place() + ": note: " + note.message()));
    }

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
