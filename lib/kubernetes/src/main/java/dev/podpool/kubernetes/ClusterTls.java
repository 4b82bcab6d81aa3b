package dev.podpool.kubernetes;

import dev.podpool.formats.Pem;
import dev.podpool.kubernetes.Contexts.Unusable;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import okhttp3.Interceptor.Chain;
import okhttp3.internal.tls.OkHostnameVerifier;

/**
 * Whom a client trusts, and which certificate it shows.
 *
 * @param authority the only CA to trust, in PEM form; without it, the system's are trusted
 * @param serverName the name to ask for and to expect, in place of the URL's host
 * @param certificate a client certificate, its chain and its key, in PEM form
 */
record ClusterTls(
        Optional<String> authority, boolean insecure, Optional<String> serverName, Optional<String> certificate) {

    UnaryOperator<Chain> forCalls() {
        X509TrustManager trust = trust();
        SSLSocketFactory plain = sockets(trust);
        SSLSocketFactory sockets = serverName
                .<SSLSocketFactory>map(name -> new AskingForName(plain, name))
                .orElse(plain);
        HostnameVerifier verifier =
                (host, session) -> insecure || OkHostnameVerifier.INSTANCE.verify(serverName.orElse(host), session);
        return chain -> chain.withSslSocketFactory(sockets, trust).withHostnameVerifier(verifier);
    }

    SSLSocketFactory sockets(X509TrustManager trust) {
        return SSLUtils.sslContext(certificate.map(ClusterTls::keys).orElse(null), new TrustManager[] {trust})
                .getSocketFactory();
    }

    X509TrustManager trust() {
        try {
            return authority.isPresent() && !insecure
                    ? Pem.trusting(authority.get())
                    : (X509TrustManager) SSLUtils.trustManagers(null, null, insecure, null, null)[0];
        } catch (IllegalArgumentException | GeneralSecurityException | IOException e) {
            throw new Unusable("the certificate authority " + e.getMessage());
        }
    }

    private static KeyManager[] keys(String pem) {
        try {
            // The store lives in memory only. This type of store takes no time to encrypt a key.
            KeyStore store = KeyStore.getInstance("JKS");
            char[] password = "unused".toCharArray();
            store.load(null, null);
            store.setKeyEntry(
                    "client",
                    Pem.privateKey(pem),
                    password,
                    Pem.certificates(pem).toArray(Certificate[]::new));
            var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, password);
            return factory.getKeyManagers();
        } catch (IllegalArgumentException | GeneralSecurityException | IOException e) {
            throw new Unusable("the client certificate or key " + e.getMessage());
        }
    }

    /** The key is left out. */
    @Override
    public String toString() {
        return "TLS settings";
    }

    /** OkHttp only ever lays TLS over a socket that it has connected itself. */
    private static final class AskingForName extends SSLSocketFactory {
        private final SSLSocketFactory sockets;
        private final String name;

        AskingForName(SSLSocketFactory sockets, String name) {
            this.sockets = sockets;
            this.name = name;
        }

        @Override
        public Socket createSocket(Socket connected, String host, int port, boolean autoClose) throws IOException {
            var socket = (SSLSocket) sockets.createSocket(connected, name, port, autoClose);
            // Left alone, the JDK sends no name that lacks a dot, such as "kubernetes".
            if (name.matches("[A-Za-z][-A-Za-z0-9]*")) {
                SSLParameters parameters = socket.getSSLParameters();
                parameters.setServerNames(List.of(new SNIHostName(name)));
                socket.setSSLParameters(parameters);
            }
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

        @Override
        public String[] getDefaultCipherSuites() {
            return sockets.getDefaultCipherSuites();
        }

        @Override
        public String[] getSupportedCipherSuites() {
            return sockets.getSupportedCipherSuites();
        }
    }
}
