package dev.podpool.request.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Date;
import java.util.Map;

/** Signs JWTs, and serves its public key on loopback as an OIDC provider does. */
final class IdentityProvider implements AutoCloseable {
    private static final String ISSUER = "https://login.example";

    private volatile RSAKey key = new RSAKeyGenerator(2048).keyID("one").generate();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    IdentityProvider() throws IOException, JOSEException {
        server.createContext("/keys", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(new JWKSet(key).toString().getBytes(UTF_8));
            }
        });
        server.start();
    }

    Map<String, String> properties() {
        return Map.of(
                "podpool.jwt.jwks-url",
                "http://127.0.0.1:" + server.getAddress().getPort() + "/keys",
                "podpool.jwt.issuer",
                ISSUER,
                "podpool.jwt.audience",
                "podpool",
                "podpool.jwt.admin-group",
                "pool-admins");
    }

    void rotateKey() throws JOSEException {
        key = new RSAKeyGenerator(2048).keyID(key.getKeyID() + "-next").generate();
    }

    /** Valid claims for someone of tenant blue. */
    static JWTClaimsSet.Builder claims() {
        return new JWTClaimsSet.Builder()
                .issuer(ISSUER)
                .audience("podpool")
                .subject("runner-7")
                .expirationTime(in(600))
                .claim("tenant", "blue");
    }

    static Date in(int seconds) {
        return Date.from(Instant.now().plusSeconds(seconds));
    }

    String sign(JWTClaimsSet.Builder claims) throws JOSEException {
        var jwt = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(), claims.build());
        jwt.sign(new RSASSASigner(key));
        return jwt.serialize();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
