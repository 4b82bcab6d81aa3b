package dev.podpool.client;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.crypto.ECDHDecrypter;
import com.nimbusds.jose.crypto.ECDHEncrypter;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.podpool.events.SealedCredential;
import java.text.ParseException;

/** A key pair for credentials: put {@link #publicKey} in a request, and {@link #open} what comes with its nodes. */
public final class SealingKey {
    private final ECKey pair;

    private SealingKey(ECKey pair) {
        this.pair = pair;
    }

    public static SealingKey generate() {
        try {
            return new SealingKey(new ECKeyGenerator(Curve.P_256).generate());
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Reads what {@link #privateKey} gave. */
    public static SealingKey parse(String jwk) {
        ECKey pair = read(jwk);
        if (!pair.isPrivate()) {
            throw new IllegalArgumentException("the JWK has no private part");
        }
        return new SealingKey(pair);
    }

    /** Throws an {@code IllegalArgumentException} that says why, unless a credential can be sealed to this JWK. */
    public static void checkPublic(String jwk) {
        var unused = parsePublic(jwk);
    }

    static ECKey parsePublic(String jwk) {
        ECKey key = read(jwk);
        if (key.isPrivate()) {
            throw new IllegalArgumentException("the JWK holds its private part, which must not be sent");
        }
        if (!ECDHEncrypter.SUPPORTED_ELLIPTIC_CURVES.contains(key.getCurve())) {
            throw new IllegalArgumentException("the curve must be P-256, P-384 or P-521");
        }
        return key;
    }

    private static ECKey read(String jwk) {
        try {
            return ECKey.parse(jwk);
        } catch (ParseException | RuntimeException e) {
            throw new IllegalArgumentException("not an EC key as a JWK: " + e.getMessage(), e);
        }
    }

    public String publicKey() {
        return pair.toPublicJWK().toJSONString();
    }

    public String privateKey() {
        return pair.toJSONString();
    }

    public Credential open(SealedCredential sealed) {
        try {
            JWEObject jwe = JWEObject.parse(sealed.getJwe());
            jwe.decrypt(new ECDHDecrypter(pair));
            var json = jwe.getPayload().toJSONObject();
            return new Credential(
                    JSONObjectUtils.getString(json, "server"),
                    JSONObjectUtils.getString(json, "certificateAuthority"),
                    JSONObjectUtils.getBoolean(json, "skipTls"),
                    JSONObjectUtils.getString(json, "token"),
                    JSONObjectUtils.getString(json, "tlsServerName"),
                    JSONObjectUtils.getString(json, "proxyUrl"));
        } catch (ParseException | JOSEException e) {
            throw new IllegalArgumentException("the credential was not sealed to this key", e);
        }
    }
}
