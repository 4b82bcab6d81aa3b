package dev.podpool.operator.parts;

import dev.podpool.formats.Pem;
import dev.podpool.operator.plan.SecretData;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/** The operator's own CA. It keeps what is still good, and renews a certificate in the last third of its life. */
final class CertificateAuthority {
    static final String COMMON_NAME = "cacert";

    private static final Duration CA_LIFE = Duration.ofDays(3650);
    private static final Duration LEAF_LIFE = Duration.ofDays(365);
    private static final Duration CLOCK_SKEW = Duration.ofHours(1);
    private static final String CA = "ca.crt";
    private static final String CERTIFICATE = "tls.crt";
    private static final String KEY = "tls.key";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final X509CertificateHolder certificate;
    private final PrivateKey key;
    private final SecretData secret;
    private final Instant now;

    private CertificateAuthority(SecretData kept, Instant now)
            throws IOException, GeneralSecurityException, OperatorCreationException {
        this.now = now;
        Optional<PrivateKey> keptKey = key(kept);
        Optional<X509CertificateHolder> before = certificate(kept).filter(any -> keptKey.isPresent());
        if (before.isPresent()) {
            key = keptKey.orElseThrow();
            // Name and key stay the same, so peers trust each other before and after they learn of the renewal.
            certificate = isFresh(before.get())
                    ? before.get()
                    : root(before.get().getSubject(), before.get().getSubjectPublicKeyInfo(), keyId(before.get()));
        } else {
            KeyPair pair = newKey();
            key = pair.getPrivate();
            certificate = root(
                    new X500Name("CN=" + COMMON_NAME),
                    publicKey(pair),
                    new JcaX509ExtensionUtils().createSubjectKeyIdentifier(publicKey(pair)));
            kept = kept.with(KEY, pem(new JcaPKCS8Generator(key, null)));
        }
        secret = kept.with(CERTIFICATE, pem(certificate)).with(CA, pem(certificate));
    }

    /** The CA in this secret, or a new one if the secret holds none. */
    static CertificateAuthority of(SecretData kept, Instant now) {
        try {
            return new CertificateAuthority(kept, now);
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw new IllegalStateException("Cannot set up the CA: " + e.getMessage(), e);
        }
    }

    SecretData secret() {
        return secret;
    }

    /** The secret with a certificate for these names: the one that it has, if that still serves. */
    SecretData issue(SecretData kept, String commonName, List<String> dnsNames) {
        GeneralNames names = dnsNames.isEmpty()
                ? null
                : new GeneralNames(dnsNames.stream()
                        .map(name -> new GeneralName(GeneralName.dNSName, name))
                        .toArray(GeneralName[]::new));
        try {
            SecretData trusting = kept.with(CA, pem(certificate));
            var issuer = new AuthorityKeyIdentifier(keyId(certificate).getKeyIdentifier());
            if (key(kept).isPresent()
                    && certificate(kept)
                            .filter(leaf -> serves(leaf, issuer, names))
                            .isPresent()) {
                return trusting;
            }
            KeyPair pair = newKey();
            var usages = new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
            var leaf = start(certificate.getSubject(), new X500Name("CN=" + commonName), publicKey(pair), LEAF_LIFE)
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(usages))
                    .addExtension(Extension.authorityKeyIdentifier, false, issuer);
            if (names != null) {
                leaf.addExtension(Extension.subjectAlternativeName, false, names);
            }
            return trusting.with(CERTIFICATE, pem(sign(leaf)))
                    .with(KEY, pem(new JcaPKCS8Generator(pair.getPrivate(), null)));
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw new IllegalStateException("Cannot issue a certificate for " + commonName + ": " + e.getMessage(), e);
        }
    }

    private boolean serves(X509CertificateHolder leaf, AuthorityKeyIdentifier issuer, @Nullable GeneralNames names) {
        return isFresh(leaf)
                && issuer.equals(AuthorityKeyIdentifier.fromExtensions(leaf.getExtensions()))
                && Objects.equals(
                        names, GeneralNames.fromExtensions(leaf.getExtensions(), Extension.subjectAlternativeName));
    }

    private boolean isFresh(X509CertificateHolder held) {
        Instant end = held.getNotAfter().toInstant();
        return now.isBefore(
                end.minus(Duration.between(held.getNotBefore().toInstant(), end).dividedBy(3)));
    }

    private X509CertificateHolder root(X500Name name, SubjectPublicKeyInfo publicKey, SubjectKeyIdentifier id)
            throws IOException, OperatorCreationException {
        return sign(start(name, name, publicKey, CA_LIFE)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.digitalSignature))
                .addExtension(Extension.subjectKeyIdentifier, false, id));
    }

    private X509v3CertificateBuilder start(
            X500Name issuer, X500Name subject, SubjectPublicKeyInfo publicKey, Duration life) {
        return new X509v3CertificateBuilder(
                issuer,
                new BigInteger(127, RANDOM),
                Date.from(now.minus(CLOCK_SKEW)),
                Date.from(now.plus(life)),
                subject,
                publicKey);
    }

    /** A CA that cert-manager left behind has an RSA key. */
    private X509CertificateHolder sign(X509v3CertificateBuilder unsigned) throws OperatorCreationException {
        String algorithm = key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA";
        return unsigned.build(new JcaContentSignerBuilder(algorithm).build(key));
    }

    private static SubjectKeyIdentifier keyId(X509CertificateHolder root) throws GeneralSecurityException {
        SubjectKeyIdentifier stated = SubjectKeyIdentifier.fromExtensions(root.getExtensions());
        return stated != null
                ? stated
                : new JcaX509ExtensionUtils().createSubjectKeyIdentifier(root.getSubjectPublicKeyInfo());
    }

    private static KeyPair newKey() throws GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        return generator.generateKeyPair();
    }

    private static SubjectPublicKeyInfo publicKey(KeyPair pair) {
        return SubjectPublicKeyInfo.getInstance(pair.getPublic().getEncoded());
    }

    /** A certificate that does not parse is of no use to anyone, so it counts as absent and is replaced. */
    private static Optional<X509CertificateHolder> certificate(SecretData data) {
        try {
            return Optional.of(new JcaX509CertificateHolder(
                    Pem.certificates(data.text(CERTIFICATE).orElse("")).get(0)));
        } catch (IllegalArgumentException | GeneralSecurityException damaged) {
            return Optional.empty();
        }
    }

    private static Optional<PrivateKey> key(SecretData data) {
        try {
            return data.text(KEY).map(Pem::privateKey);
        } catch (IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    private static String pem(Object object) throws IOException {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            writer.writeObject(object);
        }
        return text.toString();
    }
}
