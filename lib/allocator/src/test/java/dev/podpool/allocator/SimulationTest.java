package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.provider;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.events.Config;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=20000} runs more days, and {@code -Dseed=N -Dseeds=1} replays one. */
class SimulationTest {
    private static final int STEPS = 500;

    @Test
    void theGuaranteesHoldOnEveryBadDay() {
        simulate(UnaryOperator.identity());
    }

    @Test
    void aPlantedOverAllocationIsCaught() {
        assertThatThrownBy(() -> simulate(config -> {
                    config.getProviders()
                            .forEach(provider -> provider.getLimits().computeIfPresent("pods", (pods, max) -> max + 1));
                    return config;
                }))
                .hasMessageStartingWith("seed ")
                .cause()
                .hasMessageContaining("a limit is exceeded: pods");
    }

    private static void simulate(UnaryOperator<Config> asEnforced) {
        long first = Long.getLong("seed", 1);
        for (long seed = first; seed < first + Long.getLong("seeds", 200); seed++) {
            try {
                new Simulation(seed, asEnforced).run(STEPS);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + " failed", e);
            }
        }
    }
}
