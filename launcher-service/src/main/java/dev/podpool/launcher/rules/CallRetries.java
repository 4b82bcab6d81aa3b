package dev.podpool.launcher.rules;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The refusals that one node's calls have met in a row, and when the next call may go out. */
public final class CallRetries {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);

    /** How long RBAC or admission must keep refusing, as new rights take a moment to spread. */
    private static final Duration DENIAL_GRACE = Duration.ofSeconds(4);

    /** A server that has just restarted denies everything until it has read all roles. */
    private static final Duration GRACE_AFTER_OUTAGE = Duration.ofSeconds(60);

    /** A quota counts a deleted pod for a moment longer, so its first refusal may be out of date. */
    private static final Duration QUOTA_LAG = Duration.ofMillis(500);

    private @Nullable CallRefusal last;
    private Instant lastAt = Instant.EPOCH;
    private Instant since = Instant.EPOCH;
    private Instant graceEnd = Instant.EPOCH;
    private Instant nextTry = Instant.EPOCH;
    private boolean pastGrace;
    private int count;

    @Nullable
    CallRefusal last() {
        return last;
    }

    /** When refusals of the last one's kind began. */
    Instant since() {
        return since;
    }

    /** Whether a quota has refused, and has yet to say so again after its count has caught up. */
    public boolean doubtsQuota() {
        return is(CallRefusal.Kind.QUOTA) && lastAt.isBefore(since.plus(QUOTA_LAG));
    }

    Instant nextTry() {
        return nextTry;
    }

    /** The last refusal, if no further try can help. Time alone makes none final: the cluster has to repeat it. */
    @Nullable
    CallRefusal finalRefusal() {
        return pastGrace && (is(CallRefusal.Kind.DENIED) || is(CallRefusal.Kind.INVALID)) ? last : null;
    }

    /** @param jitter from 0 to 1, so that nodes refused together do not all return together */
    public void refused(CallRefusal cause, Instant now, double jitter) {
        if (!is(cause.kind())) {
            since = now;
            graceEnd = now;
            if (cause.is(CallRefusal.Kind.DENIED)) {
                graceEnd = now.plus(last != null && last.inDoubt() ? GRACE_AFTER_OUTAGE : DENIAL_GRACE);
                count = 0;
            }
        }
        last = cause;
        lastAt = now;
        pastGrace = !now.isBefore(graceEnd);
        long pause = Math.min(FIRST_PAUSE.toMillis() << Math.min(count++, 10), LONGEST_PAUSE.toMillis());
        nextTry = now.plus(cause.retryAfter()).plusMillis((long) (pause * (1 + jitter) / 2));
        if (doubtsQuota()) {
            nextTry = NodePlanner.later(nextTry, since.plus(QUOTA_LAG));
        }
        if (!pastGrace && nextTry.isAfter(graceEnd)) {
            nextTry = graceEnd;
        }
    }

    /** Ends the pause of a node that waits for quota, and returns whether it did. */
    public boolean quotaFreed() {
        if (is(CallRefusal.Kind.QUOTA)) {
            endPause();
        }
        return is(CallRefusal.Kind.QUOTA);
    }

    public void reset() {
        last = null;
        endPause();
    }

    private void endPause() {
        count = 0;
        nextTry = Instant.EPOCH;
    }

    private boolean is(CallRefusal.Kind kind) {
        return last != null && last.is(kind);
    }
}
