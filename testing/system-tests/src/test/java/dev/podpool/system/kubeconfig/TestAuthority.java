package dev.podpool.system.kubeconfig;

import dev.podpool.formats.Pem;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A CA that lives as long as a test. */
final class TestAuthority {
    private final KeyPair own = keys("EC");
    private final X509Certificate root = sign("authority", own);

    TestAuthority() throws Exception {}

    static KeyPair keys(String algorithm) throws Exception {
        var generator = KeyPairGenerator.getInstance(algorithm);
        if (!algorithm.equals("Ed25519")) {
            generator.initialize(algorithm.equals("EC") ? 256 : 2048);
        }
        return generator.generateKeyPair();
    }

    String certificate() throws Exception {
        return pem(root);
    }

    /** The certificate is valid for the name {@code kubernetes} and for 127.0.0.1. */
    X509Certificate sign(String name, KeyPair keys) throws Exception {
        var names = new GeneralName[] {
            new GeneralName(GeneralName.dNSName, "kubernetes"), new GeneralName(GeneralName.iPAddress, "127.0.0.1")
        };
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                new X500Name("CN=authority"),
                                BigInteger.valueOf(System.nanoTime()),
                                Date.from(Instant.now().minusSeconds(3600)),
                                Date.from(Instant.now().plusSeconds(3600)),
                                new X500Name("CN=" + name),
                                keys.getPublic())
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(keys.equals(own)))
                        .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(own.getPrivate())));
    }

    /** A server's side of TLS, which trusts this authority's clients. */
    SSLContext server() throws Exception {
        KeyPair keys = keys("EC");
        var store = KeyStore.getInstance("JKS");
        char[] password = "unused".toCharArray();
        store.load(null, null);
        store.setKeyEntry("server", keys.getPrivate(), password, new Certificate[] {sign("server", keys)});
        var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(store, password);
        var context = SSLContext.getInstance("TLS");
        context.init(managers.getKeyManagers(), new TrustManager[] {Pem.trusting(certificate())}, null);
        return context;
    }

    static String pem(Object object) throws Exception {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            writer.writeObject(object);
        }
        return text.toString();
    }
}
