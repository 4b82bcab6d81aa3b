package dev.podpool.testbed;

import static org.awaitility.Awaitility.await;

import dev.podpool.server.standalone.EmbeddedBroker;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A real ZooKeeper server in a process of its own, on loopback, as Zuul wants one: TLS only, with client certificates.
 * As in many installations, it speaks only TLS 1.2 and its certificate does not name its address. It ends when this
 * JVM does.
 */
public final class TlsZooKeeper implements AutoCloseable {
    private static final X500Name AUTHORITY = new X500Name("CN=podpool-test-ca");

    private final Path folder;
    private final int port;
    private Process server;

    public static TlsZooKeeper start() {
        try {
            return new TlsZooKeeper();
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw new IllegalStateException("cannot start ZooKeeper", e);
        }
    }

    private TlsZooKeeper() throws IOException, GeneralSecurityException, OperatorCreationException {
        folder = Files.createTempDirectory("podpool-zookeeper-");
        port = EmbeddedBroker.freePort();
        makeCertificates();
        Files.writeString(folder.resolve("zoo.cfg"), """
                dataDir=%1$s/data
                tickTime=500
                maxSessionTimeout=120000
                admin.enableServer=false
                secureClientPortAddress=127.0.0.1
                secureClientPort=%2$d
                serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
                ssl.keyStore.location=%1$s/server.pem
                ssl.trustStore.location=%1$s/ca.pem
                ssl.enabledProtocols=TLSv1.2
                """.formatted(folder, port));
        server = launch(folder, port);
    }

    /** Runs the server until its standard input closes. */
    public static void main(String[] arguments) throws IOException {
        new Thread(() -> ZooKeeperServerMain.main(arguments)).start();
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    public int port() {
        return port;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public Path cert() {
        return folder.resolve("client.pem");
    }

    public Path key() {
        return folder.resolve("client.key");
    }

    public Path ca() {
        return folder.resolve("ca.pem");
    }

    /** The keys of a {@code nodepool.yaml} that lead to it. The chroot may be empty. */
    public String yaml(String chroot) {
        return """
                zookeeper-servers:
                  - {host: 127.0.0.1, port: %d, chroot: "%s"}
                zookeeper-tls: {cert: %s, key: %s, ca: %s}
                """.formatted(port, chroot, cert(), key(), ca());
    }

    /** Kills the server. Its data, sessions included, stay for {@link #resume}. */
    public void kill() {
        server.destroyForcibly().onExit().join();
    }

    public void resume() {
        server = launch(folder, port);
    }

    private static Process launch(Path folder, int port) {
        Path log = folder.resolve("server.log");
        var command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dlogback.configurationFile=dev/podpool/runtime/logback.xml",
                "-cp",
                System.getProperty("java.class.path"),
                TlsZooKeeper.class.getName(),
                folder.resolve("zoo.cfg").toString());
        try {
            Process process = command.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            await("ZooKeeper").atMost(Duration.ofMinutes(2)).until(() -> !process.isAlive() || listens(port));
            if (!process.isAlive()) {
                throw new IllegalStateException("ZooKeeper did not start: " + Files.readString(log));
            }
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean listens(int port) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private void makeCertificates() throws IOException, GeneralSecurityException, OperatorCreationException {
        var keys = KeyPairGenerator.getInstance("EC");
        KeyPair authority = keys.generateKeyPair();
        KeyPair serverKeys = keys.generateKeyPair();
        KeyPair clientKeys = keys.generateKeyPair();
        write(ca(), certificate(AUTHORITY, authority, authority));
        write(cert(), certificate(new X500Name("CN=client"), clientKeys, authority));
        write(key(), new JcaPKCS8Generator(clientKeys.getPrivate(), null));
        write(
                folder.resolve("server.pem"),
                new JcaPKCS8Generator(serverKeys.getPrivate(), null),
                certificate(new X500Name("CN=zookeeper"), serverKeys, authority));
    }

    private static X509CertificateHolder certificate(X500Name subject, KeyPair keys, KeyPair authority)
            throws IOException, OperatorCreationException {
        Instant start = Instant.now().minusSeconds(60);
        return new JcaX509v3CertificateBuilder(
                        AUTHORITY,
                        new BigInteger(1, subject.getEncoded()).mod(BigInteger.valueOf(Long.MAX_VALUE)),
                        Date.from(start),
                        Date.from(start.plus(Duration.ofDays(30))),
                        subject,
                        keys.getPublic())
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(subject.equals(AUTHORITY)))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate()));
    }

    private static void write(Path file, Object... blocks) throws IOException {
        try (var pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            for (Object block : blocks) {
                pem.writeObject(block);
            }
        }
    }

    @Override
    public void close() {
        kill();
        try {
            Utils.delete(folder.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
