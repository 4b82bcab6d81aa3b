package dev.podpool.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.client.Credential;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import okhttp3.HttpUrl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leads the JDK's HTTP client to a server that has a proxy before it, or another name in its certificate. That client
 * knows only plain proxies without a password, so this is one, on loopback, that leads to the one server and nowhere
 * else. TLS still runs from the client to the server. A tunnel lasts as long as the process.
 */
public final class ClusterTunnel {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterTunnel.class);

    private final HttpUrl server;
    private final Optional<ClusterProxy> proxy;
    private final ClusterTls tls;
    private final ServerSocket listener;

    private ClusterTunnel(HttpUrl server, Optional<ClusterProxy> proxy, ClusterTls tls) throws IOException {
        this.server = server;
        this.proxy = proxy;
        this.tls = tls;
        listener = new ServerSocket(0, 1_000, InetAddress.getLoopbackAddress());
    }

    /** It is empty if the client can reach the server by itself. */
    public static Optional<ClusterTunnel> to(Credential credential, Map<String, String> environment) {
        HttpUrl server = HttpUrl.get(credential.server());
        var proxy = ClusterProxy.choose(server, Optional.ofNullable(credential.proxyUrl()), environment);
        var tls = new ClusterTls(
                Optional.ofNullable(credential.certificateAuthority())
                        .map(base64 -> new String(Base64.getMimeDecoder().decode(base64), UTF_8)),
                credential.skipTls(),
                Optional.ofNullable(credential.tlsServerName()),
                Optional.empty());
        if (!server.isHttps() || (proxy.isEmpty() && tls.serverName().isEmpty())) {
            return Optional.empty();
        }
        try {
            var tunnel = new ClusterTunnel(server, proxy, tls);
            background(tunnel::listen);
            return Optional.of(tunnel);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen on loopback: " + e.getMessage(), e);
        }
    }

    public ProxySelector asProxy() {
        return ProxySelector.of((InetSocketAddress) listener.getLocalSocketAddress());
    }

    /** The URL for the client to call, whose host is the name in the server's certificate. */
    public String url() {
        return server.newBuilder().host(tls.serverName().orElse(server.host())).toString();
    }

    private void listen() {
        while (true) {
            try {
                Socket client = listener.accept();
                background(() -> serve(client));
            } catch (IOException e) {
                // This passes when files are closed, and a pause keeps the log short until then.
                LOG.warn("Cannot take a connection for {}: {}", server, e.getMessage());
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        }
    }

    private void serve(Socket client) {
        try (client) {
            ClusterProxy.readHead(client);
            try (Socket far = connect()) {
                client.setTcpNoDelay(true);
                far.setTcpNoDelay(true);
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                background(() -> copy(client, far));
                copy(far, client);
            }
        } catch (IOException e) {
            LOG.warn(
                    "Cannot reach {}{}: {}",
                    server,
                    proxy.map(way -> " through " + way).orElse(""),
                    e.getMessage());
        }
    }

    private Socket connect() throws IOException {
        return proxy.isPresent()
                ? proxy.get().tunnelTo(server, tls)
                : ClusterProxy.connected(new Socket(), new InetSocketAddress(server.host(), server.port()));
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            LOG.debug("A tunnel has ended: {}", e.getMessage());
        }
    }

    private static void background(Runnable work) {
        var thread = new Thread(work, "cluster-tunnel");
        thread.setDaemon(true);
        thread.start();
    }
}
