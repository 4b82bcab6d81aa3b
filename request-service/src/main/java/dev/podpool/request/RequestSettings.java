package dev.podpool.request;

import dev.podpool.request.access.Secrets;
import io.micronaut.context.annotation.ConfigurationProperties;
import java.nio.file.Path;
import java.util.Optional;

/** The request service's own settings. Those of an identity provider are in {@code JwtSettings}. */
@ConfigurationProperties("podpool")
public record RequestSettings(Optional<Path> secretsDir, Optional<Path> tlsCert, Optional<Path> tlsKey) {

    public Secrets secrets() {
        return new Secrets(secretsDir.orElseThrow(() -> new IllegalArgumentException(
                "set " + Secrets.SETTING + " to a folder for the admin token and the sealing key")));
    }
}
