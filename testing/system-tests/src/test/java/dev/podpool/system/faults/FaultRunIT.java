package dev.podpool.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.RequestState;
import dev.podpool.faults.Fault;
import dev.podpool.faults.FaultRun;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The short runs. {@code dev/bench faults standalone-faults} makes the long ones. */
class FaultRunIT {
    @ParameterizedTest
    @EnumSource
    void theGuaranteesHoldThroughEveryKindOfFault(Fault.Target target) throws Exception {
        long seed = Long.getLong("seed", 1);

        FaultRun.Result result = FaultRun.run(
                target, seed, Fault.plan(target, seed, target.faults().size()), 300);

        assertThat(result.violations()).as("seed %d", seed).isEmpty();
        assertThat(result.outcomes().get(RequestState.RELEASED)).isGreaterThan(result.requests() / 2);
    }
}
