package dev.podpool.allocator;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.events.ConfigChanged;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.StoredRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=20000} runs more days, and {@code -Dseed=N -Dseeds=1} replays one. */
class SimulationTest {
    private static final int STEPS = 500;

    @Test
    void theGuaranteesHoldOnEveryBadDay() {
        simulate(record -> {}, record -> {});
    }

    @Test
    void aPlantedOverAllocationIsCaught() {
        assertCaught(
                "a limit is exceeded: pods",
                on(ConfigChanged.class, change -> change.getConfig()
                        .getProviders()
                        .forEach(provider -> provider.getLimits().computeIfPresent("pods", (pods, max) -> max + 1))),
                record -> {});
    }

    @Test
    void aPlantedDisregardOfPriorityIsCaught() {
        assertCaught("out of order", on(NodesRequested.class, request -> request.setPriority(200)), record -> {});
    }

    @Test
    void aPlantedFavouriteTenantIsCaught() {
        assertCaught(
                "unfair",
                on(
                        ConfigChanged.class,
                        change -> change.getConfig().getTenants().forEach(tenant -> tenant.setWeight(1000.0))),
                record -> {});
    }

    @Test
    void aPlantedLossOfBackOffAtARestartIsCaught() {
        assertCaught("a restart changed", record -> {}, on(PoolMemory.class, pool -> pool.setStreaks(Map.of())));
    }

    @Test
    void aPlantedLossOfKeptRoomAtARestartIsCaught() {
        assertCaught(
                "a restart changed", record -> {}, on(StoredRequest.class, request -> request.setKeeps(List.of())));
    }

    private static <T> Consumer<SpecificRecord> on(Class<T> type, Consumer<T> fault) {
        return record ->
                Optional.of(record).filter(type::isInstance).map(type::cast).ifPresent(fault);
    }

    private static void assertCaught(
            String finding, Consumer<SpecificRecord> onEvent, Consumer<SpecificRecord> onRestore) {
        assertThatThrownBy(() -> simulate(onEvent, onRestore))
                .hasMessageStartingWith("seed ")
                .cause()
                .hasMessageContaining(finding);
    }

    private static void simulate(Consumer<SpecificRecord> onEvent, Consumer<SpecificRecord> onRestore) {
        long first = Long.getLong("seed", 1);
        for (long seed = first; seed < first + Long.getLong("seeds", 200); seed++) {
            try {
                new Simulation(seed, onEvent, onRestore).run(STEPS);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + " failed", e);
            }
        }
    }
}
