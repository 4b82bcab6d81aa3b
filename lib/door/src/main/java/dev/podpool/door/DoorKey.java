package dev.podpool.door;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.SealedCredential;
import java.math.BigInteger;
import java.text.ParseException;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.math.ec.ECPoint;
import org.jspecify.annotations.Nullable;

/**
 * A door's own sealing key. It is derived from the installation's, so replicas agree on it without another secret to
 * share, and no other door's key opens what is sealed to it.
 */
public final class DoorKey {
    private static final int BITS = 256;

    private final SealingKey installation;
    private final String door;
    private @Nullable SealingKey own;

    public DoorKey(SealingKey installation, String door) {
        this.installation = installation;
        this.door = door;
    }

    public String publicKey() {
        return own().publicKey();
    }

    /** Also opens what release 0.1.0 sealed for the door, which was to the installation's key. */
    public Credential open(SealedCredential sealed) {
        try {
            return own().open(sealed);
        } catch (IllegalArgumentException sealedToAnother) {
            return installation.open(sealed);
        }
    }

    /** The key is derived on first use, so that a door which is switched off does not slow the start. */
    private synchronized SealingKey own() {
        if (own == null) {
            X9ECParameters curve = CustomNamedCurves.getByName("secp256r1");
            BigInteger secret =
                    expand().mod(curve.getN().subtract(BigInteger.ONE)).add(BigInteger.ONE);
            ECPoint point = curve.getG().multiply(secret).normalize();
            own = SealingKey.parse(new ECKey.Builder(
                            Curve.P_256,
                            ECKey.encodeCoordinate(BITS, point.getAffineXCoord().toBigInteger()),
                            ECKey.encodeCoordinate(BITS, point.getAffineYCoord().toBigInteger()))
                    .d(ECKey.encodeCoordinate(BITS, secret))
                    .build()
                    .toJSONString());
        }
        return own;
    }

    /** Gives 64 bits more than the key has, so that reducing them favours no value. */
    private BigInteger expand() {
        var hkdf = new HKDFBytesGenerator(new SHA256Digest());
        try {
            byte[] seed = ECKey.parse(installation.privateKey()).getD().decode();
            hkdf.init(new HKDFParameters(seed, null, ("podpool door " + door).getBytes(UTF_8)));
        } catch (ParseException e) {
            throw new IllegalStateException(e);
        }
        byte[] bytes = new byte[(BITS + 64) / 8];
        hkdf.generateBytes(bytes, 0, bytes.length);
        return new BigInteger(1, bytes);
    }
}
