package dev.podpool.commands;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.OptionalInt;

/** The Kubernetes Status that ends an exec, or refuses one. */
record ExecStatus(OptionalInt exitCode, String message) {
    static final ObjectMapper JSON = new ObjectMapper();

    static ExecStatus parse(String text) {
        JsonNode status;
        try {
            status = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            // A proxy, or a kubelet, answers in plain text.
            return new ExecStatus(OptionalInt.empty(), text.strip());
        }
        OptionalInt code = status.path("status").asText().equals("Success") ? OptionalInt.of(0) : OptionalInt.empty();
        for (JsonNode cause : status.at("/details/causes")) {
            if (cause.path("reason").asText().equals("ExitCode")) {
                code = OptionalInt.of(cause.path("message").asInt());
            }
        }
        return new ExecStatus(code, status.path("message").asText());
    }

    static IOException refusal(int httpStatus, String body) {
        String message =
                "the API server answered " + httpStatus + ": " + parse(body).message();
        return httpStatus >= 500 || httpStatus == 429
                ? new IOException(message)
                : new ExecChannel.Denied(httpStatus, message);
    }

    /** Whether the container runtime could not find the program that it was to start. */
    boolean programMissing() {
        return exitCode.isEmpty()
                && message.matches("(?is).*(exec: .*(no such file|not found)|cannot find the file).*");
    }
}
