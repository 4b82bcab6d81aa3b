package dev.podpool.formats;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/**
 * Reads certificates and keys from PEM text. It passes over whatever else the text holds, such as comments, a byte
 * order mark or blocks of other kinds. Each method throws an {@code IllegalArgumentException} whose message follows the
 * name of the file, as in "ca.pem holds no certificate in PEM form".
 */
public final class Pem {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----");
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN ((?:RSA |EC )?PRIVATE KEY)-----[^-]*-----END \\1-----");

    private Pem() {}

    /** Returns at least one certificate. */
    public static List<X509Certificate> certificates(String text) {
        List<X509Certificate> found = new ArrayList<>();
        try {
            for (MatchResult block : CERTIFICATE.matcher(text).results().toList()) {
                var bytes = new ByteArrayInputStream(Base64.getMimeDecoder().decode(block.group(1)));
                found.add((X509Certificate)
                        CertificateFactory.getInstance("X.509").generateCertificate(bytes));
            }
        } catch (CertificateException | IllegalArgumentException e) {
            throw new IllegalArgumentException("holds a damaged certificate", e);
        }
        if (found.isEmpty()) {
            throw new IllegalArgumentException("holds no certificate in PEM form");
        }
        return found;
    }

    /** Trusts the authorities in the text, and no others. */
    public static X509TrustManager trusting(String text) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (X509Certificate authority : certificates(text)) {
                store.setCertificateEntry("ca-" + store.size(), authority);
            }
            var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException("cannot be trusted: " + e.getMessage(), e);
        }
    }

    /** The TLS settings of a client that has no certificate of its own. */
    public static SSLContext context(TrustManager... trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("cannot be trusted: " + e.getMessage(), e);
        }
    }

    /** Returns the first key, which may be in the form of PKCS #8, PKCS #1 or SEC 1. */
    public static PrivateKey privateKey(String text) {
        return KeyBlock.read(KEY.matcher(text)
                .results()
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("holds no unencrypted private key in PEM form"))
                .group());
    }

    /** This is a class of its own so that reading certificates works without Bouncy Castle. */
    private static final class KeyBlock {
        static PrivateKey read(String block) {
            try (var parser = new PEMParser(new StringReader(block))) {
                Object read = parser.readObject();
                return new JcaPEMKeyConverter()
                        .getPrivateKey(
                                read instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) read);
            } catch (IOException | RuntimeException e) {
                throw new IllegalArgumentException("holds a damaged private key", e);
            }
        }
    }
}
