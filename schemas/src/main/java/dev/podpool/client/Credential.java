package dev.podpool.client;

import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDHEncrypter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job needs to reach its node. It travels only sealed; {@link SealingKey#open} gives it back.
 *
 * @param server the API server's URL
 * @param certificateAuthority base64 of the CA's PEM, as a kubeconfig has it; null for the system's trust store
 * @param tlsServerName the name in the server's certificate, if that is not the host of its URL
 * @param proxyUrl the proxy that the launcher's kubeconfig names for this server, with its password if it has one
 */
public record Credential(
        String server,
        @Nullable String certificateAuthority,
        boolean skipTls,
        String token,
        @Nullable String tlsServerName,
        @Nullable String proxyUrl) {

    /** For a server that is reached directly, under its own name. */
    public Credential(String server, @Nullable String certificateAuthority, boolean skipTls, String token) {
        this(server, certificateAuthority, skipTls, token, null, null);
    }

    /** The proxy's URL as a job may see it. */
    public @Nullable String proxyUrlWithoutPassword() {
        return proxyUrl == null ? null : proxyUrl.replaceFirst("^(\\w+://)?.*@", "$1");
    }

    /** Returns a compact JWE that only the owner of this public JWK can open. */
    public String sealTo(String publicKey) {
        Map<String, Object> json = new HashMap<>(Map.of("server", server, "skipTls", skipTls, "token", token));
        json.put("certificateAuthority", certificateAuthority);
        json.put("tlsServerName", tlsServerName);
        json.put("proxyUrl", proxyUrl);
        var jwe = new JWEObject(new JWEHeader(JWEAlgorithm.ECDH_ES, EncryptionMethod.A256GCM), new Payload(json));
        try {
            jwe.encrypt(new ECDHEncrypter(SealingKey.parsePublic(publicKey)));
        } catch (JOSEException e) {
            throw new IllegalArgumentException("cannot seal to this key: " + e.getMessage(), e);
        }
        return jwe.serialize();
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "Credential for " + server;
    }
}
