package dev.podpool.request.limits;

import java.time.Duration;

/** A caller is past one of its limits. The message is meant for it. */
public final class LimitExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration retryAfter;

    /** It has no stack trace, because a flood makes thousands a second. */
    LimitExceededException(String message, Duration retryAfter) {
        super(message, null, false, false);
        this.retryAfter = retryAfter;
    }

    public long retryAfterSeconds() {
        return Math.max(1, retryAfter.plusMillis(999).toSeconds());
    }
}
