package dev.podpool.allocator.lifecycle;

import dev.podpool.events.Node;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import java.util.Locale;

/** Short ways to make a {@link Reply}. */
public final class Replies {
    private Replies() {}

    public static Reply done() {
        return refused(Outcome.DONE, "");
    }

    static Reply done(RequestStatus status) {
        return new Reply(Outcome.DONE, "", status, null, null);
    }

    static Reply done(Node node) {
        return new Reply(Outcome.DONE, "", null, node, null);
    }

    public static Reply refused(Outcome outcome, String message) {
        return new Reply(outcome, message, null, null, null);
    }

    static Reply conflict(String message, RequestStatus status) {
        return new Reply(Outcome.CONFLICT, message, status, null, null);
    }

    static String word(Enum<?> state) {
        return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
