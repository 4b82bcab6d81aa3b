package dev.podpool.request.http;

import dev.podpool.api.Problem;
import dev.podpool.request.limits.LimitExceededException;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.server.exceptions.ExceptionHandler;
import io.micronaut.http.server.exceptions.response.ErrorContext;
import jakarta.inject.Singleton;

/** Answers a call past a limit with 429, and says when to come back. */
@Singleton
final class LimitHandler implements ExceptionHandler<LimitExceededException, HttpResponse<Problem>> {
    private final ProblemWriter problems;

    LimitHandler(ProblemWriter problems) {
        this.problems = problems;
    }

    @Override
    public HttpResponse<Problem> handle(HttpRequest request, LimitExceededException excess) {
        return problems.processResponse(
                ErrorContext.builder(request).errorMessage(excess.getMessage()).build(),
                HttpResponse.status(HttpStatus.TOO_MANY_REQUESTS)
                        .header(HttpHeaders.RETRY_AFTER, String.valueOf(excess.retryAfterSeconds())));
    }
}
