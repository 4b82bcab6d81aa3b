package dev.podpool.request.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.podpool.api.Problem;
import dev.podpool.request.access.JwtCallers;
import io.micronaut.context.annotation.Replaces;
import io.micronaut.core.convert.exceptions.ConversionErrorException;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpMethod;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.server.exceptions.ExceptionHandler;
import io.micronaut.http.server.exceptions.response.ErrorContext;
import io.micronaut.http.server.exceptions.response.ErrorResponseProcessor;
import io.micronaut.http.server.netty.NettyHttpRequest;
import io.micronaut.security.authentication.AuthorizationException;
import io.micronaut.security.authentication.DefaultAuthorizationExceptionHandler;
import io.micronaut.web.router.exceptions.UnsatisfiedBodyRouteException;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns every error, Micronaut's own too, into problem+json that names the cause in the API's terms. */
@Singleton
@Replaces(DefaultAuthorizationExceptionHandler.class)
final class ProblemWriter
        implements ErrorResponseProcessor<Problem>, ExceptionHandler<AuthorizationException, HttpResponse<Problem>> {

    @Override
    public HttpResponse<Problem> handle(HttpRequest request, AuthorizationException refused) {
        String detail = request.getHeaders().contains(HttpHeaders.AUTHORIZATION)
                ? "the token is not valid here"
                        + ((HttpRequest<?>) request)
                                .getAttribute(JwtCallers.REFUSAL)
                                .map(cause -> ": " + cause)
                                .orElse("")
                : "send a token: 'Authorization: Bearer TOKEN'";
        return processResponse(
                ErrorContext.builder(request).errorMessage(detail).build(),
                HttpResponse.unauthorized().header(HttpHeaders.WWW_AUTHENTICATE, "Bearer"));
    }

    @Override
    public MutableHttpResponse<Problem> processResponse(ErrorContext context, MutableHttpResponse<?> response) {
        HttpStatus status = precise(context.getRequest(), response.getStatus());
        response.status(status);
        if ((status == HttpStatus.TOO_MANY_REQUESTS || status == HttpStatus.SERVICE_UNAVAILABLE)
                && !response.getHeaders().contains(HttpHeaders.RETRY_AFTER)) {
            response.header(HttpHeaders.RETRY_AFTER, "1");
        }
        String id =
                context.getRootCause().orElse(null) instanceof ProblemException refusal ? refusal.requestId() : null;
        var problem = new Problem(status.getReason(), status.getCode(), detail(context, status), id);
        return response.body(context.getRequest().getMethod() == HttpMethod.HEAD ? null : problem)
                .contentType(MediaType.APPLICATION_JSON_PROBLEM_TYPE);
    }

    /** Micronaut answers 413 to whatever is too long. */
    private static HttpStatus precise(HttpRequest<?> request, HttpStatus status) {
        Throwable fault = request instanceof NettyHttpRequest<?> netty
                ? netty.getNativeRequest().decoderResult().cause()
                : null;
        if (fault instanceof TooLongHttpHeaderException) {
            return HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;
        }
        return fault instanceof TooLongHttpLineException ? HttpStatus.REQUEST_URI_TOO_LONG : status;
    }

    private static String detail(ErrorContext context, HttpStatus status) {
        Throwable failure = context.getRootCause().orElse(null);
        String micronauts =
                context.getErrors().stream().map(error -> error.getMessage()).collect(Collectors.joining("; "));
        if (failure instanceof UnsatisfiedBodyRouteException) {
            return "the body must be one JSON object";
        }
        return switch (status) {
            case INTERNAL_SERVER_ERROR -> "podpool failed; its log has the cause";
            case UNSUPPORTED_MEDIA_TYPE -> "send the body as JSON, with 'Content-Type: application/json'";
            case REQUEST_ENTITY_TOO_LARGE -> "the body may have at most " + HttpApi.MAX_BODY_BYTES + " bytes";
            case REQUEST_HEADER_FIELDS_TOO_LARGE ->
                "the headers, with the token, may have at most " + HttpApi.MAX_HEADER_BYTES + " bytes";
            case REQUEST_URI_TOO_LONG -> "the URL may have at most " + HttpApi.MAX_URL_BYTES + " bytes";
            case BAD_REQUEST ->
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                        .filter(JsonProcessingException.class::isInstance)
                        .map(cause -> bodyFault((JsonProcessingException) cause))
                        .findFirst()
                        .orElse(
                                failure instanceof ConversionErrorException conversion
                                        ? parameterFault(conversion)
                                        : micronauts);
            default -> micronauts;
        };
    }

    private static String parameterFault(ConversionErrorException fault) {
        return fault.getArgument().getName() + " must be "
                + expected(fault.getArgument().getWrapperType());
    }

    private static String bodyFault(JsonProcessingException fault) {
        if (fault instanceof UnrecognizedPropertyException unknown) {
            return "unknown field %s; the fields are %s"
                    .formatted(
                            unknown.getPropertyName(),
                            unknown.getKnownPropertyIds().stream()
                                    .map(String::valueOf)
                                    .sorted()
                                    .collect(Collectors.joining(", ")));
        }
        if (fault instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
            String path = mismatch.getPath().stream().map(ProblemWriter::step).collect(Collectors.joining("."));
            return (path.isEmpty() ? "the body" : path) + " must be " + expected(mismatch.getTargetType());
        }
        return "the body is not valid JSON: " + fault.getOriginalMessage();
    }

    private static String step(JsonMappingException.Reference step) {
        return Objects.requireNonNullElse(step.getFieldName(), String.valueOf(step.getIndex()));
    }

    private static String expected(Class<?> type) {
        if (Collection.class.isAssignableFrom(type)) {
            return "a list";
        }
        if (Map.class.isAssignableFrom(type) || type.isRecord()) {
            return "one JSON object";
        }
        return switch (type.getSimpleName()) {
            case "Integer" -> "a whole number";
            case "Boolean" -> "true or false";
            case "Instant" -> "a time such as 2027-01-31T12:00:00Z";
            default -> "a string";
        };
    }
}
