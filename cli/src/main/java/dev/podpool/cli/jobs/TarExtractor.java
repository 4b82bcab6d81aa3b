package dev.podpool.cli.jobs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Unpacks what a job has packed. The job is not trusted: nothing is written outside the target, or through a link. */
final class TarExtractor {
    private final TarArchiveInputStream tar;
    private final Consumer<String> warnings;
    private final Set<Path> checkedFolders = new HashSet<>();

    /** Their modes are set last and from the inside out, since one may forbid writing. */
    private final Map<Path, TarArchiveEntry> folders = new TreeMap<>(Comparator.reverseOrder());

    private final byte[] buffer = new byte[256 << 10];

    TarExtractor(InputStream archive, Consumer<String> warnings) {
        tar = new TarArchiveInputStream(archive, "UTF-8");
        this.warnings = warnings;
    }

    void extractFile(Path file) throws IOException {
        TarArchiveEntry entry = tar.getNextEntry();
        if (entry == null || entry.isDirectory() || !isPlainFile(entry)) {
            throw new IOException("it is neither a file nor a folder");
        }
        Path folder = file.toAbsolutePath().resolveSibling(".");
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder.normalize());
        }
        writeFile(entry, file);
    }

    void extractFolder(Path folder) throws IOException {
        Path root = (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
        for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
            place(entry, root);
        }
        for (var made : folders.entrySet()) {
            describe(made.getKey(), made.getValue());
        }
    }

    private void place(TarArchiveEntry entry, Path root) throws IOException {
        Path target = inside(root, entry.getName());
        if (target.equals(root)) {
            return;
        }
        if (entry.isDirectory()) {
            makeFolder(target);
            folders.put(target, entry);
        } else if (entry.isSymbolicLink()) {
            clear(target);
            Files.createSymbolicLink(target, Path.of(entry.getLinkName()));
        } else if (entry.isLink()) {
            Path original = inside(root, entry.getLinkName());
            if (!Files.isRegularFile(original, NOFOLLOW_LINKS)) {
                throw new IOException(entry.getName() + " is a hard link to something that is not a file");
            }
            clear(target);
            Files.createLink(target, original);
        } else if (isPlainFile(entry)) {
            writeFile(entry, target);
        } else {
            warnings.accept(entry.getName() + " is left out: it is a pipe or a device");
        }
    }

    /** Makes the folders on the way, and makes sure that none of them is a link. */
    private Path inside(Path root, String name) throws IOException {
        if (name.indexOf('\uFFFD') >= 0) {
            throw new IOException(name + ": its name is not UTF-8");
        }
        Path path = root;
        for (String part : name.split("/")) {
            if (part.equals("..") || name.startsWith("/")) {
                throw new IOException(name + " would lie outside " + root);
            }
            if (!part.isEmpty() && !part.equals(".")) {
                if (!path.equals(root)) {
                    makeFolder(path);
                }
                path = path.resolve(part);
            }
        }
        return path;
    }

    private void makeFolder(Path folder) throws IOException {
        if (checkedFolders.add(folder) && !Files.isDirectory(folder, NOFOLLOW_LINKS)) {
            if (Files.isSymbolicLink(folder)) {
                throw new IOException(folder + " is a symbolic link, and nothing is written through one");
            }
            Files.createDirectory(folder);
        }
    }

    private static void clear(Path target) throws IOException {
        if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(target.toString());
        }
        Files.deleteIfExists(target);
    }

    /** A file that is not whole is removed. */
    private void writeFile(TarArchiveEntry entry, Path target) throws IOException {
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            if (Files.readAttributes(target, BasicFileAttributes.class, NOFOLLOW_LINKS)
                    .isOther()) {
                throw new FileAlreadyExistsException(target.toString());
            }
            clear(target);
        }
        try (OutputStream out = Files.newOutputStream(target, CREATE_NEW)) {
            for (int count; (count = tar.read(buffer)) > 0; ) {
                out.write(buffer, 0, count);
            }
        } catch (IOException e) {
            Files.deleteIfExists(target);
            throw e;
        }
        describe(target, entry);
    }

    private static void describe(Path path, TarArchiveEntry entry) throws IOException {
        Files.setLastModifiedTime(path, entry.getLastModifiedTime());
        Files.setAttribute(path, "unix:mode", entry.getMode() & 0777);
    }

    private static boolean isPlainFile(TarArchiveEntry entry) {
        return !(entry.isSymbolicLink()
                || entry.isLink()
                || entry.isFIFO()
                || entry.isCharacterDevice()
                || entry.isBlockDevice());
    }
}
