package dev.podpool.testbed.ci;

import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/** An image of busybox, the real act, and stand-ins for the runners of GitHub and Gitea where the real ones lie. */
public final class RunnerImage {
    public static final String NAME = "localhost/podpool/runners:latest";

    private RunnerImage() {}

    public static void load(Cluster cluster) {
        try (var root = new Scratch();
                InputStream github = resource("github-runner.sh");
                InputStream gitea = resource("gitea-runner.sh");
                InputStream act = Files.newInputStream(Programs.tool("act").resolve("bin/act"))) {
            install(github, root.resolve("home/runner/run.sh"));
            install(gitea, root.resolve("usr/local/bin/gitea-runner"));
            install(act, root.resolve("usr/local/bin/act"));
            cluster.dev("image", NAME, root.resolve("").toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static InputStream resource(String name) {
        return Objects.requireNonNull(RunnerImage.class.getResourceAsStream(name));
    }

    private static void install(InputStream program, Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Files.copy(program, file);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
