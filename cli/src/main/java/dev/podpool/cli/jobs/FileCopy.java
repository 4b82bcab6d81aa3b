package dev.podpool.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.api.CommandOutput;
import dev.podpool.cli.FileErrors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder here and its counterpart in a node. A copy is an ordinary command, so it outlives breaks and arrives
 * whole. A folder's contents go into the target; a file goes to the target, or into it if that is a folder.
 */
record FileCopy(String local, String remote) {
    private static final String FOLDER_IN = "mkdir -p \"$1\" && cd \"$1\" && umask 0 && exec tar -xof -";

    private static final String FILE_IN = """
            case $1 in */) mkdir -p "$1" ;; *) mkdir -p "${1%/*}/" ;; esac || exit
            [ ! -d "$1" ] || set -- "$1/$2" "$2" "$3"
            part=${1%/*}/.podpool-part.$$
            umask 077
            cat >"$part" && chmod "$3" "$part" && mv -f "$part" "$1" || { rm -f "$part"; exit 1; }
            """;

    /** A letter before the archive tells a folder from a file. A folder such as /tmp may hold the files of commands. */
    private static final String OUT = """
            [ -e "$1" ] || { echo "no such file or folder" >&2; exit 1; }
            [ -d "$1" ] || { printf f && cd "${1%/*}/" && exec tar -chf - "./${1##*/}"; exit; }
            printf d && cd "$1" || exit
            set -- .podpool-*
            [ -e "$1" ] || exec tar -cf - .
            set --
            for name in ./* ./.[!.]* ./..?*; do
              case $name in ./.podpool-*) ;; *) [ ! -e "$name" ] && [ ! -h "$name" ] || set -- "$@" "$name" ;; esac
            done
            [ $# = 0 ] || exec tar -cf - "$@"
            """;

    private static final int MAX_COMPLAINT_BYTES = 2_000;

    FileCopy {
        if (local.isEmpty() || remote.isEmpty()) {
            throw new IllegalArgumentException("a copy needs both a local and a remote path");
        }
    }

    /** Takes a relative remote path as relative to this folder. */
    FileCopy in(@Nullable String workingFolder) {
        return workingFolder == null || remote.startsWith("/")
                ? this
                : new FileCopy(local, workingFolder + "/" + remote);
    }

    /** Finds the commonest mistake before a node is asked for. */
    void checkSource() {
        if (!Files.exists(Path.of(local))) {
            throw new IllegalArgumentException("cannot copy " + FileErrors.describe(new NoSuchFileException(local)));
        }
    }

    void copyIn(RemoteNode node) throws IOException {
        checkSource();
        Path source = Path.of(local);
        String what = "cannot copy " + local + " to the node: ";
        if (Files.isDirectory(source)) {
            RemoteCommand.InputSource archive = input -> TarWriter.pack(source, input, node.progress()::warn);
            run(node, what, archive, OutputStream.nullOutputStream(), FOLDER_IN);
        } else {
            String mode = Integer.toOctalString((int) Files.getAttribute(source, "unix:mode") & 0777);
            RemoteCommand.InputSource contents = input -> {
                try (InputStream file = Files.newInputStream(source)) {
                    file.transferTo(input);
                }
            };
            run(
                    node,
                    what,
                    contents,
                    OutputStream.nullOutputStream(),
                    FILE_IN,
                    source.getFileName().toString(),
                    mode);
        }
    }

    void copyOut(RemoteNode node) {
        Path target = Path.of(local);
        Path file = local.endsWith("/") || Files.isDirectory(target)
                ? target.resolve(remote.substring(remote.lastIndexOf('/') + 1))
                : target;
        var archive = new BytePipe();
        var extracted = new CompletableFuture<@Nullable IOException>();
        RemoteCommand.inBackground(() -> extracted.complete(extract(archive, target, file, node)));
        String what = "cannot copy " + remote + " from the node: ";
        try (archive) {
            run(node, what, null, archive, OUT);
        } finally {
            extracted.join();
        }
        IOException failure = extracted.join();
        if (failure != null) {
            throw new IllegalStateException(what + FileErrors.describe(failure), failure);
        }
    }

    private static @Nullable IOException extract(BytePipe archive, Path folder, Path file, RemoteNode node) {
        try {
            InputStream bytes = archive.reader();
            int kind = bytes.read();
            if (kind == 'd') {
                new TarExtractor(bytes, node.progress()::warn).extractFolder(folder);
            } else if (kind == 'f') {
                new TarExtractor(bytes, node.progress()::warn).extractFile(file);
            }
            bytes.transferTo(OutputStream.nullOutputStream());
            return null;
        } catch (IOException | RuntimeException e) {
            IOException failure = e instanceof IOException io ? io : new IOException(e.getMessage(), e);
            archive.fail(failure);
            return failure;
        }
    }

    private void run(
            RemoteNode node,
            String what,
            RemoteCommand.@Nullable InputSource input,
            OutputStream output,
            String script,
            String... more) {
        String path = remote.startsWith("/") ? remote : "./" + remote;
        List<String> arguments = Stream.concat(Stream.of("/bin/sh", "-c", script, "podpool", path), Stream.of(more))
                .toList();
        var command = new RemoteCommand(node, RemoteCommand.plain(arguments, null, input != null));
        var complaints = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                super.write(bytes, offset, Math.min(length, MAX_COMPLAINT_BYTES - size()));
            }
        };
        CommandOutput end;
        try (var signals = new SignalRelay(command, 0, node.progress())) {
            end = command.run(input, output, complaints);
            if (signals.cancelled()) {
                throw new IllegalStateException("it was interrupted");
            }
        } catch (RuntimeException e) {
            throw new IllegalStateException(what + e.getMessage(), e);
        }
        command.discardOutput();
        if (!Objects.equals(end.exitCode(), 0)) {
            String words = (complaints.toString(UTF_8) + " " + end.reason()).strip();
            throw new IllegalStateException(what + (words.isEmpty() ? "it ended with " + end.exitCode() : words));
        }
    }
}
