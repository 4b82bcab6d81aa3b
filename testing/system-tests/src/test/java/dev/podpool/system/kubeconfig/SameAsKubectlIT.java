package dev.podpool.system.kubeconfig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.podpool.client.Credential;
import dev.podpool.formats.Pem;
import dev.podpool.kubernetes.ClusterTunnel;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Gives kubectl and podpool the same kubeconfigs, and compares what a server then sees of each. The server is a
 * stand-in that repeats all that identifies its caller, which an API server would reduce to one name.
 */
class SameAsKubectlIT {
    private static final String REFUSED = "refused";
    private static final String LOCAL = "server: 'https://127.0.0.1:<port>', certificate-authority: ca.pem";

    /** 0.0.0.0 leads to loopback too, but the proxy variables apply to it. */
    private static final String REMOTE =
            "server: 'https://0.0.0.0:<port>', certificate-authority: ca.pem, tls-server-name: kubernetes";

    private static final String PLUGIN = """
            #!/bin/sh
            echo "A line for people" >&2
            printf %s "$KUBERNETES_EXEC_INFO" >"$(dirname "$0")/asked"
            version=$(printf %s "$KUBERNETES_EXEC_INFO" | grep -o 'client.authentication.k8s.io/v[a-z0-9]*')
            case $1 in
              fail) exit 3 ;;
              garbage) echo hello; exit ;;
              empty) status={} ;;
              old) version=client.authentication.k8s.io/v1alpha1 status='{"token": "old"}' ;;
              certificate) status=$(cat "$(dirname "$0")/status.json") ;;
              *) status="{\\"token\\": \\"$*$SUFFIX\\", \\"expirationTimestamp\\": \\"2999-01-01T00:00:00+01:00\\"}" ;;
            esac
            printf '{"apiVersion": "%s", "kind": "ExecCredential", "status": %s}' "$version" "$status"
            """;

    private static final Map<String, String> WORDS = new HashMap<>();
    private static final Map<String, LoopbackProxy> PROXIES = new HashMap<>();

    @TempDir
    static Path folder;

    private static String kubectl;
    private static HttpsServer server;

