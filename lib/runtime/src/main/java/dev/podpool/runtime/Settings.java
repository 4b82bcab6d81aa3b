package dev.podpool.runtime;

import dev.podpool.kafka.Kafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;

/** How one process is set up: its environment, as a value, so that several services can share a JVM. */
public record Settings(Map<String, String> environment) {
    private static final String KAFKA_PROPERTY = "PODPOOL_KAFKA_";

    public Settings {
        environment = Map.copyOf(environment);
    }

    public static Settings fromEnvironment() {
        return new Settings(System.getenv());
    }

    public Settings with(String name, String value) {
        var changed = new HashMap<>(environment);
        changed.put(name, value);
        return new Settings(changed);
    }

    /** An empty value counts as unset, as templates and Compose files often leave one. */
    public Optional<String> get(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    public int number(String name, int otherwise, int least, int most) {
        String text = get(name).map(String::strip).orElse(String.valueOf(otherwise));
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw new IllegalArgumentException(
                    "%s must be a number from %d to %d, not %s".formatted(name, least, most, text));
        }
        return Integer.parseInt(text);
    }

    /** Off unless it is set. */
    public boolean isOn(String name) {
        String text = get(name).map(String::strip).orElse("false");
        if (!text.matches("(?i)true|false")) {
            throw new IllegalArgumentException(name + " must be true or false, not " + text);
        }
        return Boolean.parseBoolean(text);
    }

    public int port(int otherwise) {
        return number("PODPOOL_HTTP_PORT", otherwise, 0, 65_535);
    }

    public String host() {
        return get("PODPOOL_HTTP_HOST").orElse("127.0.0.1");
    }

    public Path stateDir() {
        return get("PODPOOL_STATE_DIR")
                .map(Path::of)
                .orElse(Path.of(System.getProperty("user.home"), ".local/state/podpool"));
    }

    /**
     * An id that survives a restart, with which a process has its share of the work back at once.
     *
     * @param owner tells apart the processes that share a state folder
     */
    public String instanceId(String owner) {
        return get("PODPOOL_INSTANCE_ID").orElseGet(() -> {
            try {
                Path file = Files.createDirectories(stateDir()).resolve(owner + ".id");
                if (!Files.exists(file) || Files.size(file) == 0) {
                    Files.writeString(file, UUID.randomUUID().toString());
                }
                return Files.readString(file).strip();
            } catch (IOException e) {
                throw new UncheckedIOException("cannot use PODPOOL_STATE_DIR " + stateDir() + ": " + e, e);
            }
        });
    }

    /**
     * Kafka's client properties come from the file {@code PODPOOL_CLIENT_PROPERTIES}, and then from variables:
     * {@code PODPOOL_KAFKA_SASL_MECHANISM} sets {@code sasl.mechanism}.
     */
    public Kafka kafka() {
        Map<String, String> properties = new HashMap<>(Map.of("bootstrap.servers", "127.0.0.1:9092"));
        get("PODPOOL_CLIENT_PROPERTIES").ifPresent(file -> properties.putAll(load(Path.of(file))));
        environment.forEach((name, value) -> {
            if (name.startsWith(KAFKA_PROPERTY) && !value.isBlank()) {
                String key = name.substring(KAFKA_PROPERTY.length());
                properties.put(key.toLowerCase(Locale.ROOT).replace('_', '.'), value);
            }
        });
        return new Kafka(properties, get("PODPOOL_TOPIC_PREFIX").orElse(Kafka.DEFAULT_PREFIX));
    }

    private static Map<String, String> load(Path file) {
        var loaded = new Properties();
        try (var reader = Files.newBufferedReader(file)) {
            loaded.load(reader);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read PODPOOL_CLIENT_PROPERTIES: " + e, e);
        }
        Map<String, String> properties = new HashMap<>();
        loaded.forEach((key, value) -> properties.put((String) key, (String) value));
        return properties;
    }

    /** Leaves out the values, which may be secrets. */
    @Override
    public String toString() {
        return "Settings";
    }
}
