package dev.podpool.request.http;

import dev.podpool.api.Problem;
import io.micronaut.http.MediaType;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;

/** Adds the error answer to the OpenAPI description of each of a controller's calls. */
@ApiResponse(
        responseCode = "4XX",
        description = "Refused, for the cause in detail. A 503 has the same form, and the call is safe to repeat.",
        content =
                @Content(
                        mediaType = MediaType.APPLICATION_JSON_PROBLEM,
                        schema = @Schema(implementation = Problem.class)))
@interface MayRefuse {}
