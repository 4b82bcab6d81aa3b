package dev.podpool.server.standalone;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.podpool.events.ConfigInForce;
import dev.podpool.runtime.ConfigListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.LoggerFactory;

/** A standalone's folder, held by one process at a time. The system drops the lock when that process dies. */
public final class DataFolder implements AutoCloseable {
    private static final String FORMAT = "1";
    private static final String INSTALLATION = "installation";

    private final Path path;
    private final FileChannel lock;

    DataFolder(Path path) {
        this.path = path.toAbsolutePath().normalize();
        try {
            var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
            lock = FileChannel.open(
                    Files.createDirectories(this.path, ownerOnly).resolve("lock"), CREATE, WRITE);
            if (!tryLock(lock)) {
                throw refuse("is in use by another podpool standalone");
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot use " + path + " as the data folder: " + e, e);
        }
        String format = read("format").orElse(FORMAT);
        if (!format.equals(FORMAT)) {
            throw refuse("has format " + format + ", and this version of podpool reads only format " + FORMAT);
        }
        write("format", FORMAT);
    }

    /** The id of the installation that has run on a folder. */
    public static Optional<String> installationIn(Path folder) throws IOException {
        Path file = folder.resolve(INSTALLATION);
        return Files.isReadable(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
    }

    public static boolean isInUse(Path folder) throws IOException {
        if (!Files.isWritable(folder.resolve("lock"))) {
            return false;
        }
        try (var lock = FileChannel.open(folder.resolve("lock"), WRITE)) {
            return !tryLock(lock);
        }
    }

    /** Writes down the installation's id, which {@code podpool uninstall} needs when Kafka has stopped. */
    ConfigListener installationNote() {
        return new ConfigListener() {
            @Override
            public void onConfig(ConfigInForce config) {
                try {
                    if (!read(INSTALLATION).equals(Optional.of(config.getInstallation()))) {
                        write(INSTALLATION, config.getInstallation());
                    }
                } catch (UncheckedIOException e) {
                    LoggerFactory.getLogger(DataFolder.class)
                            .warn("podpool uninstall will need --installation: {}", e.getMessage());
                }
            }

            @Override
            public void close() {}
        };
    }

    private static boolean tryLock(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    private IllegalStateException refuse(String why) {
        close();
        return new IllegalStateException("the data folder " + path + " " + why);
    }

    Path path() {
        return path;
    }

    Optional<String> read(String name) {
        try {
            Path file = path.resolve(name);
            return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + path.resolve(name) + ": " + e, e);
        }
    }

    void write(String name, String text) {
        try {
            writeSecretly(path.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + path.resolve(name) + ": " + e, e);
        }
    }

    /** Only the owner can read the file, and a kill or a power cut leaves the old text or the new. */
    static void writeSecretly(Path file, String text) throws IOException {
        Path folder = requireNonNull(file.getParent());
        Path draft = Files.writeString(Files.createTempFile(folder, ".draft", null), text + "\n", WRITE, SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        Utils.flushDir(folder);
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
