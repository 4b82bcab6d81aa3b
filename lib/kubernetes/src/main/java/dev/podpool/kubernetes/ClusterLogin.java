package dev.podpool.kubernetes;

import dev.podpool.kubernetes.Contexts.Unusable;
import java.time.Instant;
import java.util.Optional;

/**
 * What a user shows to an API server.
 *
 * @param certificate a client certificate, its chain and its key, in PEM form
 */
record ClusterLogin(Optional<String> token, Optional<String> certificate, Instant expiry) {
    static final ClusterLogin NONE = new ClusterLogin(Optional.empty(), Optional.empty(), Instant.MAX);

    ClusterLogin {
        token = token.map(String::strip);
        if (token.filter(text -> !text.matches("[ -~]+")).isPresent()) {
            throw new Unusable("the context's token is empty, or has a character that no token can have");
        }
    }

    /** The token and the key are left out. */
    @Override
    public String toString() {
        return "a login until " + expiry;
    }
}
