package dev.podpool.launcher.rules;

import java.time.Duration;
import java.util.regex.Pattern;

/**
 * Why a call to a cluster failed, and what that means for trying again.
 *
 * @param code the HTTP status, or 0 without an answer
 * @param retryAfter the least wait that the server asked for
 */
public record CallRefusal(Kind kind, int code, String message, Duration retryAfter) {
    /** A ResourceQuota, an OpenShift ClusterResourceQuota, or OpenShift's limit of projects per user. */
    private static final Pattern FULL = Pattern.compile("exceeded quota|cannot create more than \\d+ project");

    /** What admission says until controllers have furnished a new namespace or quota, or a restart is over. */
    private static final Pattern UNSETTLED = Pattern.compile("serviceaccount \"default\" not found"
            + "|status unknown for quota|unable to find annotation openshift\\.io/sa\\.scc"
            + "|not yet ready to handle request|caches not synchronized");

    public enum Kind {
        /** There is no room now. Waits as long as it takes. */
        QUOTA,
        /** A conflict, throttling, a server error or no answer. Waits up to the launch timeout. */
        BUSY,
        /** Refused by RBAC or admission. Final unless it passes at once, as it does while new rights spread. */
        DENIED,
        /** Can never work. */
        INVALID
    }

    public static CallRefusal ofStatus(int code, String message, Duration retryAfter) {
        Kind kind =
                switch (code) {
                    case 401, 404 -> Kind.DENIED;
                    case 403 -> forbidden(message);
                    case 408, 409, 410, 429 -> Kind.BUSY;
                    default -> code >= 500 ? Kind.BUSY : Kind.INVALID;
                };
        return new CallRefusal(kind, code, message, retryAfter);
    }

    private static Kind forbidden(String message) {
        if (FULL.matcher(message).find()) {
            return Kind.QUOTA;
        }
        return UNSETTLED.matcher(message).find() ? Kind.BUSY : Kind.DENIED;
    }

    public static CallRefusal of(Kind kind, String message) {
        return new CallRefusal(kind, 0, message, Duration.ZERO);
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    /** Whether the call may have taken effect all the same. */
    boolean inDoubt() {
        return is(Kind.BUSY) && (code == 0 || code == 408 || code >= 500);
    }
}
