package dev.podpool.cli.jobs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Packs a folder's contents, with modes, times and symbolic links, in the form that every tar reads. */
final class TarWriter {
    private static final int TYPE = 0170000;
    private static final int FOLDER = 0040000;
    private static final int FILE = 0100000;
    private static final int LINK = 0120000;

    private final TarArchiveOutputStream tar;
    private final Consumer<String> warnings;

    private TarWriter(OutputStream out, Consumer<String> warnings) {
        this.warnings = warnings;
        tar = new TarArchiveOutputStream(new BufferedOutputStream(out, 256 << 10), "UTF-8");
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
    }

    /** Closes {@code out} only if the archive is whole. */
    static void pack(Path folder, OutputStream out, Consumer<String> warnings) throws IOException {
        var writer = new TarWriter(out, warnings);
        writer.addContents(folder, "");
        writer.tar.close();
    }

    private void addContents(Path folder, String prefix) throws IOException {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                add(child, prefix + child.getFileName());
            }
        }
    }

    private void add(Path path, String name) throws IOException {
        if (!path.resolveSibling(path.getFileName().toString()).equals(path)) {
            throw new IOException(path + ": its name is not UTF-8");
        }
        Map<String, Object> facts = Files.readAttributes(path, "unix:mode,size,lastModifiedTime", NOFOLLOW_LINKS);
        int mode = (int) requireNonNull(facts.get("mode"));
        int type = mode & TYPE;
        if (type != FILE && type != FOLDER && type != LINK) {
            warnings.accept(path + " is left out: it is a socket, a pipe or a device");
            return;
        }
        var entry = new TarArchiveEntry(
                type == FOLDER ? name + "/" : name,
                type == FOLDER ? TarConstants.LF_DIR : type == LINK ? TarConstants.LF_SYMLINK : TarConstants.LF_NORMAL);
        entry.setMode(mode & 0777);
        entry.setModTime(((FileTime) requireNonNull(facts.get("lastModifiedTime"))).to(TimeUnit.SECONDS) * 1000);
        entry.setSize(type == FILE ? (long) requireNonNull(facts.get("size")) : 0);
        entry.setLinkName(type == LINK ? Files.readSymbolicLink(path).toString() : "");
        tar.putArchiveEntry(entry);
        if (type == FILE && Files.copy(path, tar) != entry.getSize()) {
            throw new IOException(path + ": it changed while it was read");
        }
        tar.closeArchiveEntry();
        if (type == FOLDER) {
            addContents(path, name + "/");
        }
    }
}
