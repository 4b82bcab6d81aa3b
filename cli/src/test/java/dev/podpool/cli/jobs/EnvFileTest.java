package dev.podpool.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvFileTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileIsReadAsWindowsSavesIt(String encoding) throws IOException {
        String text = "\uFEFFA=\"ü\" = #1\r\n\r\n  # note\r\n\tEMPTY=\r\nOWN \r\nUNSET";
        Path file = Files.writeString(scratch.resolve("env"), text, Charset.forName(encoding));

        assertThat(EnvFile.read(file, Map.of("OWN", "mine")))
                .isEqualTo(Map.of("A", "\"ü\" = #1", "EMPTY", "", "OWN", "mine"));
    }

    @Test
    void aWrongLineIsNamedButNotShown() throws IOException {
        Path file = Files.writeString(scratch.resolve("env"), "KEY=-----BEGIN\nse/cret==\n");

        assertThatThrownBy(() -> EnvFile.read(file, Map.of()))
                .hasMessageContaining("line 2")
                .hasMessageNotContaining("cret");
    }
}
