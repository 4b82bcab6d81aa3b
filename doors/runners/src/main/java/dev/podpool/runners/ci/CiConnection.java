package dev.podpool.runners.ci;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the config's {@code runners}.
 *
 * @param system github or gitea
 * @param url the server's, with no slash at its end
 * @param scope where runners register, as in the path of its page; empty for a whole Gitea
 * @param podUrl the server's address as pods reach it
 * @param secretFile holds a token, or the private key of the {@code app}
 * @param command the runner's program in the image; null for the system's usual one
 * @param holdSeconds how long the node of a failed job is kept; 0 for not at all
 */
public record CiConnection(
        String system,
        String url,
        String scope,
        String podUrl,
        String secretFile,
        @Nullable String caFile,
        @Nullable GitHubApp app,
        String runnerGroup,
        @Nullable String command,
        String tenant,
        int priority,
        int holdSeconds,
        List<OfferedLabel> labels) {
    public record GitHubApp(String clientId, String installationId) {}

    /**
     * A label that workflows may name in {@code runs-on}.
     *
     * @param idleRunners how many runners stay connected beyond those that jobs need
     */
    public record OfferedLabel(String name, int idleRunners, int maxRunners) {}

    /** How logs, metrics and listings name the connection, as in {@code github.com/acme}. */
    public String title() {
        return URI.create(url).getAuthority() + (scope.isEmpty() ? "" : "/" + scope);
    }
}
