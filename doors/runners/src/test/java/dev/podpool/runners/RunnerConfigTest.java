package dev.podpool.runners;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.podpool.client.Configs;
import dev.podpool.config.ConfigLoader;
import dev.podpool.config.InvalidConfigException;
import dev.podpool.events.Config;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiConnection.GitHubApp;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunnerConfigTest {
    private static Config load(String entries) {
        return ConfigLoader.parse("""
                providers:
                  - name: k8s
                    driver: kubernetes
                    context: c
                    pools: [{name: ci, labels: [{name: small, type: pod, image: i}, {name: space, type: namespace}]}]
                runners: [%s]
                """.formatted(entries)).config();
    }

    @Test
    void anEntryForGitHubNeedsOnlyItsScopeSecretAndLabels() {
        Config config = load("{system: GitHub, scope: acme/, secret-file: /token, labels: [small]}");
        assertThat(RunnerConfig.connections(config))
                .containsExactly(new CiConnection(
                        "github",
                        "https://github.com",
                        "acme",
                        "https://github.com",
                        "/token",
                        null,
                        null,
                        "default",
                        null,
                        "default",
                        200,
                        0,
                        List.of(new OfferedLabel("small", 0, 10_000))));
        assertThat(Configs.hasDoor(config)).isTrue();
        assertThat(Configs.hasDoor(load(""))).isFalse();
    }

    @Test
    void everyKeyReachesTheDoor() {
        assertThat(RunnerConfig.connections(load("""
                {system: github, url: "https://git.example/", scope: enterprises/corp, secret-file: /key, ca-file: /ca, runner-group: pods,
                  app: {client-id: Iv1.x, installation-id: 42}, command: /run, tenant: blue, priority: 100, hold-on-failure: 1h,
                  labels: [{name: small, idle-runners: 2, max-runners: 9}]}""")))
                .containsExactly(new CiConnection(
                        "github",
                        "https://git.example",
                        "enterprises/corp",
                        "https://git.example",
                        "/key",
                        "/ca",
                        new GitHubApp("Iv1.x", "42"),
                        "pods",
                        "/run",
                        "blue",
                        100,
                        3600,
                        List.of(new OfferedLabel("small", 2, 9))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            system: gitlab, scope: a, secret-file: /t, labels: [small]                             | must be one of github, gitea
            system: gitea, secret-file: /t, labels: [small]                                        | needs "url"
            system: github, secret-file: /t, labels: [small]                                       | needs "scope"
            system: github, url: "https://github.com/acme", scope: a, secret-file: /t, labels: [small] | the server alone
            system: gitea, url: git.example, secret-file: /t, labels: [small]                      | an address such as
            system: gitea, url: "https://me:s3cret@git.example", secret-file: /t, labels: [small]  | no user or password
            system: github, scope: a/.., secret-file: /t, labels: [small]                          | OWNER/REPOSITORY
            system: github, scope: a, secret-file: s3cret, labels: [small]                         | absolute path
            system: github, scope: a, secret-file: /t, labels: [smal]                              | a pool offers (small, space)
            system: github, scope: a, secret-file: /t, labels: [space]                             | a label of pods
            system: github, scope: a, secret-file: /t, labels: [small, small]                      | only once
            system: github, scope: a, secret-file: /t, labels: []                                  | at least one label
            system: github, scope: a, secret-file: /t, labels: [small], tennant: b                 | did you mean "tenant"
            system: github, scope: a, secret-file: /t, labels: [small], hold-on-failure: yes       | a time such as
            system: gitea, url: "http://g", secret-file: /t, labels: [{name: small, idle-runners: 1}] | unknown key "idle-runners"
            """)
    void aMistakeIsNamedAndNoSecretIsQuoted(String entry, String message) {
        assertThat(catchThrowableOfType(InvalidConfigException.class, () -> load("{" + entry + "}"))
                        .errors())
                .singleElement()
                .asString()
                .contains(message)
                .doesNotContain("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"github", "gitea"})
    void theExampleLoads(String system) {
        Config config = ConfigLoader.load(
                        Path.of("../../examples", system, "nodepool.yaml"), Optional.empty(), Map.of())
                .config();
        assertThat(RunnerConfig.connections(config))
                .extracting(CiConnection::system)
                .containsExactly(system);
    }
}
