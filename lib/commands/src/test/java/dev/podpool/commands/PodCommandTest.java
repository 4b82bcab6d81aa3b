package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the pod's script in this machine's shells. The system tests run it in busybox, behind a kubelet. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the script reads /proc, as it can in any pod")
@Timeout(120)
class PodCommandTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final String id = "test-" + UUID.randomUUID();
    private final Path spool = Path.of("/var/tmp/.podpool-" + id);
    private final Collected output = new Collected();
    private PodCommand command = new PodCommand(new LocalShell(List.of("sh"), () -> Long.MAX_VALUE), id);

    @TempDir
    Path scratch;

    private static final class Collected implements OutputSink {
        final ByteArrayOutputStream out = new ByteArrayOutputStream();
        final ByteArrayOutputStream err = new ByteArrayOutputStream();

        @Override
        public void output(Channel channel, ByteBuffer bytes) {
            (channel == Channel.STDOUT ? out : err)
                    .write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }

        OutputOffsets offsets() {
            return new OutputOffsets(out.size(), err.size());
        }
    }

    @AfterEach
    void removeItsFolder() throws Exception {
        if (Files.exists(spool)) {
            command.discard();
            new ProcessBuilder("rm", "-rf", spool.toString()).start().waitFor();
        }
    }

    private Invocation script(String text) {
        return Invocation.of(List.of("sh", "-c", text)).withFolder(scratch.toString());
    }

    private CommandEnd run(Invocation invocation) throws InterruptedException {
        return command.follow(invocation, OutputOffsets.START, output, PATIENCE);
    }

    private byte[] randomFile(String name, int size) throws IOException {
        byte[] data = new byte[size];
        new Random(size).nextBytes(data);
        Files.write(scratch.resolve(name), data);
        return data;
    }

    @ParameterizedTest
    @ValueSource(strings = {"sh", "bash --posix"})
    void textReachesTheCommandAsItIs(String shell) throws Exception {
        command = new PodCommand(new LocalShell(List.of(shell.split(" ")), () -> Long.MAX_VALUE), id);
        String text = "Prüfung 'a' \"b\" $(c) `d` \\n %s\n\n";

        CommandEnd end = run(Invocation.of(List.of("sh", "-c", "printf %s \"$0$at\"; cat >&2; exit 3", text))
                .withEnvironment(Map.of("at", text))
                .withInput(text));

        assertThat(end).isEqualTo(CommandEnd.exited(3, ""));
        assertThat(output.out.toString(UTF_8)).isEqualTo(text + text);
        assertThat(output.err.toString(UTF_8)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, false"})
    void everyByteArrivesOnceThroughBreaks(long seed, boolean confirming) throws Exception {
        byte[] out = randomFile("out", 40 << 20);
        byte[] err = randomFile("err", 3 << 20);
        var random = new Random(seed);
        command = new PodCommand(
                new LocalShell(
                        List.of("sh"), () -> random.nextInt(4) == 0 ? random.nextInt(30) : random.nextInt(9 << 20)),
                id);
        Invocation invocation = script("echo >>runs; cat err >&2 & cat out; wait; exit 7");

        Optional<CommandEnd> end = confirming ? Optional.of(run(invocation)) : Optional.empty();
        while (end.isEmpty()) {
            end = command.followKeeping(invocation, output.offsets(), output, PATIENCE);
        }

        assertThat(end).contains(CommandEnd.exited(7, ""));
        assertThat(ByteBuffer.wrap(output.out.toByteArray()).mismatch(ByteBuffer.wrap(out)))
                .isEqualTo(-1);
        assertThat(ByteBuffer.wrap(output.err.toByteArray()).mismatch(ByteBuffer.wrap(err)))
                .isEqualTo(-1);
        assertThat(scratch.resolve("runs")).hasSize(1);
        command = new PodCommand(new LocalShell(List.of("sh"), () -> Long.MAX_VALUE), id);
    }

    @Test
    void unreadOutputPausesTheCommandAndFillsNoDisk() throws Exception {
        assertThat(command.followKeeping(script("yes"), OutputOffsets.START, output, PATIENCE))
                .isEmpty();

        assertThat(Stream.of(spool.toFile().listFiles()).mapToLong(File::length).sum())
                .isBetween(16L << 20, 21L << 20);
    }

    @Test
    void aBackgroundProcessNeitherDelaysTheEndNorDiesOfIt() throws Exception {
        CommandEnd end = run(script("mkfifo go; (read x <go; seq 100000; : >alive) & seq 50000"));

        assertThat(end.exitCode()).isZero();
        assertThat(output.out.toString(UTF_8).lines()).hasSize(50000).endsWith("50000");
        command.discard();
        Files.writeString(scratch.resolve("go"), "\n");
        await().atMost(PATIENCE).until(() -> Files.exists(scratch.resolve("alive")));
    }

    @Test
    void inputThatIsSentTwiceArrivesOnce() throws Exception {
        command.start(new Invocation(List.of("cat"), Map.of(), null, null, true, null, Duration.ZERO));

        assertThat(write(0, "one", false).received()).isEqualTo(3);
        assertThat(write(0, "one", false).received()).isEqualTo(3);
        assertThat(write(9, "gap", true).received()).isEqualTo(3);
        assertThat(write(3, "two", true).closed()).isTrue();
        assertThat(command.await()).isEqualTo(new CommandEnd(0, true, "", "onetwo"));
    }

    private InputReceipt write(long offset, String text, boolean last) throws InterruptedException {
        return command.write(offset, new ByteArrayInputStream(text.getBytes(UTF_8)), text.length(), last);
    }

    @ParameterizedTest
    @CsvSource({"no-such-program, 127, not found", "/etc/passwd, 126, Permission denied"})
    void aProgramThatCannotRunHasItsOwnCode(String program, int code, String message) throws Exception {
        assertThat(run(Invocation.of(List.of(program))).exitCode()).isEqualTo(code);
        assertThat(output.err.toString(UTF_8)).contains(program, message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "TERM"})
    void aSignalRunsTheTrapsOfChildrenToo(String signal) throws Exception {
        Files.writeString(
                scratch.resolve("child"), "trap 'echo child; exit' INT TERM; : >up; while :; do sleep 1; done");
        command.start(script("trap 'echo parent; exit 5' INT TERM; sh child 2>/dev/null"));
        await().atMost(PATIENCE).until(() -> Files.exists(scratch.resolve("up")));

        command.stop(StopSignal.valueOf(signal), null);

        assertThat(command.await()).isEqualTo(new CommandEnd(5, true, "", "child\nparent\n"));
    }

    @Test
    void aCommandThatIgnoresItsTimeoutIsKilled() throws Exception {
        var second = Duration.ofSeconds(1);
        var stubborn = List.of("sh", "-c", "trap '' TERM; sleep 600");

        assertThat(run(new Invocation(stubborn, Map.of(), null, null, false, second, second)))
                .isEqualTo(CommandEnd.timedOut());
    }

    @Test
    void aCommandThatKillsItsOwnGroupStillHasAResult() throws Exception {
        assertThat(run(script("echo bye; kill -9 0"))).isEqualTo(CommandEnd.exited(137, ""));
        assertThat(output.out.toString(UTF_8)).isEqualTo("bye\n");
    }

    @Test
    void withoutItsSupervisorTheResultIsNotKnown() throws Exception {
        assertThat(run(script("kill -9 $PPID")).known()).isFalse();
    }

    @Test
    void whatCannotBeFollowedIsSaid() throws Exception {
        assertThat(command.exists()).isFalse();
        assertThat(command.await().reason()).contains("has no command");
        run(script("echo hi"));
        assertThatThrownBy(() -> command.follow(null, new OutputOffsets(9999, 0), output, PATIENCE))
                .hasMessageContaining("past the end");
    }
}
