package dev.podpool.service;

import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.LocalLogin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The environment variables that say where Kafka is and how to log in. An empty one counts as unset. */
public record Settings(Map<String, String> environment) {
    /** Starts the name of each variable that sets a client property. */
    public static final String KAFKA_PROPERTY = "PODPOOL_KAFKA_";

    public Settings {
        environment = new HashMap<>(environment);
        environment.values().removeIf(String::isBlank);
    }

    public static Settings fromEnvironment() {
        return new Settings(System.getenv());
    }

    /**
     * Client properties come from the file {@code PODPOOL_CLIENT_PROPERTIES}, and then from variables: {@code
     * PODPOOL_KAFKA_SASL_MECHANISM} sets {@code sasl.mechanism}.
     */
    public Kafka kafka() {
        Map<String, String> properties = new HashMap<>(Map.of("bootstrap.servers", "127.0.0.1:9092"));
        String file = environment.get("PODPOOL_CLIENT_PROPERTIES");
        if (file != null) {
            properties.putAll(load(Path.of(file)));
        }
        environment.forEach((name, value) -> {
            if (name.startsWith(KAFKA_PROPERTY)) {
                String key = name.substring(KAFKA_PROPERTY.length());
                properties.put(key.toLowerCase(Locale.ROOT).replace('_', '.'), value);
            }
        });
        String prefix = environment
                .getOrDefault("PODPOOL_TOPIC_PREFIX", Kafka.DEFAULT_PREFIX)
                .strip();
        if (!prefix.matches("[A-Za-z0-9._-]{1,200}")) {
            throw new IllegalArgumentException(
                    "PODPOOL_TOPIC_PREFIX may have up to 200 letters, digits, '.', '_' and '-', and is " + prefix);
        }
        return new Kafka(LocalLogin.addTo(properties, environment), prefix);
    }

    private static Map<String, String> load(Path file) {
        try {
            return LocalLogin.parse(Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException("PODPOOL_CLIENT_PROPERTIES must name a readable UTF-8 file, not " + file, e);
        }
    }

    /** Leaves out the values, which may be secrets. */
    @Override
    public String toString() {
        return "Settings";
    }
}
