package dev.podpool.zuul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.util.Date;
import org.apache.zookeeper.client.ZKClientConfig;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientTlsTest {
    private static KeyPair keys;
    private static String certificate;

    @TempDir
    private Path folder;

    @BeforeAll
    static void makeACertificate() throws Exception {
        var generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(1024);
        keys = generator.generateKeyPair();
        var name = new X500Name("CN=client");
        Date day = Date.from(Examples.NOW);
        certificate = pem(new JcaX509v3CertificateBuilder(name, BigInteger.ONE, day, day, name, keys.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate())));
    }

    private static String pem(Object block) throws IOException {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            writer.writeObject(block);
        }
        return text.toString();
    }

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    @Test
    void keysLoadInBothFormsAndCertificatesAsOpensslOrAnEditorLeavesThem() throws Exception {
        String cert = file("cert.pem", "Certificate:\n    Data:\n        Version: 3 (0x2)\n" + certificate);
        String ca = file("ca.pem", "\uFEFF" + certificate.replace("\n", "\r\n"));
        for (Object form : new Object[] {keys.getPrivate(), new JcaPKCS8Generator(keys.getPrivate(), null)}) {
            var client = new ZKClientConfig();
            ClientTls tls = ClientTls.apply(client, cert, file("key.pem", pem(form)), ca);
            Path store = Path.of(client.getProperty("zookeeper.ssl.keyStore.location"));
            char[] password =
                    client.getProperty("zookeeper.ssl.keyStore.password").toCharArray();
            assertThat(KeyStore.getInstance(store.toFile(), password).getKey("client", password))
                    .isEqualTo(keys.getPrivate());
            tls.close();
            assertThat(store).doesNotExist();
        }
    }

    @Test
    void aWrongFileIsNamed() throws Exception {
        String cert = file("cert.pem", certificate);
        String key = file("key.pem", pem(keys.getPrivate()));
        var client = new ZKClientConfig();
        assertThatThrownBy(() -> ClientTls.apply(client, cert, cert, cert))
                .hasMessage(cert + " holds no unencrypted private key in PEM form");
        assertThatThrownBy(() -> ClientTls.apply(client, cert, key, key))
                .hasMessage(key + " holds no certificate in PEM form");
        assertThatThrownBy(() -> ClientTls.apply(client, cert + ".old", key, cert))
                .hasMessageContaining("cert.pem.old", "does not exist");
    }
}
