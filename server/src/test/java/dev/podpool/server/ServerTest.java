package dev.podpool.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.api.Table;
import dev.podpool.cli.Environment;
import dev.podpool.cli.Podpool;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String... args) {
        var settings = new Environment(Map.of("PODPOOL_URL", "localhost:8005"));
        return Podpool.run(Server.commands(), settings, new PrintWriter(out), new PrintWriter(err), args);
    }

    @Test
    void everyCommandHasHelp() {
        assertThat(run()).isZero();
        List<String> commands = out.toString()
                .lines()
                .filter(line -> line.matches("  [a-z].*"))
                .map(line -> line.strip().split(" ")[0])
                .toList();

        assertThat(commands).contains("standalone", "request", "list").allSatisfy(command -> {
            assertThat(run(command, "--help")).isZero();
            assertThat(out.toString()).contains("Usage: podpool " + command + " ");
        });
    }

    @Test
    void aSlipGetsASuggestion() {
        assertThat(run("relase", "x")).isEqualTo(2);
        assertThat(err.toString()).contains("podpool release");
    }

    @Test
    void aFailureIsOneLine() {
        assertThat(run("list")).isEqualTo(1);
        assertThat(err.toString()).hasLineCount(1).startsWith("podpool: PODPOOL_URL must look like http://");
    }

    @Test
    void aTableKeepsItsShapeWhateverIsInIt() {
        assertThat(new Table("A", "Labels").row(null, List.of("x\n", "\033[2J")))
                .hasToString("""
                +---+---------+
                | A | Labels  |
                +---+---------+
                |   | x , [2J |
                +---+---------+""");
    }
}
