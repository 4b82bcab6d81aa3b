package dev.podpool.zuul;

import dev.podpool.formats.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;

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
                read(key, Pem::privateKey),
                password.toCharArray(),
                read(cert, Pem::certificates).toArray(Certificate[]::new));
        for (Certificate authority : read(ca, Pem::certificates)) {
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

    private static <T> T read(String file, Function<String, T> parser) throws IOException {
        try {
            return parser.apply(Files.readString(Path.of(file)));
        } catch (NoSuchFileException e) {
            throw new IOException(file + " does not exist", e);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " " + e.getMessage(), e);
        } catch (IOException e) {
            throw new IOException(file + " cannot be read as text by this user", e);
        }
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(keyStore);
    }
}
