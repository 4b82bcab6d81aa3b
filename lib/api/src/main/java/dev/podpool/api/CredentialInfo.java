package dev.podpool.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a job needs to reach its node.
 *
 * @param server The API server's URL.
 * @param certificateAuthority Base64 of the CA's PEM, as a kubeconfig has it. Null for the system's trust store.
 * @param expiresAt The expiry that the cluster granted, if it is known.
 * @param tlsServerName The name in the server's certificate, if that is not the host of its URL.
 * @param proxyUrl The proxy that leads to the server, if the launcher's kubeconfig names one. It has no password.
 */
public record CredentialInfo(
        String server,
        @Nullable String certificateAuthority,
        boolean skipTls,
        String token,
        @Nullable Instant expiresAt,
        @Nullable String tlsServerName,
        @Nullable String proxyUrl) {

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "Credential for " + server;
    }
}
