package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.config;
import static dev.podpool.config.ConfigTexts.errors;
import static dev.podpool.config.ConfigTexts.minimal;
import static dev.podpool.config.ConfigTexts.yaml;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.podpool.events.Config;
import dev.podpool.events.Template;
import dev.podpool.events.ZooKeeper;
import dev.podpool.events.ZooKeeperServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as people save, split and share them. */
class FilesTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static Config load(Path path) {
        return ConfigLoader.load(path, Optional.empty(), Map.of()).config();
    }

    @Test
    void windowsLineEndsAndByteOrderMarksChangeNothing() throws IOException {
        String clean = minimal() + "x-note: &note |\n  a\n  b\ntenant-resource-limits: [{tenant-name: é}]\n";
        String saved = "\uFEFF" + clean.replace("\n", "\r\n");

        assertThat(load(Files.writeString(folder.resolve("a"), saved, UTF_8))).isEqualTo(config(clean));
        assertThat(load(Files.writeString(folder.resolve("b"), saved, UTF_16LE)))
                .isEqualTo(config(clean));
    }

    @Test
    void emojiSurviveWhereverTheyFallInTheParsersBuffer() {
        for (int indent = 0; indent < 4; indent++) {
            String text = "#" + " ".repeat(indent) + "🚀".repeat(2_000) + "\n"
                    + minimal().replace("small", "👩\u200D🔬");

            assertThat(ConfigTexts.template(text).getLabel()).isEqualTo("👩\u200D🔬");
        }
    }

    @Test
    void whatCannotBeReadIsNamed() throws IOException {
        assertThat(errors(() -> load(folder))).containsExactly(folder + ": holds no .yaml or .yml file");
        Path latin = Files.writeString(folder.resolve("a"), minimal() + "# é\n", ISO_8859_1);
        assertThat(errors(() -> load(latin))).containsExactly(latin + ": not UTF-8; save it as that");
        assertThat(errors(() -> load(folder.resolve("b"))))
                .singleElement(STRING)
                .endsWith("no such file or directory");
    }

    @Test
    void ownKeysBeatMergedOnesAndTheFirstMergedBeatsTheRest() {
        String shared = "defaults: [&a {cpu: 1, memory: 1}, &b {cpu: 2, memory: 2, storage: 2}]\n";

        assertThat(config(shared + yaml("", "", "memory: 3, <<: [*a, *b]")))
                .isEqualTo(config(yaml("", "", "cpu: 1, memory: 3, storage: 2")));
    }

    @Test
    void aVariableInAnEnvValueStaysAReference() throws IOException {
        Path file = write("a.yaml", """
                x-env: &shared
                  - name: ANCHORED
                    value: %(NODEPOOL_SECRET)
                providers:
                  - name: ci
                    driver: kubernetes
                    %(NODEPOOL_KEY)
                    pools:
                      - name: main
                        labels:
                          - name: plain
                            image: %(NODEPOOL_IMAGE)
                            labels: {env: %(NODEPOOL_IMAGE)}
                            env: [{name: QUOTED, value: "a %(NODEPOOL_SECRET) b"}]
                            services: [{name: db, image: db, env: *shared}]
                          - name: raw
                            spec: {containers: [{name: job, env: *shared}]}
                """);
        var environment = Map.of(
                "NODEPOOL_SECRET", "hunter2 \" #", "NODEPOOL_IMAGE", "busybox", "NODEPOOL_KEY", "max-servers: 1");

        assertThat(ConfigLoader.load(file, Optional.empty(), environment)
                        .config()
                        .toString())
                .contains("a %(NODEPOOL_SECRET) b", "busybox")
                .doesNotContain("hunter2", "\uE001");
        assertThat(errors(() ->
                        ConfigLoader.load(file, Optional.empty(), Map.of("NODEPOOL_IMAGE", "a", "NODEPOOL_KEY", ""))))
                .isNotEmpty()
                .allMatch(error -> error.contains("NODEPOOL_SECRET, which is not set"));
        Path list = write("b.yaml", yaml("", "", "env: %(NODEPOOL_SECRET)"));
        assertThat(errors(() -> ConfigLoader.load(list, Optional.empty(), environment)))
                .singleElement()
                .asString()
                .contains("published in clear");
    }

    @Test
    void variablesAreReplacedBeforeParsing() throws IOException {
        Path file = write(
                "a.yaml", "# %(NODEPOOL_UNSET)\n" + yaml("max-pods: %(NODEPOOL_MAX)", "", "python-path: a%(HOME)"));

        assertThat(ConfigLoader.load(file, Optional.empty(), Map.of("NODEPOOL_MAX", "4", "HOME", "/"))
                        .config())
                .isEqualTo(config(yaml("max-pods: 4", "", "python-path: a%(HOME)")));
    }

    @Test
    void aDirectoryIsOneConfigWhoseFragmentsAddLabelsToEachOthersPools() throws IOException {
        write("a-labels.yml", """
                labels: [{name: large, min-ready: 1}]
                extra-labels:
                  - {provider: ci, pool: main, labels: [{name: large, image: a}]}
                  - {provider: ci, pool: main, labels: [{name: huge, image: b}]}
                """);
        write("b-providers.yaml", yaml("", "default-label-cpu: 2", "") + "labels: [{name: large, min-ready: 1}]");
        write("c-empty.yaml", "");
        write(".#b-providers.yaml", "not: [read");
        write("b-providers.yaml~", "not: [read");

        Config config = load(folder);

        assertThat(config.getLabels()).hasSize(1);
        assertThat(config.getProviders().get(0).getPools().get(0).getTemplates())
                .allMatch(template -> template.getResources().equals(Map.of("cores", 2.0)))
                .extracting(Template::getLabel)
                .containsExactly("small", "large", "huge");
    }

    @Test
    void aSettingInTwoFragmentsNamesBoth() throws IOException {
        Path first = write("a.yaml", minimal() + "max-hold-age: 1");
        Path second = write("b.yaml", "max-hold-age: 2");

        assertThat(errors(() -> load(folder)))
                .containsExactly(second + ":1: max-hold-age is already set at " + first + ":5");
    }

    @Test
    void theSecureFileReplacesZooKeeperSettings() throws IOException {
        Path file = write("a", minimal() + "zookeeper-servers: [{host: public}]\nzookeeper-timeout: 30");
        Path secure = write("b", """
                zookeeper-servers: [{host: hidden, port: 2181, chroot: /zuul}]
                zookeeper-tls: {cert: c, key: k, ca: a}
                diskimages: []
                """);

        assertThat(load(file).getZookeeper())
                .isEqualTo(new ZooKeeper(List.of(new ZooKeeperServer("public", 2281, "")), null, null, null, 30.0));
        assertThat(ConfigLoader.load(file, Optional.of(secure), Map.of())
                        .config()
                        .getZookeeper())
                .isEqualTo(new ZooKeeper(List.of(new ZooKeeperServer("hidden", 2181, "/zuul")), "c", "k", "a", 30.0));
    }
}
