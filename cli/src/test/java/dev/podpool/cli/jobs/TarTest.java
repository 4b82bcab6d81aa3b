package dev.podpool.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TarTest {
    @TempDir
    Path scratch;

    private void extract(byte[] archive) throws IOException {
        new TarExtractor(new ByteArrayInputStream(archive), warning -> {}).extractFolder(scratch.resolve("out"));
    }

    private byte[] packedSource() throws IOException {
        var archive = new ByteArrayOutputStream();
        TarWriter.pack(scratch.resolve("in"), archive, warning -> {});
        return archive.toByteArray();
    }

    @Test
    void aFolderComesBackWithItsModesLinksAndLongNames() throws IOException {
        String name = "a b/" + "n".repeat(200);
        Files.createDirectories(scratch.resolve("in/a b/empty"));
        Path file = Files.writeString(scratch.resolve("in").resolve(name), "text");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-x---"));
        Files.createSymbolicLink(scratch.resolve("in/link"), Path.of(name));

        extract(packedSource());
        extract(packedSource());

        assertThat(scratch.resolve("out/link")).isSymbolicLink().hasContent("text");
        assertThat(Files.getPosixFilePermissions(scratch.resolve("out").resolve(name)))
                .isEqualTo(Files.getPosixFilePermissions(file));
        assertThat(scratch.resolve("out/a b/empty")).isEmptyDirectory();
    }

    @Test
    void aFileThatIsCutShortIsNotLeftBehind() throws IOException {
        Files.write(Files.createDirectory(scratch.resolve("in")).resolve("big"), new byte[9_000]);

        assertThatThrownBy(() -> extract(Arrays.copyOf(packedSource(), 5_000))).isInstanceOf(IOException.class);
        assertThat(scratch.resolve("out")).isEmptyDirectory();
    }

    /** An entry is a file's name, NAME>TARGET for a symbolic link, or NAME=TARGET for a hard one. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "../kept/new",
                "$/kept/new",
                "a>../kept a/new",
                "a>../kept b=a/file",
                "b=../kept/file",
                "a/ a>../kept a/new"
            })
    void nothingIsWrittenOutsideTheTarget(String entries) throws IOException {
        Path kept = Files.createDirectory(scratch.resolve("kept"));
        Files.writeString(kept.resolve("file"), "mine");
        var archive = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(archive)) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
            for (String text : entries.replace("$", scratch.toString()).split(" ")) {
                String[] parts = text.split("[>=]");
                byte link = text.contains(">") ? TarConstants.LF_SYMLINK : TarConstants.LF_LINK;
                var entry = parts.length == 1 ? new TarArchiveEntry(text, true) : new TarArchiveEntry(parts[0], link);
                entry.setLinkName(parts.length == 1 ? "" : parts[1]);
                tar.putArchiveEntry(entry);
                tar.closeArchiveEntry();
            }
        }

        assertThatThrownBy(() -> extract(archive.toByteArray())).isInstanceOf(IOException.class);
        assertThat(kept.toFile().list()).containsExactly("file");
        assertThat(Files.getAttribute(kept.resolve("file"), "unix:nlink")).isEqualTo(1);
    }
}
