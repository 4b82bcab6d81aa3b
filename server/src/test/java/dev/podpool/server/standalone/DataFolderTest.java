package dev.podpool.server.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    @Test
    void aFolderOfAnotherFormatIsLeftAlone(@TempDir Path folder) throws IOException {
        new DataFolder(folder).close();
        assertThat(folder.resolve("format")).hasContent("1");
        Files.writeString(folder.resolve("format"), "2\n");

        assertThatThrownBy(() -> new DataFolder(folder)).hasMessageContaining("has format 2");
        assertThat(folder.resolve("format")).hasContent("2");
    }
}
