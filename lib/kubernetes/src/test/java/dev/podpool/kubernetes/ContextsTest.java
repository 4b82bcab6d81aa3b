package dev.podpool.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpServer;
import dev.podpool.client.Credential;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContextsTest {
    private static final String FILE = """
            current-context: one
            contexts:
              - {name: one, context: {cluster: one, user: one}}
              - {name: two, context: {cluster: two, user: two}}
              - {name: adrift, context: {cluster: absent, user: one}}
            clusters:
              - {name: one, cluster: {server: 'https://127.0.0.1:1'}}
              - {name: two, cluster: {server: 'https://127.0.0.1:2'}}
            users:
              - {name: one, user: {token: secret-one}}
              - {name: two, user: {tokenFile: token}}
            """;

    @TempDir
    Path folder;

    private HttpServer server;
    private volatile String refused = "";

    private Contexts contexts(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("config"), text);
        return new Contexts(
                new ServiceSettings(Map.of("KUBECONFIG", folder.resolve("absent") + File.pathSeparator + file)));
    }

    @Test
    void aFileSavedOnWindowsGivesItsCurrentContext() throws IOException {
        KubeContext context = contexts("\uFEFF" + FILE.replace("\n", "\r\n")).load(null);
        assertThat(context.credentialToShare())
                .isEqualTo(new Credential("https://127.0.0.1:1", null, false, "secret-one"));
    }

    @Test
    void aRotatedTokenFileIsReadAgainWhenTheServerRefusesTheOldToken() throws IOException {
        Files.writeString(folder.resolve("token"), "old\n");
        try (var client = connect(contexts(servedHere(FILE)).load("two"))) {
            assertThat(client.raw("/")).isEqualTo("Bearer old");
            Files.writeString(folder.resolve("token"), "new\n");
            refused = "Bearer old";
            assertThat(client.raw("/")).isEqualTo("Bearer new");
        }
    }

    @Test
    void anotherServersTokenIsNotTakenOnRefresh() throws IOException {
        Files.writeString(folder.resolve("token"), "secret-two");
        try (var client = connect(contexts(servedHere(FILE)).load("two"))) {
            contexts(FILE.replace("tokenFile: token", "token: for-another"));
            refused = "Bearer secret-two";
            assertThatThrownBy(() -> client.raw("/")).hasMessageContaining("Unauthorized");
        }
    }

    @Test
    void aPluginRunsOnceForAllClientsAndAgainWhenItsTokenIsRefused() throws IOException {
        Contexts contexts = withPlugin("echo run >>runs; answer $(wc -l <runs)");
        try (var one = connect(contexts.load("two"));
                var other = connect(contexts.load("two"))) {
            assertThat(IntStream.range(0, 40).parallel().mapToObj(call -> (call % 2 == 0 ? one : other).raw("/")))
                    .containsOnly("Bearer 1");
            refused = "Bearer 1";
            assertThat(IntStream.range(0, 40).parallel().mapToObj(call -> (call % 2 == 0 ? one : other).raw("/")))
                    .containsOnly("Bearer 2");
        }
    }

    @Test
    void aPluginThatStopsWorkingFailsTheCallInItsOwnWords() throws IOException {
        Contexts contexts = withPlugin("test -e ran && { echo Log in again >&2; exit 4; }; touch ran; answer once");
        try (var client = connect(contexts.load("two"))) {
            refused = "Bearer once";
            assertThat(Clusters.reason(catchThrowable(() -> client.raw("/"))))
                    .isEqualTo("the credential plugin sh of user 'two' ended with exit code 4: Log in again");
        }
    }

    @Test
    void aPluginThatHangsIsStopped() throws IOException {
        var plugin = CredentialPlugin.of(withPlugin("exec sleep 600").load("two"));
        var hurried =
                new CredentialPlugin(plugin.exec(), plugin.command(), plugin.variables(), false, Duration.ofSeconds(1));
        assertThatThrownBy(hurried::get).hasMessageEndingWith("did not end within 1 s");
        assertThat(ProcessHandle.current().children())
                .allSatisfy(child -> assertThat(child.onExit()).succeedsWithin(Duration.ofMinutes(1)));
    }

    @Test
    void aTokenCrossesNoNetworkWithoutTlsAndIsNotSharedIfItsUserActsAsAnother() throws IOException {
        KubeContext plain = contexts(FILE.replace("https://127.0.0.1:1", "http://api.example"))
                .load("one");
        assertThat(plain.headers(plain.login())).isEmpty();
        KubeContext acting =
                contexts(FILE.replace("secret-one", "secret-one, as: jobs")).load("one");
        assertThatThrownBy(acting::credentialToShare).hasMessageContaining("acts as another user");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api.example.com | example.com          | false
            example.com     | ' Example.com , x'   | false
            example.com     | .example.com         | true
            api.example.com | *.example.com        | false
            myexample.com   | example.com          | true
            api.example.com | example.com:443      | true
            10.1.2.3        | 10.0.0.0/8           | false
            11.1.2.3        | 10.0.0.0/8,::1,1.2.3.4/99 | true
            [fd00::1]       | fd00::/8             | false
            [fd00::1]       | [fd00::1]:6443       | false
            localhost       | ''                   | false
            """)
    void noProxyNamesTheServersThatAreReachedDirectly(String host, String noProxy, boolean proxied) {
        var variables = Map.of("HTTPS_PROXY", "proxy.example:3128", "NO_PROXY", noProxy);
        assertThat(ClusterProxy.choose(HttpUrl.get("https://" + host + ":6443"), Optional.empty(), variables)
                        .isPresent())
                .isEqualTo(proxied);
    }

    @Test
    void aFaultyContextIsNamed() throws IOException {
        Contexts contexts = contexts(FILE);
        assertThatThrownBy(() -> contexts.load("three"))
                .hasMessageContaining("no context 'three'; it has [adrift, one");
        assertThatThrownBy(() -> contexts.load("adrift")).hasMessageContaining("'adrift' names no cluster");
        assertThatThrownBy(() -> connect(contexts.load("two"))).hasMessageEndingWith("token: no such file");
    }

    @Test
    void aBrokenFileIsNamedAndNotQuoted() throws IOException {
        Contexts contexts = contexts(FILE.replace("secret-one}}", "secret-one: ]"));
        assertThatThrownBy(() -> contexts.load(null))
                .hasMessageContaining(folder.resolve("config").toString())
                .hasMessageNotContaining("secret-one");
    }

    @Test
    void theLaunchersOwnAccountIsNeverSharedByAccident() throws IOException {
        Path token = Files.writeString(folder.resolve("token"), "own");
        var contexts = new Contexts(new ServiceSettings(Map.of(
                "KUBECONFIG", folder.resolve("absent").toString(),
                "KUBERNETES_SERVICE_HOST", "::1",
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN", token.toString())));
        assertThat(contexts.load("any").server()).isEqualTo("https://[::1]:443");
        assertThatThrownBy(() -> contexts.loadNamed("jobs")).hasMessageContaining("no kubeconfig");
    }

    @BeforeEach
    void startServerThatRepeatsTheToken() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                String token = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
                exchange.sendResponseHeaders(token.equals(refused) ? 401 : 200, 0);
                exchange.getResponseBody().write(token.equals(refused) ? new byte[0] : token.getBytes(UTF_8));
            }
        });
        server.start();
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
    }

    private String servedHere(String file) {
        return file.replace(
                "https://127.0.0.1:2", "http://127.0.0.1:" + server.getAddress().getPort());
    }

    private Contexts withPlugin(String script) throws IOException {
        Path plugin = Files.writeString(folder.resolve("plugin"), """
                cd "$(dirname "$0")"
                answer() { printf '{"status": {"token": "%s"}}' "$1"; }
                """ + script);
        String exec = "exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: ['%s']}";
        return contexts(servedHere(FILE).replace("tokenFile: token", exec.formatted(plugin)));
    }

    private static KubernetesClient connect(KubeContext context) {
        return context.connect(config -> config.setRequestRetryBackoffLimit(0), new KubernetesSerialization());
    }
}
