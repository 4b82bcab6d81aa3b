package dev.podpool.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The real kubelet, seen through {@code /proc}, systemd and its health endpoint.
 *
 * @param restartCommand a line for {@code sh}
 * @param patience how long a restart may take
 */
public record LocalKubelet(String restartCommand, URI health, Duration patience) implements Kubelet {
    /** A kubelet can answer its health check and then stop, as over an address that the host lacks. */
    private static final Duration STEADY = Duration.ofSeconds(3);

    private static final Duration PAUSE = Duration.ofMillis(100);

    private record Running(long pid, List<String> arguments) {}

    @Override
    public Optional<List<String>> arguments() {
        return running().map(Running::arguments).or(SystemdUnit::kubeletArguments);
    }

    @Override
    public boolean hostHasSwap() {
        try {
            // The first line holds the headings.
            return Files.readString(Path.of("/proc/swaps")).strip().lines().count() > 1;
        } catch (IOException noSwapSupport) {
            return false;
        }
    }

    @Override
    public Optional<String> restart() {
        Optional<Running> old = running();
        return runRestartCommand().or(() -> awaitSuccessor(old));
    }

    private Optional<String> awaitSuccessor(Optional<Running> old) {
        Instant deadline = Instant.now().plus(patience);
        Optional<Running> successor = Optional.empty();
        Instant steadyAt = Instant.MAX;
        while (Instant.now().isBefore(steadyAt)) {
            new CompletableFuture<>()
                    .completeOnTimeout(PAUSE, PAUSE.toMillis(), MILLISECONDS)
                    .join();
            Optional<Running> now = running();
            if (successor.isPresent() && !successor.equals(now)) {
                return Optional.of("the kubelet stopped right after it started (its log says why)");
            }
            successor = now.equals(old) ? Optional.empty() : now;
            if (steadyAt.equals(Instant.MAX) && successor.isPresent() && healthy()) {
                steadyAt = Instant.now().plus(STEADY);
            } else if (steadyAt.equals(Instant.MAX) && Instant.now().isAfter(deadline)) {
                return Optional.of(
                        now.isPresent() && now.equals(old)
                                ? "'" + restartCommand + "' left the old kubelet running"
                                : "the kubelet did not come up at %s within %d s (its log says why)"
                                        .formatted(health, patience.toSeconds()));
            }
        }
        return Optional.empty();
    }

    private Optional<String> runRestartCommand() {
        try {
            Process process = new ProcessBuilder("sh", "-c", restartCommand)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            process.getOutputStream().close();
            if (process.onExit()
                    .completeOnTimeout(process, patience.toMillis(), MILLISECONDS)
                    .join()
                    .isAlive()) {
                process.destroyForcibly();
                return Optional.of("'%s' did not end within %d s".formatted(restartCommand, patience.toSeconds()));
            }
            return Optional.of(process.exitValue())
                    .filter(status -> status != 0)
                    .map(status -> "'%s' ended with status %d".formatted(restartCommand, status));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean healthy() {
        try {
            var connection = (HttpURLConnection) health.toURL().openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(5_000);
            connection.setReadTimeout(5_000);
            try {
                return connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            } finally {
                connection.disconnect();
            }
        } catch (IOException down) {
            return false;
        }
    }

    private static Optional<Running> running() {
        return ProcessHandle.allProcesses()
                .flatMap(process -> kubelet(process.pid()).stream())
                .findFirst();
    }

    /** Kubelets in containers, such as those of kind, are not this host's. */
    private static Optional<Running> kubelet(long pid) {
        Path process = Path.of("/proc", Long.toString(pid));
        try {
            List<String> words = List.of(new String(Files.readAllBytes(process.resolve("cmdline")), UTF_8).split("\0"));
            boolean found = !words.isEmpty()
                    && ("/" + words.get(0)).endsWith("/kubelet")
                    && Files.readSymbolicLink(process.resolve("ns/pid"))
                            .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/pid")));
            return found ? Optional.of(new Running(pid, words.subList(1, words.size()))) : Optional.empty();
        } catch (IOException gone) {
            return Optional.empty();
        }
    }
}
