package dev.podpool.request.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocatorCallsTest {
    @ParameterizedTest
    @CsvSource({"INVALID, 400", "UNKNOWN, 404", "CONFLICT, 409", "BUSY, 429"})
    void theAllocatorsRefusalKeepsItsWords(Outcome outcome, int status) {
        Reply reply = Reply.newBuilder().setOutcome(outcome).setMessage("why").build();

        assertThatThrownBy(() -> AllocatorCalls.done(reply))
                .hasMessage("why")
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.getStatus().getCode()).isEqualTo(status));
    }
}
