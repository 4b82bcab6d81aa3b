package dev.podpool.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * An error, as RFC 9457 describes it.
 *
 * @param detail The cause.
 * @param id With a 503 to a new request, the id to send it again with.
 */
public record Problem(
        String title,
        int status,
        String detail,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String id) {}
