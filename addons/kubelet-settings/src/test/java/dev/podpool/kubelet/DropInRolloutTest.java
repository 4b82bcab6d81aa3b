package dev.podpool.kubelet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.kubelet.reclass.ModelFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that the real kubelet of KubeletSettingsIT cannot be made to show. */
class DropInRolloutTest {
    private final ModelFolder model;
    private final Path folder;
    private final Path dropIn;
    private final ScriptedKubelet kubelet = new ScriptedKubelet();

    DropInRolloutTest(@TempDir Path top) {
        model = new ModelFolder(top);
        folder = top.resolve("conf.d");
        dropIn = folder.resolve("90-podpool.conf");
        kubelet.arguments = List.of("--config-dir", folder.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --config=/etc/k.yaml                   | the kubelet reads no drop-ins
            --config-dir=DIR --fail-swap-on        | flag --fail-swap-on=true would override failSwapOn: false
            --fail_swap_on=True --config-dir DIR   | flag --fail-swap-on=True would override
            --config-dir=/elsewhere                | reads drop-ins from /elsewhere
            """)
    void aDropInThatWouldHaveNoEffectIsRefused(String arguments, String cause) {
        kubelet.arguments = List.of(arguments.replace("DIR", folder.toString()).split(" "));

        assertThatThrownBy(() -> apply(false)).hasMessageContaining(cause);
        assertThat(dropIn).doesNotExist();
        assertThat(kubelet.restarts).isZero();
    }

    @Test
    void aFlagThatAgreesIsNoObstacle() throws IOException {
        kubelet.arguments = List.of("--config-dir=" + folder, "--fail-swap-on=False");

        assertThat(apply(false).changed()).isTrue();
    }

    @Test
    void onlyALaterDropInCanOverride() throws IOException {
        model.with("conf.d/10-early.conf", "failSwapOn: true");
        assertThat(apply(false).changed()).isTrue();

        model.with("conf.d/99-late.conf", "failSwapOn: true");
        assertThatThrownBy(() -> apply(false))
                .hasMessageContaining("99-late.conf comes later and would override failSwapOn");
    }

    @Test
    void aFirstDropInThatFailsIsRemovedAndTheLastRestartIsReported() {
        kubelet.outcomes.add(() -> Optional.of("it broke"));
        kubelet.outcomes.add(() -> Optional.of("it is still down"));

        assertThatThrownBy(() -> apply(false))
                .hasMessageContainingAll("it broke", "rolled back", "but even so it is still down");
        assertThat(dropIn).doesNotExist();
    }

    @Test
    void aFlagThatShowsOnlyAfterTheRestartRollsBack() {
        kubelet.arguments = null;
        kubelet.outcomes.add(() -> {
            kubelet.arguments = List.of("--config-dir=" + folder, "--fail-swap-on=true");
            return Optional.empty();
        });

        assertThatThrownBy(() -> apply(false)).hasMessageContainingAll("would override", "rolled back");
        assertThat(dropIn).doesNotExist();
    }

    @Test
    void aChangeThatWasCutShortIsFinishedAndCanStillBeRolledBack() throws IOException {
        apply(true);
        kubelet.outcomes.add(() -> {
            throw new AssertionError("killed");
        });
        assertThatThrownBy(() -> apply(false)).hasMessage("killed");

        kubelet.outcomes.add(() -> Optional.of("it broke"));
        assertThatThrownBy(() -> apply(false)).hasMessageContaining("the kubelet is up again");
        assertThat(dropIn).content().contains("failSwapOn: true");
    }

    @Test
    void systemdTellsTheArgumentsOfAKubeletThatIsDown() throws IOException {
        Path defaults = Files.writeString(
                model.folder().resolve("default"), "# EXTRA=--v=9\nEXTRA=\"\\\n--fail-swap-on=True \\\n--v=2\"\n");

        assertThat(SystemdUnit.arguments("""
                ExecStart={ path=/usr/bin/kubelet ; argv[]=/usr/bin/kubelet $CONFIG ${EXTRA} $UNSET ; ignore_errors=no ; pid=0 }
                Environment="CONFIG=--config=/k.yaml --config-dir=/k.d" EXTRA=--v=1
                EnvironmentFiles=%s (ignore_errors=yes)
                EnvironmentFiles=%s.absent (ignore_errors=yes)
                """.formatted(defaults, defaults)))
                .contains(List.of("--config=/k.yaml", "--config-dir=/k.d", "--fail-swap-on=True", "--v=2"));
        assertThat(SystemdUnit.arguments("ExecStart={ path=/opt/start.sh ; argv[]=/opt/start.sh ; ignore_errors=no }"))
                .isEmpty();
    }

    private DropInRollout.RolloutResult apply(boolean failOnSwap) throws IOException {
        var node = model.layered("kubernetes: {pool: {kubelet: {fail_on_swap: " + failOnSwap + "}}}");
        return DropInRollout.apply(KubeletSettings.of(node).orElseThrow(), kubelet, Optional.of(folder));
    }

    private static final class ScriptedKubelet implements Kubelet {
        final Deque<Supplier<Optional<String>>> outcomes = new ArrayDeque<>();
        List<String> arguments;
        int restarts;

        @Override
        public Optional<List<String>> arguments() {
            return Optional.ofNullable(arguments);
        }

        @Override
        public boolean hostHasSwap() {
            return false;
        }

        @Override
        public Optional<String> restart() {
            restarts++;
            return outcomes.isEmpty() ? Optional.empty() : outcomes.remove().get();
        }
    }
}
