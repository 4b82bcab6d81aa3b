package dev.podpool.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.kubernetes.Contexts.Unusable;
import io.fabric8.kubernetes.client.utils.IpAddressMatcher;
import java.io.IOException;
import java.net.Authenticator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.Socket;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/**
 * The proxy on the way to a server, chosen by kubectl's rules.
 *
 * @param scheme {@code http}, {@code https} or {@code socks5}
 * @param address its host, port, user and password
 */
record ClusterProxy(String scheme, HttpUrl address) {
    private static final Pattern URL = Pattern.compile("(?i)(?:(https?|socks5)h?://)?((?!.*://).+)");
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");
    private static final Pattern IP = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\p{XDigit}*:[\\p{XDigit}:.]+");
    private static final int SOCKS_PORT = 1080;
    private static final int PATIENCE_MILLIS = 15_000;
    private static final int MAX_HEAD = 16 << 10;

    static Optional<ClusterProxy> choose(HttpUrl server, Optional<String> proxyUrl, Map<String, String> environment) {
        String variable = server.isHttps() ? "HTTPS_PROXY" : "HTTP_PROXY";
        boolean exempt = isLoopback(server.host())
                || Arrays.stream(variable(environment, "NO_PROXY").orElse("").split(","))
                        .anyMatch(entry -> exempts(entry.strip().toLowerCase(Locale.ROOT), server));
        return proxyUrl.map(url -> parse("proxy-url", url))
                .or(() -> variable(environment, variable).filter(url -> !exempt).map(url -> parse(variable, url)));
    }

    static boolean isLoopback(String host) {
        return host.matches("localhost|127(\\.\\d+){3}|::1");
    }

