package dev.podpool.runtime;

import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.core.bind.annotation.Bindable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** The settings of every service. Logback reads the last three by itself; they are here to be checked. */
@ConfigurationProperties("podpool")
public record ProcessSettings(
        Optional<String> httpHost,
        @Between(least = 0, most = 65_535) Optional<Integer> httpPort,
        Optional<Path> stateDir,
        Optional<String> instanceId,
        @Bindable(defaultValue = "TEXT") LogFormat logFormat,
        @Bindable(defaultValue = "INFO") LogLevel logLevel,
        @Bindable(defaultValue = "WARN") LogLevel libraryLogLevel) {
    public static final String LOOPBACK = "127.0.0.1";

    public enum LogFormat {
        TEXT,
        JSON
    }

    public enum LogLevel {
        ALL,
        TRACE,
        DEBUG,
        INFO,
        WARN,
        ERROR,
        OFF
    }

    public Path stateFolder() {
        return stateDir.orElse(Path.of(System.getProperty("user.home"), ".local/state/podpool"));
    }

    /**
     * An id that survives a restart, with which a process has its share of the work back at once.
     *
     * @param owner tells apart the processes that share a state folder
     */
    public String lastingId(String owner) {
        return instanceId.orElseGet(() -> {
            try {
                Path file = Files.createDirectories(stateFolder()).resolve(owner + ".id");
                if (!Files.exists(file) || Files.size(file) == 0) {
                    Files.writeString(file, UUID.randomUUID().toString());
                }
                return Files.readString(file).strip();
            } catch (IOException e) {
                throw new UncheckedIOException(
                        "cannot use PODPOOL_STATE_DIR " + stateFolder() + ": " + e.getMessage(), e);
            }
        });
    }
}
