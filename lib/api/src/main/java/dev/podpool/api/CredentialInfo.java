package dev.podpool.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a job needs to reach its node.
 *
 * @param server The API server's URL.
 * @param certificateAuthority Base64 of the CA's PEM, as a kubeconfig has it. Null for the system's trust store.
 * @param expiresAt The expiry that the cluster granted, if it is known.
 */
public record CredentialInfo(
        String server,
        @Nullable String certificateAuthority,
        boolean skipTls,
        String token,
        @Nullable Instant expiresAt) {

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "Credential for " + server;
    }
}
