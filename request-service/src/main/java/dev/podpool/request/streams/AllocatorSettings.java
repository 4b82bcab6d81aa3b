package dev.podpool.request.streams;

import io.micronaut.context.annotation.ConfigurationProperties;
import java.util.Optional;

/** The settings of the Streams app. */
@ConfigurationProperties("podpool")
public record AllocatorSettings(Optional<String> schemaRegistryUrl) {
    /** Leaves out the URL, which may hold a password. */
    @Override
    public String toString() {
        return "AllocatorSettings";
    }
}