    @BeforeAll
    static void start() throws Exception {
        kubectl = Programs.run(Programs.withTools(List.of("kubernetes"), "sh", "-c", "command -v kubectl"));
        var authority = new TestAuthority();
        SSLContext tls = authority.server();
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = tls.getDefaultSSLParameters();
                parameters.setWantClientAuth(true);
                connection.setSSLParameters(parameters);
            }
        });
        server.createContext("/", SameAsKubectlIT::answer);
        server.start();
        int port = server.getAddress().getPort();
        PROXIES.put("open", new LoopbackProxy(ServerSocketFactory.getDefault(), port, ""));
        PROXIES.put("locked", new LoopbackProxy(ServerSocketFactory.getDefault(), port, "me:p@ss"));
        PROXIES.put("secure", new LoopbackProxy(tls.getServerSocketFactory(), port, ""));
        PROXIES.forEach((name, proxy) -> WORDS.put(name, proxy.address()));
        WORDS.put("port", String.valueOf(port));
        WORDS.put("folder", folder.toString());
        WORDS.put("v1", "apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never");
        WORDS.put("v1beta1", "apiVersion: client.authentication.k8s.io/v1beta1");
        WORDS.put("oidc", "idp-issuer-url: 'https://127.0.0.1:%d', client-id: id".formatted(port));
        WORDS.put("valid", jwt("valid", 32_000_000_000L));
        WORDS.put("expired", jwt("expired", 1));
        WORDS.put("refreshed", jwt("refreshed", 32_000_000_000L));

        file("ca.pem", authority.certificate());
        file("stranger.pem", new TestAuthority().certificate());
        file("bundle.pem", "# Two\r\n" + text("stranger.pem") + text("ca.pem").replace("\n", "\r\n"));
        for (String algorithm : List.of("RSA", "EC", "Ed25519")) {
            KeyPair keys = TestAuthority.keys(algorithm);
            file(algorithm + ".crt", TestAuthority.pem(authority.sign(algorithm, keys)));
            file(algorithm + ".key", TestAuthority.pem(new JcaPKCS8Generator(keys.getPrivate(), null)));
        }
        for (String algorithm : List.of("RSA", "EC")) {
            String key = folder.resolve(algorithm + ".key").toString();
            file(
                    algorithm + ".old",
                    Programs.run(
                            Programs.withTools(List.of("kubernetes"), "openssl", "pkey", "-traditional", "-in", key)));
        }
        file("both.pem", text("EC.key") + text("EC.crt"));
        file("token", "from-file\n");
        file(
                "status.json",
                new ObjectMapper()
                        .writeValueAsString(
                                Map.of("clientCertificateData", text("EC.crt"), "clientKeyData", text("EC.key"))));
        file("plugin", PLUGIN);
        assertThat(folder.resolve("plugin").toFile().setExecutable(true)).isTrue();
    }

    @AfterAll
    static void stop() throws IOException {
        server.stop(0);
        for (LoopbackProxy proxy : PROXIES.values()) {
            proxy.close();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            token: abc                                                             | [Bearer abc]
            tokenFile: token                                                       | [Bearer from-file]
            token: abc, tokenFile: '<folder>/token'                                | [Bearer from-file]
            token: abc, tokenFile: absent                                          | [Bearer abc]
            tokenFile: absent                                                      | refused
            username: me, password: pä                                             | [Basic bWU6cMOk]
            client-certificate: RSA.crt, client-key: RSA.key                       | CN=RSA
            client-certificate: RSA.crt, client-key: RSA.old                       | CN=RSA
            client-certificate-data: <EC.crt>, client-key-data: <EC.old>           | CN=EC
            client-certificate: Ed25519.crt, client-key-data: <Ed25519.key>        | CN=Ed25519
            client-certificate: both.pem, client-key: both.pem, token: abc         | [Bearer abc], certificate=CN=EC
            client-certificate: EC.crt                                             | refused
            client-certificate: EC.crt, client-key: token                          | refused
            token: abc, as: jörg                                                   | impersonate-user=[jörg]
            token: abc, as: a, as-uid: '7', as-groups: [one, 'two, three']         | impersonate-uid=[7]
            token: abc, as: a, as-user-extra: {acme.com/Team: [x, z], scopes: [s]} | impersonate-extra-acme.com/team=[x, z]
            token: abc, as-groups: [one]                                           | refused
            token: abc, extensions: [{name: a, extension: {b: c}}], unknown: 1     | [Bearer abc]
            exec: {<v1>, command: ./plugin, args: [one, 'a  $HOME;*']}             | [Bearer one a  $HOME;*]
            exec: {<v1beta1>, command: sh, args: ['<folder>/plugin', beta]}        | [Bearer beta]
            exec: {<v1>, command: ./plugin, args: [a], env: [{name: SUFFIX, value: -b}]} | [Bearer a-b]
            exec: {<v1>, command: ./plugin, args: [a], env: null}, as: b           | [Bearer a], impersonate-user=[b]
            exec: {<v1>, command: ./plugin, args: [certificate]}                   | CN=EC
            exec: {<v1>, command: ./plugin, args: [fail]}, token: own              | [Bearer own]
            exec: {<v1>, command: ./plugin, args: [fail]}, client-certificate: both.pem, client-key: both.pem | CN=EC
            exec: {<v1>, command: ./plugin, args: [fail]}                          | refused
            exec: {<v1>, command: ./plugin, args: [garbage]}                       | refused
            exec: {<v1>, command: ./plugin, args: [empty]}                         | refused
            exec: {<v1>, command: ./plugin, args: [old]}                           | refused
            exec: {<v1>, command: ./absent, installHint: Get it}                   | refused
            exec: {<v1beta1>, command: ./plugin, args: [a], interactiveMode: Always} | refused
            auth-provider: {name: oidc, config: {<oidc>, id-token: <valid>}}       | [Bearer <valid>]
            auth-provider: {name: oidc, config: {<oidc>, id-token: <expired>}}     | refused
            auth-provider: {name: gcp, config: {access-token: abc}}                | refused
            """)
    void aUser(String user, String expected) throws Exception {
        compare(kubeconfig(LOCAL, user), Map.of(), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            server: 'https://127.0.0.1:<port>/', certificate-authority-data: <ca.pem>             | path=/who
            server: 'https://127.0.0.1:<port>/k8s/c-1', certificate-authority: bundle.pem         | path=/k8s/c-1/who
            server: 'https://127.0.0.1:<port>', certificate-authority: stranger.pem               | refused
            server: 'https://127.0.0.1:<port>', certificate-authority: token                      | refused
            server: 'https://127.0.0.1:<port>'                                                    | refused
            server: 'https://0.0.0.0:<port>', certificate-authority: ca.pem                       | refused
            server: 'https://0.0.0.0:<port>', insecure-skip-tls-verify: yes                       | path=/who
            server: 'https://0.0.0.0:<port>', certificate-authority: ca.pem, tls-server-name: kubernetes | sni=kubernetes
            server: 'https://127.0.0.1:<port>', certificate-authority: ca.pem, tls-server-name: a.b | refused
            server: 'https://127.0.0.1:<port>', certificate-authority: ca.pem, disable-compression: true | zipped=false
            certificate-authority: ca.pem, server: 'https://[bad'                                 | refused
            """)
    void aCluster(String cluster, String expected) throws Exception {
        compare(kubeconfig(cluster, "token: abc"), Map.of(), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://<open>                |                                                    | tunnels=1
            http://me:p%40ss@<locked>    |                                                    | tunnels=1
            http://me:wrong@<locked>     |                                                    | refused
            socks5://<open>              |                                                    | tunnels=1
            socks5://me:p%40ss@<locked>  |                                                    | tunnels=1
            ftp://<open>                 |                                                    | refused
            http://<open>                | HTTPS_PROXY=http://<locked> NO_PROXY=*             | tunnels=1
                                         | HTTPS_PROXY=http://<open>                          | tunnels=1
                                         | https_proxy=<open> NO_PROXY=example.com,10.0.0.0/8 | tunnels=1
                                         | HTTPS_PROXY=<open> NO_PROXY=0.0.0.0:1              | tunnels=1
                                         | HTTPS_PROXY=<open> NO_PROXY=*.a_b,0.0.0.0:<port>   | tunnels=0
                                         | HTTPS_PROXY=<open> no_proxy=0.0.0.0/8              | tunnels=0
                                         | HTTPS_PROXY=<open> NO_PROXY=*                      | tunnels=0
                                         | HTTP_PROXY=<open>                                  | tunnels=0
            https://<secure>             |                                                    | tunnels=1
            """)
    void aProxy(String url, String variables, String expected) throws Exception {
        Map<String, String> environment = new HashMap<>();
        for (String variable :
                variables == null ? new String[0] : fill(variables).split(" ")) {
            environment.put(variable.split("=")[0], variable.split("=")[1]);
        }
        compare(
                kubeconfig(REMOTE + (url == null ? "" : ", proxy-url: '" + url + "'"), "token: abc"),
                environment,
                expected);
        assertThat(byTunnel(url == null ? null : fill(url), environment)).contains(expected);
    }

    /** Commands in pods go this way. */
    private static String byTunnel(String proxyUrl, Map<String, String> environment) throws Exception {
        PROXIES.values().forEach(proxy -> proxy.tunnels.set(0));
        var credential =
                new Credential(fill("https://0.0.0.0:<port>"), fill("<ca.pem>"), false, "", "kubernetes", proxyUrl);
        try {
            ClusterTunnel tunnel = ClusterTunnel.to(credential, environment).orElseThrow();
            return HttpClient.newBuilder()
                    .proxy(tunnel.asProxy())
                    .sslContext(Pem.context(Pem.trusting(text("ca.pem"))))
                    .build()
                    .send(HttpRequest.newBuilder(URI.create(tunnel.url())).build(), BodyHandlers.ofString())
                    .body();
        } catch (IOException | KubernetesClientException e) {
            return REFUSED;
        }
    }

    @Test
    void loopbackIsNotProxiedUnlessTheKubeconfigSaysSo() throws Exception {
        compare(kubeconfig(LOCAL, "token: abc"), Map.of("HTTPS_PROXY", fill("<open>")), "tunnels=0");
        compare(kubeconfig(LOCAL + ", proxy-url: 'http://<open>'", "token: abc"), Map.of(), "tunnels=1");
    }

    @Test
    void aPluginIsAskedTheSameQuestion() throws Exception {
        String cluster = REMOTE + ", proxy-url: 'http://<open>', disable-compression: true,"
                + " extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: ci}}]";
        var environment = environment(
                kubeconfig(cluster, "exec: {<v1>, command: ./plugin, args: [q], provideClusterInfo: true}"));
        assertThat(byKubectl(environment)).contains("Bearer q");
        String asked = text("asked");
        Files.delete(folder.resolve("asked"));
        assertThat(byPodpool(environment)).contains("Bearer q");
        var json = new ObjectMapper();
        assertThat(json.readTree(text("asked"))).isEqualTo(json.readTree(asked));
    }

    @Test
    void anExpiredIdTokenIsRefreshedAndSavedForKubectl() throws Exception {
        var environment = environment(kubeconfig(
                LOCAL,
                "auth-provider: {name: oidc, config: {<oidc>, client-secret: s, id-token: <expired>,"
                        + " refresh-token: first, idp-certificate-authority: '<folder>/ca.pem'}}"));
        assertThat(byPodpool(environment)).contains(fill("Bearer <refreshed>"));
        assertThat(text("config")).contains("second").doesNotContain("first");
        assertThat(byKubectl(environment)).contains(fill("Bearer <refreshed>"));
    }

    @Test
    void filesAreMergedAndMayBeJsonOrFromWindows() throws Exception {
        Files.createDirectories(folder.resolve("sub"));
        file("sub/token", "nearest");
        file("sub/first", fill("\uFEFFusers:\r\n- name: u\r\n  user: {tokenFile: token}\r\nclusters: null\r\n"));
        file("empty", "# Nothing\n");
        file("json", fill("""
                {
                \t"current-context": "c", "preferences": {"colors": true},
                \t"contexts": [{"name": "c", "context": {"cluster": "c", "user": "u", "namespace": "n"}}]
                }"""));
        String paths = fill("<folder>/absent::<folder>/empty:<folder>/sub/first:<folder>/json:");
        compare(paths + kubeconfig(LOCAL, "token: last, as: other"), Map.of(), "{authorization=[Bearer nearest], path");
    }

    private static String kubeconfig(String cluster, String user) throws IOException {
        file("config", fill("""
                apiVersion: v1
                kind: Config
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {%s}}]
                users: [{name: u, user: {%s}}]
                """.formatted(cluster, user)));
        return folder.resolve("config").toString();
    }

    private static Map<String, String> environment(String kubeconfig) {
        return new HashMap<>(Map.of("KUBECONFIG", kubeconfig, "HOME", folder.toString(), "PATH", "/usr/bin:/bin"));
    }

    private static void compare(String kubeconfig, Map<String, String> variables, String expected) throws Exception {
        var environment = environment(kubeconfig);
        environment.putAll(variables);
        String oracle = byKubectl(environment);
        assertThat(oracle).as("kubectl, which said: %s", text("errors")).contains(fill(expected));
        assertThat(byPodpool(environment)).startsWith(oracle);
    }

    private static String byKubectl(Map<String, String> environment) throws Exception {
        PROXIES.values().forEach(proxy -> proxy.tunnels.set(0));
        var builder = new ProcessBuilder(kubectl, "get", "--raw", "/who")
                .redirectError(folder.resolve("errors").toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        process.getOutputStream().close();
        String seen = new String(process.getInputStream().readAllBytes(), UTF_8);
        return process.waitFor() == 0 ? seen : REFUSED;
    }

    private static String byPodpool(Map<String, String> environment) {
        PROXIES.values().forEach(proxy -> proxy.tunnels.set(0));
        try (KubernetesClient client = new Clusters(new ServiceSettings(environment)).connect(Clusters.CURRENT)) {
            return client.raw("/who");
        } catch (KubernetesClientException e) {
            return REFUSED + ": " + Clusters.reason(e);
        }
    }

    private static void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String body =
                switch (path) {
                    case "/.well-known/openid-configuration" ->
                        fill("{\"token_endpoint\": \"https://127.0.0.1:<port>/token\"}");
                    case "/token" ->
                        form.contains("refresh_token=first") && caller(exchange).contains("Basic aWQ6cw==")
                                ? fill("{\"id_token\": \"<refreshed>\", \"refresh_token\": \"second\"}")
                                : "{}";
                    default -> caller(exchange);
                };
        try (exchange) {
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static String caller(HttpExchange exchange) {
        Map<String, Object> seen = new TreeMap<>();
        exchange.getRequestHeaders().forEach((header, values) -> {
            if (header.matches("(?i).*authorization|impersonate-.*")) {
                seen.put(
                        URLDecoder.decode(header.toLowerCase(Locale.ROOT), UTF_8),
                        new String(values.toString().getBytes(ISO_8859_1), UTF_8));
            }
        });
        var session = (ExtendedSSLSession) ((HttpsExchange) exchange).getSSLSession();
        session.getRequestedServerNames().forEach(name -> seen.put("sni", ((SNIHostName) name).getAsciiName()));
        try {
            seen.put("certificate", session.getPeerPrincipal());
        } catch (SSLPeerUnverifiedException none) {
            seen.remove("certificate");
        }
        seen.put("zipped", "gzip".equals(exchange.getRequestHeaders().getFirst("Accept-Encoding")));
        seen.put("path", exchange.getRequestURI().getPath());
        seen.put(
                "tunnels",
                PROXIES.values().stream().mapToInt(proxy -> proxy.tunnels.get()).sum());
        return seen.toString();
    }

    /** Replaces each {@code <NAME>} with its word, or with the base64 of the file of that name. */
    private static String fill(String text) {
        return Pattern.compile("<([\\w.]+)>").matcher(text).replaceAll(found -> {
            try {
                String name = found.group(1);
                return Matcher.quoteReplacement(
                        WORDS.containsKey(name)
                                ? WORDS.get(name)
                                : Base64.getEncoder().encodeToString(text(name).getBytes(UTF_8)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static String jwt(String subject, long expiry) {
        var base64 = Base64.getUrlEncoder().withoutPadding();
        String claims = "{\"sub\":\"%s\",\"exp\":%d}".formatted(subject, expiry);
        return base64.encodeToString("{\"alg\":\"RS256\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(claims.getBytes(UTF_8)) + ".c2ln";
    }

    private static void file(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
    }

    private static String text(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }
}
