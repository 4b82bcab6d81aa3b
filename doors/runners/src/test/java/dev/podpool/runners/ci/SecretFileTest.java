package dev.podpool.runners.ci;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretFileTest {
    @TempDir
    Path folder;

    private SecretFile holding(String text) throws IOException {
        return new SecretFile(Files.writeString(folder.resolve("token"), text).toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3cret", "s3cret\n", "\uFEFFs3cret\r\n", "  s3cret \n\n"})
    void aTokenIsReadAsPeopleSaveIt(String text) throws IOException {
        assertThat(holding(text).token()).isEqualTo("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s3cret\nand more", "token: s3cret", "s3cret\u200b"})
    void anythingElseIsRefusedAndNotQuoted(String text) throws IOException {
        assertThatThrownBy(holding(text)::token)
                .hasMessage(folder.resolve("token") + " must hold one token and nothing else");
    }

    @Test
    void aFileThatCannotBeReadIsNamed() throws IOException {
        assertThatThrownBy(new SecretFile(folder + "/none")::token).hasMessageEndingWith("/none does not exist");
        assertThatThrownBy(new SecretFile(folder.toString())::token).hasMessageContaining("must be a file");
        assertThatThrownBy(new SecretFile(Files.writeString(folder.resolve("wide"), "s3cret", UTF_16)
                        .toString())::token)
                .hasMessageEndingWith("is not UTF-8 text");
    }
}
