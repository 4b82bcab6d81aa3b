package dev.podpool.kubernetes;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;

/**
 * What one check found.
 *
 * @param subject what it is about, as in {@code pool ci/main}
 * @param cure what to do about it; empty if all is well
 */
public record Finding(Level level, String subject, String message, String cure) {
    public enum Level {
        OK,
        /** The check could not be made, which says nothing against the pool. */
        UNCHECKED,
        /** Some requests may wait or fail. */
        WARNING,
        /** Requests will fail, or the config is not having its effect. */
        PROBLEM
    }

    public static Finding ok(String subject, String message) {
        return new Finding(Level.OK, subject, message, "");
    }

    public static Finding warning(String subject, String message, String cure) {
        return new Finding(Level.WARNING, subject, message, cure);
    }

    public static Finding problem(String subject, String message, String cure) {
        return new Finding(Level.PROBLEM, subject, message, cure);
    }

    /**
     * A check whose call failed.
     *
     * @param right what the call takes, as in "list nodes"
     */
    public static Finding unchecked(String subject, String check, String right, KubernetesClientException failure) {
        boolean forbidden = failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN;
        return new Finding(
                Level.UNCHECKED,
                subject,
                "cannot check " + check + ": "
                        + (forbidden ? "the account may not " + right : Clusters.reason(failure)),
                forbidden ? "run podpool doctor with an account that may" : "run podpool doctor again");
    }
}
