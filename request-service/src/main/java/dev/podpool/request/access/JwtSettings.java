package dev.podpool.request.access;

import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.core.bind.annotation.Bindable;
import java.util.Optional;

/** Which identity provider's tokens are accepted, and which of their claims say whose they are. */
@ConfigurationProperties("podpool.jwt")
public record JwtSettings(
        Optional<String> jwksUrl,
        Optional<String> issuer,
        Optional<String> audience,
        @Bindable(defaultValue = "tenant") String tenantClaim,
        @Bindable(defaultValue = "groups") String groupsClaim,
        Optional<String> adminGroup) {}
