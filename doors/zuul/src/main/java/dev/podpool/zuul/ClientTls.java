package dev.podpool.zuul;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/**
 * Gives ZooKeeper's client the three PEM files of {@code zookeeper-tls}. It takes its key only from a key store on
 * disk, so one is made, under a password that exists only in memory.
 */
public final class ClientTls implements AutoCloseable {
    private final Path keyStore;

    private ClientTls(Path keyStore) {
        this.keyStore = keyStore;
    }

    /**
     * Like Zuul and Nodepool, the bridge trusts any server that the private CA has signed, under any name: their
     * certificates often lack the name that they are reached by. ZooKeeper's client cannot pass that on to Netty 4.2,
     * so Netty's default is put back to 4.1's, where a client that wants the check asks for it.
     */
    public static void prepareNetty() {
        System.getProperties().putIfAbsent("io.netty.handler.ssl.defaultEndpointVerificationAlgorithm", "NONE");
    }

    public static ClientTls apply(ZKClientConfig client, String cert, String key, String ca)
            throws IOException, GeneralSecurityException {
        var store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        String password = UUID.randomUUID().toString();
        store.setKeyEntry(
                "client",
                privateKey(key),
                password.toCharArray(),
                certificates(cert).toArray(Certificate[]::new));
        for (Certificate authority : certificates(ca)) {
            store.setCertificateEntry("ca-" + store.size(), authority);
        }
        Path file = Files.createTempFile("podpool-zookeeper-", ".p12");
        try (var out = Files.newOutputStream(file)) {
            store.store(out, password.toCharArray());
        }
        client.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        client.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        client.setProperty("zookeeper.ssl.hostnameVerification", "false");
        // Left alone it offers only 1.3, and servers before ZooKeeper 3.9 accept only 1.2.
        client.setProperty("zookeeper.ssl.enabledProtocols", "TLSv1.3,TLSv1.2");
        for (String use : List.of("keyStore", "trustStore")) {
            client.setProperty("zookeeper.ssl." + use + ".location", file.toString());
            client.setProperty("zookeeper.ssl." + use + ".password", password);
            client.setProperty("zookeeper.ssl." + use + ".type", "PKCS12");
        }
        return new ClientTls(file);
    }

    private static PrivateKey privateKey(String file) throws IOException {
        for (Object block : blocks(file)) {
            if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block) instanceof PrivateKeyInfo key) {
                return new JcaPEMKeyConverter().getPrivateKey(key);
            }
        }
        throw new IOException(file + " holds no unencrypted private key in PEM form");
    }

    private static List<Certificate> certificates(String file) throws IOException, GeneralSecurityException {
        List<Certificate> certificates = new ArrayList<>();
        for (Object block : blocks(file)) {
            if (block instanceof X509CertificateHolder certificate) {
                certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
            }
        }
        if (certificates.isEmpty()) {
            throw new IOException(file + " holds no certificate in PEM form");
        }
        return certificates;
    }

    private static List<Object> blocks(String file) throws IOException {
        List<Object> blocks = new ArrayList<>();
        try (var pem =
                new PEMParser(new StringReader(Files.readString(Path.of(file)).replace("\uFEFF", "")))) {
            for (Object block = pem.readObject(); block != null; block = pem.readObject()) {
                blocks.add(block);
            }
        } catch (IOException | IllegalStateException e) {
            throw new IOException("cannot read " + file + " as PEM: " + e, e);
        }
        return blocks;
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(keyStore);
    }
}
