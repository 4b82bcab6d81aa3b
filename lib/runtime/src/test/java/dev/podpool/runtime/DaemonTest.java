package dev.podpool.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DaemonTest {
    /** A process whose one service says that it is well, while something in it dies. */
    static final class Dying implements ConfigListener {
        public static void main(String[] how) throws InterruptedException {
            Daemon.run(settings -> {
                if (how[0].equals("thread")) {
                    new Thread(() -> Integer.parseInt("none"), "reader").start();
                } else {
                    new Loop("steps").execute(() -> {
                        throw new StackOverflowError();
                    });
                }
                return new Dying();
            });
        }

        @Override
        public void close() {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"thread", "loop"})
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aProcessEndsWhenSomethingInItDies(String what) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Dying.class.getName(), what)
                .redirectErrorStream(true)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("only a restart can help");
        assertThat(process.waitFor()).isEqualTo(1);
    }

    @Test
    void aTaskThatFailsInAPoolEndsNothing() {
        var fatal = new CompletableFuture<Boolean>();
        var pool = Executors.newSingleThreadExecutor(task -> {
            var thread = new Thread(task);
            thread.setUncaughtExceptionHandler((dead, failure) -> fatal.complete(DeadThreads.isFatal(dead, failure)));
            return thread;
        });
        pool.execute(() -> Integer.parseInt("none"));
        pool.shutdown();

        assertThat(fatal.join()).isFalse();
    }

    @Test
    void onlyAClockThatGoesWellBackIsAStep() {
        var wall = new AtomicLong(1_000_000);
        var steady = new AtomicLong();
        var clock = new ClockSteps(wall::get, steady::get);

        wall.addAndGet(7_200_000);
        assertThat(clock.steppedBack()).isEmpty();
        wall.addAndGet(-1_000);
        assertThat(clock.steppedBack()).isEmpty();
        wall.addAndGet(-89_000);
        steady.addAndGet(1_000_000_000);
        assertThat(clock.steppedBack()).contains(Duration.ofSeconds(90));
        assertThat(clock.steppedBack()).isEmpty();
    }

    @Test
    void aFailureThatItsThreadSurvivesIsNoDeath() {
        DeadThreads.note(Thread.currentThread(), new IllegalStateException("a client hung up"));

        assertThat(DeadThreads.any()).isFalse();
    }
}
