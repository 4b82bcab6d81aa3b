package dev.podpool.system.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.testbed.Programs;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Through the start script, which gives short commands a classpath of their own. */
class ModelCommandsIT {
    @ParameterizedTest
    @CsvSource({"model, show, fail_on_swap", "kubelet, render, failSwapOn"})
    void theExampleModelResolves(String command, String subcommand, String expected) {
        String podpool = Programs.home().resolve("podpool").toString();
        String model = Programs.home().resolve("examples/model").toString();

        assertThat(Programs.run(List.of(podpool, command, subcommand, "--model", model, "--node", "cmp01")))
                .contains(expected);
    }
}
