package dev.podpool.request.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.request.access.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TenantLimitsTest {
    private final TenantLimits limits = new TenantLimits(1, () -> 0);
    private final List<String> started = new ArrayList<>();

    private CompletableFuture<String> ask(String tenant, String name) {
        var answer = new CompletableFuture<String>();
        var unused = limits.inTurn(
                Caller.ofTenant(tenant),
                TurnKind.QUESTION,
                () -> {
                    started.add(name);
                    return answer;
                },
                Runnable::run);
        return answer;
    }

    @Test
    void aBurstWaitsBehindItselfAndNobodyElse() {
        List<CompletableFuture<String>> answers =
                List.of(ask("blue", "b1"), ask("blue", "b2"), ask("blue", "b3"), ask("blue", "b4"), ask("red", "r1"));
        assertThat(started).containsExactly("b1", "b2", "r1");

        answers.get(0).completeExceptionally(new IllegalStateException("no answer"));
        assertThat(started).containsExactly("b1", "b2", "r1", "b3");
    }

    @Test
    void allTenantsTogetherLeaveRoomForAdmins() {
        for (int tenant = 0; tenant < 6; tenant++) {
            var unused = limits.occupy(Caller.ofTenant("t" + tenant), CallSlot.STREAM, 16);
        }

        assertThatThrownBy(() -> limits.occupy(Caller.ofTenant("late"), CallSlot.STREAM, 1))
                .hasMessage("too many streams are open (0 of yours, 96 in all)");
        limits.occupy(Caller.ADMIN, CallSlot.STREAM, 1).run();
    }

    @Test
    void aDebtOutlastsAnyNumberOfOtherTenants() {
        limits.chargeAfterwards(Caller.ofTenant("blue"), TenantRate.CORE_SECONDS, 11);
        for (int tenant = 0; tenant < 2_000; tenant++) {
            limits.take(Caller.ofTenant("t" + tenant), TenantRate.CALLS, 0);
        }

        assertThat(limits.debt(Caller.ofTenant("blue"), TenantRate.CORE_SECONDS).toSeconds())
                .isBetween(9L, 10L);
    }
}
