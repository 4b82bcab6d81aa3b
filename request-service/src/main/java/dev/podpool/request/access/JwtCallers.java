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

    JwtCallers(JwtSettings jwt) {
        tenantClaim = jwt.tenantClaim();
        groupsClaim = jwt.groupsClaim();
        adminGroup = jwt.adminGroup();
    }

    /** Micronaut's settings. JWTs are off without keys, because it would then accept unsigned ones. */
    public static Map<String, Object> properties(Settings settings) {
        var jwt = settings.as(JwtSettings.class);
        String prefix = "micronaut.security.token.jwt.";
        if (Stream.of(jwt.jwksUrl(), jwt.issuer(), jwt.audience()).allMatch(Optional::isEmpty)) {
            return Map.of(prefix + "enabled", false);
        }
        return Map.of(
                prefix + "signatures.jwks.issuer.url", required(jwt.jwksUrl(), KEYS),
                prefix + "claims-validators.issuer", required(jwt.issuer(), ISSUER),
                prefix + "claims-validators.audience", required(jwt.audience(), AUDIENCE),
                prefix + "claims-validators.not-before", true);
    }

    private static String required(Optional<String> value, String name) {
        return value.orElseThrow(() -> new IllegalArgumentException(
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
