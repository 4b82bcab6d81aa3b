package dev.podpool.runners.ci;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.client.InputLimits;
import java.util.regex.Pattern;

/**
 * A CI server's answer.
 *
 * @param status 0 if there was none
 * @param json a missing node unless the body is JSON
 * @param remark what the server said, or why it said nothing
 */
public record CiAnswer(CiCall call, int status, JsonNode json, String remark) {
    /** Some servers quote the token that they refuse. */
    private static final Pattern LIKE_A_SECRET = Pattern.compile("(?=[\\w+=]*\\d)[\\w+=]{32,}");

    /** Makes another program's text safe for a log and a request's metadata. */
    public static String quotable(String text) {
        String line =
                InputLimits.cut(text, 4096).replaceAll("[\\p{C}\\p{Z}]+", " ").strip();
        return InputLimits.cut(LIKE_A_SECRET.matcher(line).replaceAll("..."), 300);
    }

    public boolean succeeded() {
        return status / 100 == 2;
    }

    /** Returns the body of a successful answer, and throws for any other. */
    public JsonNode body() {
        if (!succeeded()) {
            String said = remark.isBlank() ? "" : ": " + quotable(remark);
            throw new CiException(status, call + (status == 0 ? " failed" : " answered " + status) + said);
        }
        return json;
    }

    /** A part of the body that must be there. An empty answer or a proxy's page must not read as "no jobs". */
    public JsonNode require(String pointer) {
        JsonNode part = body().at(pointer);
        if (part.isMissingNode()
                || part.isNull()
                || (part.isTextual() && part.asText().isEmpty())) {
            throw new CiException(status, call + " answered " + status + " without " + pointer.substring(1));
        }
        return part;
    }
}
