package dev.podpool.launcher.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.launcher.rules.NodePlanner;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LauncherTest {
    @Test
    void anErrorOnTheLoopFailsHealthButAFailedStepDoesNot() {
        try (var launcher =
                new Launcher(new NodePlanner(Duration.ZERO), null, 1, Map.of(), null, new SimpleMeterRegistry())) {
            launcher.post(() -> {
                throw new IllegalStateException("one step failed");
            });
            CompletableFuture.runAsync(() -> {}, launcher::post).join();
            assertThat(launcher.alive()).isTrue();

            launcher.post(() -> {
                throw new StackOverflowError();
            });
            CompletableFuture.runAsync(() -> {}, launcher::post).join();
            assertThat(launcher.alive()).isFalse();
        }
    }
}
