package dev.podpool.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.cli.Environment;
import dev.podpool.cli.Json;
import dev.podpool.cli.Podpool;
import dev.podpool.server.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigValidateCommandTest {
    private static final String EXAMPLE = "../examples/nodepool.yaml";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    private int run(Map<String, String> environment, String... arguments) {
        return Podpool.run(
                Server.commands(),
                new Environment(environment),
                new PrintWriter(out),
                new PrintWriter(err, true),
                arguments);
    }

    @Test
    void flagsMayComeBeforeTheCommandAsInNodepool() {
        assertThat(run(Map.of(), "-c", EXAMPLE, "-l", "logging.conf", "--debug", "config-validate"))
                .isZero();
        assertThat(out.toString()).startsWith(EXAMPLE + " is valid");
    }

    @Test
    void aValidConfigIsSummedUp() {
        assertThat(run(Map.of("PODPOOL_CONFIG", EXAMPLE), "config-validate")).isZero();
        assertThat(out.toString().strip()).isEqualTo(EXAMPLE + " is valid: 1 provider, 1 pool, 2 labels");
    }

    @Test
    void nodepoolsFlagsWorkAndJsonShowsTheCompiledConfig() throws IOException {
        String secure = Files.writeString(folder.resolve("secure"), "zookeeper-servers:\n- host: %(NODEPOOL_ZK)")
                .toString();

        int exitCode = run(
                Map.of("NODEPOOL_ZK", "zk"),
                "config-validate",
                "-c",
                EXAMPLE,
                "-s",
                secure,
                "-l",
                "logging.conf",
                "--debug",
                "-o",
                "json");

        assertThat(exitCode).isZero();
        assertThat(Json.MAPPER
                        .readTree(out.toString())
                        .at("/config/zookeeper/servers/0/host")
                        .asText())
                .isEqualTo("zk");
    }

    @Test
    void errorsComeOneToALineOrAsJson() throws IOException {
        String file = Files.writeString(folder.resolve("a"), "provders: []\nmax-hold-age: long")
                .toString();

        assertThat(run(Map.of(), "config-validate", "-c", file)).isOne();
        assertThat(run(Map.of(), "config-validate", "-c", file, "--output", "json"))
                .isOne();

        assertThat(err.toString().lines())
                .containsExactly(
                        file + ":1: unknown key \"provders\" in the top level; did you mean \"providers\"?",
                        file + ":2: max-hold-age must be a whole number, not \"long\"",
                        file + " is not valid: 2 errors");
        assertThat(Json.MAPPER.readTree(out.toString()).findValues("line"))
                .extracting(JsonNode::asInt)
                .containsExactly(1, 2);
    }
}
