package dev.podpool.request.access;

import com.nimbusds.jwt.JWT;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.podpool.runtime.Settings;
import io.micronaut.context.annotation.Replaces;
import io.micronaut.security.authentication.Authentication;
import io.micronaut.security.token.jwt.validator.DefaultJwtAuthenticationFactory;
import io.micronaut.security.token.jwt.validator.JwtAuthenticationFactory;
import jakarta.inject.Singleton;
import java.text.ParseException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Says whose a JWT is, once Micronaut Security has checked its signature, issuer, audience and times. */
@Singleton
@Replaces(DefaultJwtAuthenticationFactory.class)
public final class JwtCallers implements JwtAuthenticationFactory {
    private static final String KEYS = "PODPOOL_JWT_JWKS_URL";
    private static final String ISSUER = "PODPOOL_JWT_ISSUER";
    private static final String AUDIENCE = "PODPOOL_JWT_AUDIENCE";

    private final String tenantClaim;
    private final String groupsClaim;
    private final Optional<String> adminGroup;

    JwtCallers(Settings settings) {
        tenantClaim = settings.get("PODPOOL_JWT_TENANT_CLAIM").orElse("tenant");
        groupsClaim = settings.get("PODPOOL_JWT_GROUPS_CLAIM").orElse("groups");
        adminGroup = settings.get("PODPOOL_JWT_ADMIN_GROUP");
    }

    /** Micronaut's settings. JWTs are off without keys, because it would then accept unsigned ones. */
    public static Map<String, Object> properties(Settings settings) {
        String prefix = "micronaut.security.token.jwt.";
        if (Stream.of(KEYS, ISSUER, AUDIENCE)
                .allMatch(name -> settings.get(name).isEmpty())) {
            return Map.of(prefix + "enabled", false);
        }
        return Map.of(
                prefix + "signatures.jwks.issuer.url", required(settings, KEYS),
                prefix + "claims-validators.issuer", required(settings, ISSUER),
                prefix + "claims-validators.audience", required(settings, AUDIENCE),
                prefix + "claims-validators.not-before", true);
    }

    private static String required(Settings settings, String name) {
        return settings.get(name)
                .orElseThrow(() -> new IllegalArgumentException(
                        "%s is not set; JWTs need all of %s, %s and %s".formatted(name, KEYS, ISSUER, AUDIENCE)));
    }

    @Override
    public Optional<Authentication> createAuthentication(JWT token) {
        try {
            return caller(token.getJWTClaimsSet());
        } catch (ParseException e) {
            return Optional.empty();
        }
    }

    private Optional<Authentication> caller(JWTClaimsSet claims) {
        if (claims.getExpirationTime() == null) {
            return Optional.empty();
        }
        Instant expiry = claims.getExpirationTime().toInstant();
        Object groups = claims.getClaim(groupsClaim);
        if (adminGroup
                .filter(group -> groups instanceof List<?> list ? list.contains(group) : group.equals(groups))
                .isPresent()) {
            return Optional.of(new Caller(claims.getSubject(), null, expiry));
        }
        return claims.getClaim(tenantClaim) instanceof String tenant && !tenant.isBlank()
                ? Optional.of(new Caller(claims.getSubject(), tenant, expiry))
                : Optional.empty();
    }
}
