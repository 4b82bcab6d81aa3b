package dev.podpool.allocator.lifecycle;

import dev.podpool.events.Node;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Short ways to make a {@link Reply}. */
public final class Replies {
    private Replies() {}

    public static Reply done() {
        return refused(Outcome.DONE, "");
    }

    static Reply done(RequestStatus status) {
        return new Reply(Outcome.DONE, "", status, null, null, List.of());
    }

    static Reply done(Node node) {
        return new Reply(Outcome.DONE, "", null, node, null, List.of());
    }

    public static Reply refused(Outcome outcome, String message) {
        return new Reply(outcome, message, null, null, null, List.of());
    }

    static Reply conflict(String message, RequestStatus status) {
        return new Reply(Outcome.CONFLICT, message, status, null, null, List.of());
    }

    /** The refusal of an order whose sender saw another state than the present one. */
    static Optional<Reply> ifMovedOn(String subject, Enum<?> state, @Nullable String seenState) {
        String now = word(state).replace(' ', '-');
        return Optional.ofNullable(seenState)
                .filter(seen -> !seen.equals(now))
                .map(seen -> refused(Outcome.CONFLICT, subject + " is now " + now + ", and no longer " + seen));
    }

    static String word(Enum<?> state) {
        return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
