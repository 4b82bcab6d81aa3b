package dev.podpool.kubelet;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts settings in force on this host: checks, writes the drop-in, restarts the kubelet, and undoes it if that fails. */
public final class DropInRollout {
    /** @param changed whether the kubelet was restarted with a new drop-in */
    public record RolloutResult(Path dropIn, boolean changed) {}

    private final KubeletSettings wanted;
    private final Kubelet kubelet;
    private final Path folder;
    private final Path dropIn;
    /** The drop-in to go back to, empty for none. It exists only during a change, so one left over shows a crash. */
    private final Path previous;

    private DropInRollout(KubeletSettings wanted, Kubelet kubelet, Path folder) {
        this.wanted = wanted;
        this.kubelet = kubelet;
        this.folder = folder;
        this.dropIn = folder.resolve(KubeletFormats.DROP_IN_NAME);
        this.previous = folder.resolve(".podpool.previous");
    }

    /**
     * @param givenFolder the kubelet's {@code --config-dir}, needed only where its arguments cannot be found
     * @throws IllegalStateException naming the cause; the drop-in is then as it was
     */
    public static RolloutResult apply(KubeletSettings wanted, Kubelet kubelet, Optional<Path> givenFolder)
            throws IOException {
        Optional<Map<String, String>> flags = kubelet.arguments().map(DropInConflicts::flags);
        Path folder = givenFolder
                .or(() -> flags.map(DropInRollout::dropInFolder))
                .orElseThrow(
                        () -> new IllegalStateException(
                                "no kubelet runs here and systemd does not tell its arguments; name its drop-in folder with --config-dir"));
        Files.createDirectories(folder);
        var rollout = new DropInRollout(wanted, kubelet, folder.toRealPath());
        try (var lock = FileChannel.open(folder.resolve(".podpool.lock"), CREATE, WRITE)) {
            lock.lock();
            rollout.check(flags);
            return rollout.change();
        }
    }

    private static Path dropInFolder(Map<String, String> flags) {
        String folder = flags.getOrDefault("config-dir", "");
        if (folder.isEmpty()) {
            throw new IllegalStateException("the kubelet reads no drop-ins: start it with --config-dir (Kubernetes 1.30"
                    + " or newer), or give it the flags of 'podpool kubelet render --format flags'");
        }
        return Path.of(folder);
    }

    private void check(Optional<Map<String, String>> flags) throws IOException {
        List<String> problems = new ArrayList<>();
        if (flags.isPresent()) {
            Path read = dropInFolder(flags.get());
            if (!Files.exists(read) || !Files.isSameFile(read, folder)) {
                problems.add("the kubelet reads drop-ins from " + read + ", not from " + folder);
            }
            problems.addAll(DropInConflicts.byFlags(wanted, flags.get()));
        }
        problems.addAll(DropInConflicts.byLaterDropIns(wanted, dropIn, folder));
        if (wanted.failSwapOn() && kubelet.hostHasSwap()) {
            problems.add(
                    "this host has swap, so with failSwapOn: true the kubelet would not start; " + wanted.swapCure());
        }
        if (!problems.isEmpty()) {
            throw new IllegalStateException(String.join("\n", problems));
        }
    }

    private RolloutResult change() throws IOException {
        String text = KubeletFormats.yaml(KubeletFormats.dropIn(wanted));
        if (!Files.exists(previous)) {
            String current = Files.exists(dropIn) ? Files.readString(dropIn) : "";
            if (current.equals(text)) {
                return new RolloutResult(dropIn, false);
            }
            write(previous, current);
        }
        write(dropIn, text);
        try {
            kubelet.restart().ifPresent(failure -> {
                throw new IllegalStateException(failure);
            });
            // Its arguments may have been unknown until now, or have changed with the restart.
            check(kubelet.arguments().map(DropInConflicts::flags));
        } catch (IllegalStateException e) {
            throw new IllegalStateException(e.getMessage() + "\n" + rollBack(), e);
        }
        Files.delete(previous);
        return new RolloutResult(dropIn, true);
    }

    private String rollBack() throws IOException {
        String text = Files.readString(previous);
        if (text.isEmpty()) {
            Files.delete(dropIn);
        } else {
            write(dropIn, text);
        }
        Optional<String> failure = kubelet.restart();
        Files.delete(previous);
        return "rolled back " + dropIn
                + failure.map(why -> ", but even so " + why).orElse(", and the kubelet is up again");
    }

    /** The kubelet reads only names that end in .conf, so it never sees half a file. */
    private void write(Path file, String text) throws IOException {
        Path partial =
                Files.writeString(folder.resolve(".podpool.partial"), text, CREATE, WRITE, TRUNCATE_EXISTING, SYNC);
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
