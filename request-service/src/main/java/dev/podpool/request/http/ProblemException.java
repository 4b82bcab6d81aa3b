package dev.podpool.request.http;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.exceptions.HttpStatusException;
import org.jspecify.annotations.Nullable;

/** An error answer whose message is meant for the caller. */
final class ProblemException extends HttpStatusException {
    private static final long serialVersionUID = 1;

    private final @Nullable String requestId;

    ProblemException(HttpStatus status, String detail) {
        this(status, detail, null);
    }

    private ProblemException(HttpStatus status, String detail, @Nullable String requestId) {
        super(status, detail);
        this.requestId = requestId;
    }

    static ProblemException invalid(String detail) {
        return new ProblemException(HttpStatus.BAD_REQUEST, detail);
    }

    /** Also the answer about another tenant's request or node. */
    static ProblemException unknown(String what, String id) {
        return new ProblemException(HttpStatus.NOT_FOUND, "there is no " + what + " " + id);
    }

    static ProblemException unavailable(@Nullable String requestId) {
        String advice = requestId == null
                ? "try again"
                : "request " + requestId + " may yet be accepted, so send it again with that id";
        return new ProblemException(
                HttpStatus.SERVICE_UNAVAILABLE, "Kafka or the allocator did not answer in time; " + advice, requestId);
    }

    @Nullable
    String requestId() {
        return requestId;
    }
}
