package dev.podpool.runners.github;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.JWTParser;
import com.nimbusds.jwt.SignedJWT;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiException;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.SecretFile;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Signs in to GitHub, and makes calls to the service behind Actions that this leads to. */
final class ActionsService {
    private static final Duration RENEW_EARLY = Duration.ofMinutes(1);

    private record SignIn(String url, String token, Instant expiresAt) {}

    private final CiConnection connection;
    private final CiHttp http;
    private @Nullable SignIn signIn;

    ActionsService(CiConnection connection, CiHttp http) {
        this.connection = connection;
        this.http = http;
    }

    /** GitHub's own hosts have the REST API on a host of its own, and Enterprise Server has it under a path. */
    static String restBase(String url) {
        URI server = URI.create(url);
        String host = server.getAuthority().toLowerCase(Locale.ROOT).replaceFirst("^www\\.(?=github\\.com$)", "");
        return host.equals("github.com") || host.endsWith(".ghe.com")
                ? server.getScheme() + "://api." + host
                : url + "/api/v3";
    }

    CiAnswer call(String method, String path) {
        return call(method, path, call -> call);
    }

    /** A token that is refused before its time is replaced once. */
    CiAnswer call(String method, String path, UnaryOperator<CiCall> details) {
        SignIn used = signedIn(null);
        CiAnswer answer = http.send(details.apply(to(used, method, path)));
        boolean refused = answer.status() == 401 && answer.call().headers().containsValue("Bearer " + used.token());
        return refused ? http.send(details.apply(to(signedIn(used), method, path))) : answer;
    }

    private static CiCall to(SignIn service, String method, String path) {
        String url = service.url() + "/_apis/" + path + (path.contains("?") ? "&" : "?") + "api-version=6.0-preview";
        return CiCall.of(method, url, "Bearer " + service.token());
    }

    private synchronized SignIn signedIn(@Nullable SignIn refused) {
        if (signIn == null
                || signIn.equals(refused)
                || Instant.now().plus(RENEW_EARLY).isAfter(signIn.expiresAt())) {
            signIn = signIn();
        }
        return signIn;
    }

    private SignIn signIn() {
        String rest = restBase(connection.url());
        String scope = connection.scope();
        String kind = scope.startsWith("enterprises/") ? "/" : scope.contains("/") ? "/repos/" : "/orgs/";
        String registration = http.send(CiCall.of(
                                "POST",
                                rest + kind + scope + "/actions/runners/registration-token",
                                "Bearer " + accessToken(rest))
                        .header("Content-Type", "application/vnd.github.v3+json"))
                .require("/token")
                .asText();
        // A new registration token takes a moment to be accepted.
        CiAnswer admin =
                http.send(CiCall.of("POST", rest + "/actions/runner-registration", "RemoteAuth " + registration)
                        .body(Map.of("url", connection.url() + "/" + scope, "runner_event", "register"))
                        .repeatOn(CiCall.PASSING.or(status -> status == 401 || status == 403)));
        String token = admin.require("/token").asText();
        return new SignIn(admin.require("/url").asText().replaceFirst("/+$", ""), token, expiryOf(token));
    }

    private String accessToken(String rest) {
        var secret = new SecretFile(connection.secretFile());
        CiConnection.GitHubApp app = connection.app();
        if (app == null) {
            return secret.token();
        }
        // The token is dated back, in case this machine's clock is ahead of GitHub's.
        Instant issued = Instant.now().minusSeconds(60);
        var jwt = new SignedJWT(
                new JWSHeader(JWSAlgorithm.RS256),
                new JWTClaimsSet.Builder()
                        .issuer(app.clientId())
                        .issueTime(Date.from(issued))
                        .expirationTime(Date.from(issued.plus(Duration.ofMinutes(9))))
                        .build());
        try {
            jwt.sign(new RSASSASigner(secret.privateKey()));
        } catch (JOSEException | IllegalArgumentException e) {
            throw new CiException(secret.path() + " must hold the App's RSA key: " + e.getMessage());
        }
        return http.send(CiCall.of(
                                "POST",
                                rest + "/app/installations/" + app.installationId() + "/access_tokens",
                                "Bearer " + jwt.serialize())
                        .header("Content-Type", "application/vnd.github+json"))
                .require("/token")
                .asText();
    }

    private static Instant expiryOf(String token) {
        try {
            Date expiry = JWTParser.parse(token).getJWTClaimsSet().getExpirationTime();
            return expiry == null ? Instant.MAX : expiry.toInstant();
        } catch (ParseException e) {
            throw new CiException("GitHub's token for the Actions service is not a JWT");
        }
    }
}
