package dev.podpool.system.faults;

import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.podpool.faults.LogCuts;
import org.junit.jupiter.api.Test;

/** {@code dev/bench log-cuts} cuts every log in turn. Here one cut takes a transaction's marker, and one takes state. */
class LogCutsIT {
    @Test
    void aStandaloneRecoversFromALogThatLostItsEnd() {
        try (var cuts = new LogCuts()) {
            assertThatNoException().isThrownBy(() -> cuts.cut("podpool.request-status-0", 40, false));
            assertThatNoException().isThrownBy(() -> cuts.cut("podpool.allocator-records-changelog-0", 3000, true));
        }
    }
}
