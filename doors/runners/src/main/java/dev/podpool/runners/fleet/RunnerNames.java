package dev.podpool.runners.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.runners.ci.CiConnection;
import java.util.Optional;
import java.util.UUID;

/**
 * A runner is named {@code podpool-INSTALLATION-CONNECTION-RANDOM}, and its request's id is {@code runners:} and that
 * name. So a new leader can match requests, connections and registrations with no record of its own.
 */
public record RunnerNames(String prefix) {
    public static final String DOOR = "runners";

    /** A connection stays the same one for as long as its server, scope and tenant do. */
    public static RunnerNames of(String installation, CiConnection connection) {
        String identity = String.join(" ", connection.url(), connection.scope(), connection.tenant());
        String digest =
                UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString().substring(0, 8);
        return new RunnerNames("podpool-" + installation + "-" + digest + "-");
    }

    String next() {
        return prefix + UUID.randomUUID().toString().substring(24);
    }

    static String requestId(String runner) {
        return DOOR + ":" + runner;
    }

    /** The runner that a request is for, if it is one of this connection's. */
    public Optional<String> runnerOf(String requestId) {
        return requestId.startsWith(requestId(prefix))
                ? Optional.of(requestId.substring(DOOR.length() + 1))
                : Optional.empty();
    }
}
