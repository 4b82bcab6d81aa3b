package dev.podpool.request;

import dev.podpool.request.access.Secrets;
import dev.podpool.runtime.Between;
import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.core.bind.annotation.Bindable;
import java.nio.file.Path;
import java.util.Optional;

/** The request service's own settings. Those of an identity provider are in {@code JwtSettings}. */
@ConfigurationProperties("podpool")
public record RequestSettings(
        Optional<Path> secretsDir,
        Optional<Path> tlsCert,
        Optional<Path> tlsKey,

        @Bindable(defaultValue = "100") @Between(least = 1, most = 1_000_000)
        int tenantRatePercent) {

    public Secrets secrets() {
        return new Secrets(secretsDir.orElseThrow(() -> new IllegalArgumentException(
                "set " + Secrets.SETTING + " to a folder for the admin token and the sealing key")));
    }
}
