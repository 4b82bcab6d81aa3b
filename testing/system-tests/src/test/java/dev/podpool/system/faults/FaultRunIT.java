package dev.podpool.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.RequestState;
import dev.podpool.faults.Fault;
import dev.podpool.faults.FaultRun;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The short run. {@code dev/bench faults} is the long one. */
class FaultRunIT {
    @Test
    void theGuaranteesHoldThroughEveryKindOfFault() throws IOException {
        long seed = Long.getLong("seed", 1);
        FaultRun.Result result = FaultRun.run(seed, Fault.plan(seed, Fault.values().length), 300);

        assertThat(result.violations()).as("seed %d", seed).isEmpty();
        assertThat(result.outcomes().get(RequestState.RELEASED)).isGreaterThan(result.requests() / 2);
    }
}
