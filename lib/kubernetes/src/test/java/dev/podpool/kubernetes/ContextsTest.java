package dev.podpool.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.runtime.Settings;
import io.fabric8.kubernetes.client.Config;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    private Contexts contexts(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("config"), text);
        return new Contexts(new Settings(Map.of("KUBECONFIG", folder.resolve("absent") + File.pathSeparator + file)));
    }

    @Test
    void aFileSavedOnWindowsGivesItsCurrentContext() throws IOException {
        Config config = contexts("\uFEFF" + FILE.replace("\n", "\r\n")).load(null);

        assertThat(Contexts.server(config)).isEqualTo("https://127.0.0.1:1");
        assertThat(config.getAutoOAuthToken()).isEqualTo("secret-one");
    }

    @Test
    void aRotatedTokenFileIsReadAgain() throws IOException {
        Files.writeString(folder.resolve("token"), "old\n");
        Config config = contexts(FILE).load("two");
        assertThat(config.getAutoOAuthToken()).isEqualTo("old");

        Files.writeString(folder.resolve("token"), "new\n");

        assertThat(config.refresh().getAutoOAuthToken()).isEqualTo("new");
    }

    @Test
    void anotherServersTokenIsNotTakenOnRefresh() throws IOException {
        Config config = contexts(FILE).load(null);
        Files.writeString(folder.resolve("token"), "secret-two");

        contexts(FILE.replace("current-context: one", "current-context: two"));

        assertThat(config.refresh().getAutoOAuthToken()).isEqualTo("secret-one");
    }

    @Test
    void aFaultyContextIsNamed() throws IOException {
        Contexts contexts = contexts(FILE);

        assertThatThrownBy(() -> contexts.load("three"))
                .hasMessageContaining("no context 'three'; it has [adrift, one");
        assertThatThrownBy(() -> contexts.load("adrift")).hasMessageContaining("'adrift' names no cluster");
        assertThatThrownBy(() -> contexts.load("two")).hasMessageContaining("NoSuchFileException");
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
        var contexts = new Contexts(new Settings(Map.of(
                "KUBECONFIG", folder.resolve("absent").toString(),
                "KUBERNETES_SERVICE_HOST", "::1",
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN", token.toString())));

        assertThat(Contexts.server(contexts.load("any"))).isEqualTo("https://[::1]:443");
        assertThatThrownBy(() -> contexts.loadNamed("jobs")).hasMessageContaining("no kubeconfig");
    }
}
