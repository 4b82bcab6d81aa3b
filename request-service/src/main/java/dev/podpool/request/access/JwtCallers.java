package dev.podpool.request.access;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.exceptions.HttpStatusException;
import io.micronaut.security.authentication.Authentication;
import io.micronaut.security.token.validator.TokenValidator;
import jakarta.inject.Singleton;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Checks a JWT against the identity provider's keys, and says whose it is. */
@Singleton
public final class JwtCallers implements TokenValidator<HttpRequest<?>> {
    /** The attribute of a call that says why its token, though signed by the provider, is refused. */
    public static final String REFUSAL = "podpool.jwt.refusal";

    private static final Logger LOG = LoggerFactory.getLogger(JwtCallers.class);
    private static final String KEYS = "PODPOOL_JWT_JWKS_URL";
    private static final String ISSUER = "PODPOOL_JWT_ISSUER";
    private static final String AUDIENCE = "PODPOOL_JWT_AUDIENCE";

    /** A token is used the moment that it is made, so a provider's clock that is a little ahead must not matter. */
    private static final Duration LEEWAY = Duration.ofSeconds(60);

    private static final int KEYS_KEPT_MILLIS = 60_000;
    private static final int KEYS_KEPT_IN_OUTAGE_MILLIS = 3_600_000;
    private static final int FETCH_PAUSE_MILLIS = 500;
    private static final int FETCH_TIMEOUT_MILLIS = 3_000;
    private static final int MAX_KEY_SET_BYTES = 1 << 20;
    private static final int MAX_SUBJECT = 1024;

    private final JwtSettings settings;
    private final @Nullable DefaultJWTProcessor<SecurityContext> signatures;

    public JwtCallers(JwtSettings settings) {
        this.settings = settings;
        if (Stream.of(settings.jwksUrl(), settings.issuer(), settings.audience())
                .allMatch(Optional::isEmpty)) {
            signatures = null;
            return;
        }
        String keys = required(settings.jwksUrl(), KEYS);
        required(settings.issuer(), ISSUER);
        required(settings.audience(), AUDIENCE);
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(JWSAlgorithm.Family.EC);
        signatures = new DefaultJWTProcessor<>();
        signatures.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, keySource(keys)));
        // Providers differ in the type that they state, and the claims are checked below with plainer messages.
        signatures.setJWSTypeVerifier((type, context) -> {});
        signatures.setJWTClaimsSetVerifier(null);
    }

    private static String required(Optional<String> value, String name) {
        return value.orElseThrow(() -> new IllegalArgumentException(
                "%s is not set; JWTs need all of %s, %s and %s".formatted(name, KEYS, ISSUER, AUDIENCE)));
    }

    /** A key that is not known yet makes it fetch the keys again at once. */
    private static JWKSource<SecurityContext> keySource(String address) {
        URL url;
        try {
            url = URI.create(address).toURL();
        } catch (MalformedURLException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    KEYS + " must be a URL such as https://login.example/keys, not " + address, e);
        }
        return JWKSourceBuilder.create(
                        url,
                        new DefaultResourceRetriever(FETCH_TIMEOUT_MILLIS, FETCH_TIMEOUT_MILLIS, MAX_KEY_SET_BYTES))
                .cache(KEYS_KEPT_MILLIS, 3L * FETCH_TIMEOUT_MILLIS)
                .refreshAheadCache(false)
                .rateLimited(FETCH_PAUSE_MILLIS)
                .outageTolerant(KEYS_KEPT_IN_OUTAGE_MILLIS)
                .build();
    }

    @Override
    public Publisher<Authentication> validateToken(String token, @Nullable HttpRequest<?> request) {
        if (signatures == null) {
            return Mono.empty();
        }
        DefaultJWTProcessor<SecurityContext> checker = signatures;
        return Mono.<Authentication>fromCallable(() -> check(checker, token, request))
                // The provider may have added the key just after a fetch, so the next fetch decides.
                .onErrorResume(
                        RateLimitReachedException.class, soon -> Mono.delay(Duration.ofMillis(FETCH_PAUSE_MILLIS))
                                .publishOn(Schedulers.boundedElastic())
                                .then(Mono.fromCallable(() -> check(checker, token, request))))
                .onErrorResume(RateLimitReachedException.class, again -> Mono.empty())
                .onErrorMap(KeySourceException.class, this::unavailable)
                .subscribeOn(Schedulers.boundedElastic());
    }

    private @Nullable Caller check(
            DefaultJWTProcessor<SecurityContext> checker, String token, @Nullable HttpRequest<?> request)
            throws KeySourceException {
        try {
            return caller(checker.process(SignedJWT.parse(token), null));
        } catch (KeySourceException e) {
            throw e;
        } catch (BadJWTException e) {
            if (request != null) {
                request.setAttribute(REFUSAL, e.getMessage());
            }
            return null;
        } catch (ParseException | BadJOSEException | JOSEException e) {
            return null;
        }
    }

    private HttpStatusException unavailable(KeySourceException failure) {
        LOG.warn(
                "Cannot fetch the identity provider's keys from {}: {}",
                settings.jwksUrl().orElseThrow(),
                failure.getMessage());
        return new HttpStatusException(
                HttpStatus.SERVICE_UNAVAILABLE, "the identity provider's keys cannot be fetched; try again");
    }

    private Caller caller(JWTClaimsSet claims) throws BadJWTException {
        String subject = claims.getSubject();
        require(settings.issuer().orElseThrow().equals(claims.getIssuer()), "it is from another issuer");
        require(claims.getAudience().contains(settings.audience().orElseThrow()), "it is for another audience");
        require(subject != null && !subject.isBlank() && subject.length() <= MAX_SUBJECT, "it has no usable sub claim");
        require(claims.getExpirationTime() != null, "it has no exp claim");
        Instant expiry = claims.getExpirationTime().toInstant();
        require(Instant.now().isBefore(expiry), "it has expired");
        require(
                claims.getNotBeforeTime() == null
                        || claims.getNotBeforeTime()
                                .toInstant()
                                .isBefore(Instant.now().plus(LEEWAY)),
                "it is not valid yet");

        Object groups = claims.getClaim(settings.groupsClaim());
        if (settings.adminGroup()
                .filter(group -> groups instanceof List<?> list ? list.contains(group) : group.equals(groups))
                .isPresent()) {
            return new Caller(subject, null, null, () -> Instant.now().isBefore(expiry));
        }
        if (claims.getClaim(settings.tenantClaim()) instanceof String tenant && !tenant.isBlank()) {
            return new Caller(subject, tenant, subject, () -> Instant.now().isBefore(expiry));
        }
        throw new BadJWTException("its claim " + settings.tenantClaim() + " names no tenant");
    }

    private static void require(boolean condition, String fault) throws BadJWTException {
        if (!condition) {
            throw new BadJWTException(fault);
        }
    }
}