    private static Optional<String> variable(Map<String, String> environment, String name) {
        return Stream.of(name, name.toLowerCase(Locale.ROOT))
                .map(key -> environment.getOrDefault(key, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    /** An entry is {@code *}, a network, an address, or a domain with its subdomains. A leading dot means only those. */
    private static boolean exempts(String entry, HttpUrl server) {
        Matcher withPort = HOST_AND_PORT.matcher(entry);
        if (withPort.matches() && Integer.parseInt(withPort.group(2)) != server.port()) {
            return false;
        }
        String pattern = (withPort.matches() ? withPort.group(1) : entry).replaceAll("^\\[|]$", "");
        String host = server.host();
        if (IP.matcher(host).matches()
                && IP.matcher(pattern.replaceFirst("/\\d{1,3}$", "")).matches()) {
            try {
                return new IpAddressMatcher(pattern).matches(host);
            } catch (IllegalArgumentException malformed) {
                return false;
            }
        }
        String domain = pattern.replaceFirst("^\\*\\.", ".");
        return entry.equals("*")
                || host.equals(domain)
                || (!domain.isEmpty() && host.endsWith(domain.startsWith(".") ? domain : "." + domain));
    }

    private static ClusterProxy parse(String setting, String url) {
        Matcher parts = URL.matcher(url);
        if (parts.matches()) {
            String scheme = parts.group(1) == null ? "http" : parts.group(1).toLowerCase(Locale.ROOT);
            boolean socks = scheme.equals("socks5");
            HttpUrl address = HttpUrl.parse((socks ? "http" : scheme) + "://" + parts.group(2));
            if (address != null) {
                boolean usualPort = socks && !url.matches(".*:\\d+/?");
                return new ClusterProxy(
                        scheme,
                        usualPort ? address.newBuilder().port(SOCKS_PORT).build() : address);
            }
        }
        // The URL is not quoted, since it may hold a password.
        throw new Unusable(setting + " must be a URL that starts with http://, https:// or socks5://");
    }

    /** @param tls says whom to trust as a proxy that speaks TLS, which for kubectl is whom it trusts as the server */
    void applyTo(OkHttpClient.Builder http, ClusterTls tls) {
        var type = scheme.equals("socks5") ? Proxy.Type.SOCKS : Proxy.Type.HTTP;
        http.proxy(new Proxy(type, InetSocketAddress.createUnresolved(address.host(), address.port())));
        if (scheme.equals("https")) {
            http.socketFactory(new TlsSockets(tls.sockets(tls.trust()), !tls.insecure()));
        }
        if (address.username().isEmpty()) {
            return;
        }
        if (type == Proxy.Type.SOCKS) {
            SocksPasswords.add(address);
        } else {
            String header = "Proxy-Authorization";
            String password = Credentials.basic(address.username(), address.password(), UTF_8);
            http.proxyAuthenticator((route, refusal) -> refusal.request().header(header) != null
                    ? null
                    : refusal.request().newBuilder().header(header, password).build());
        }
    }

    /** Opens a connection through this proxy, for a client other than OkHttp. */
    Socket tunnelTo(HttpUrl server, ClusterTls tls) throws IOException {
        var at = new InetSocketAddress(address.host(), address.port());
        if (scheme.equals("socks5")) {
            if (!address.username().isEmpty()) {
                SocksPasswords.add(address);
            }
            return connected(
                    new Socket(new Proxy(Proxy.Type.SOCKS, at)),
                    InetSocketAddress.createUnresolved(server.host(), server.port()));
        }
        Socket socket = connected(
                scheme.equals("https")
                        ? new TlsSockets(tls.sockets(tls.trust()), !tls.insecure()).createSocket()
                        : new Socket(),
                at);
        String target = (server.host().contains(":") ? "[" + server.host() + "]" : server.host()) + ":" + server.port();
        String password = address.username().isEmpty()
                ? ""
                : "Proxy-Authorization: " + Credentials.basic(address.username(), address.password(), UTF_8) + "\r\n";
        try {
            socket.getOutputStream()
                    .write(("CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" + password + "\r\n")
                            .getBytes(UTF_8));
            String status = readHead(socket).lines().findFirst().orElse("");
            if (!status.matches("HTTP/\\S+ 2\\d\\d.*")) {
                throw new IOException("the proxy answered " + status);
            }
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static Socket connected(Socket socket, InetSocketAddress to) throws IOException {
        try {
            socket.connect(to, PATIENCE_MILLIS);
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Reads an HTTP message up to its body, and not a byte more. */
    static String readHead(Socket socket) throws IOException {
        socket.setSoTimeout(PATIENCE_MILLIS);
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = socket.getInputStream().read();
            if (next < 0 || head.length() > MAX_HEAD) {
                throw new IOException("the other side does not speak HTTP");
            }
            head.append((char) next);
        }
        socket.setSoTimeout(0);
        return head.toString();
    }

    /** The password is left out. */
    @Override
    public String toString() {
        return scheme + "://" + address.host() + ":" + address.port();
    }

    /** The JDK takes the password for a SOCKS proxy only from the one authenticator of the process. */
    private static final class SocksPasswords extends Authenticator {
        private static final Map<String, PasswordAuthentication> BY_PROXY = new ConcurrentHashMap<>();

        static void add(HttpUrl proxy) {
            BY_PROXY.put(
                    proxy.host() + ":" + proxy.port(),
                    new PasswordAuthentication(
                            proxy.username(), proxy.password().toCharArray()));
            Authenticator.setDefault(new SocksPasswords());
        }

        @Override
        protected @Nullable PasswordAuthentication getPasswordAuthentication() {
            return "SOCKS5".equals(getRequestingProtocol())
                    ? BY_PROXY.get(getRequestingHost() + ":" + getRequestingPort())
                    : null;
        }
    }

    /** OkHttp knows no proxy that speaks TLS. It asks for a socket that is not connected yet, and gets one that does. */
    private static final class TlsSockets extends SocketFactory {
        private final SSLSocketFactory sockets;
        private final boolean checksName;

        TlsSockets(SSLSocketFactory sockets, boolean checksName) {
            this.sockets = sockets;
            this.checksName = checksName;
        }

        @Override
        public Socket createSocket() throws IOException {
            var socket = (SSLSocket) sockets.createSocket();
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm(checksName ? "HTTPS" : null);
            socket.setSSLParameters(parameters);
            return socket;
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
            throw new UnsupportedOperationException();
        }
    }
}
