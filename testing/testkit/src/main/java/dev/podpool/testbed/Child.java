package dev.podpool.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A process that can be killed, frozen and started again. It does not outlive this JVM's orderly exit. */
public final class Child implements AutoCloseable {
    private final ProcessBuilder builder;
    private volatile Process process;

    /** Starts it at once. Its output is appended to {@code log}. */
    public Child(List<String> command, Map<String, String> environment, Path log) {
        builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        process = launch(builder);
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** Runs the {@code podpool} command, as users do. */
    public static Child podpool(Map<String, String> environment, Path log, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(Programs.home().resolve("podpool").toString()));
        command.addAll(List.of(arguments));
        return new Child(command, environment, log);
    }

    private static Process launch(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void start() {
        process = launch(builder);
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends a signal such as STOP or CONT. */
    public void signal(String name) {
        Programs.run(List.of("bash", "-c", "kill -" + name + " " + pid()));
    }

    public long residentMegabytes() {
        return Long.parseLong(Programs.run(List.of("ps", "-o", "rss=", "-p", String.valueOf(pid())))) / 1024;
    }

    public boolean alive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    @Override
    public void close() {
        kill();
    }
}
